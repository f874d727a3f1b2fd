"""Every limit on a submission. `docs/reference/limits.md` states them for users."""

import os

MB = 1_000_000

COURSE_SIZE = 25 * MB
IMPORTED_COURSE_SIZE = 200 * MB
ASSIGNMENT_FILES_SIZE = 50 * MB

FILE_SIZE = 100 * MB
CODE_SIZE = 2 * MB
DATA_FILE_SIZE = 20 * MB
OTHER_FILE_SIZE = 100_000
LEFT_OUT_FOLDER = ".left-out"
"""A folder in the sandbox's scratch space, with a note on each data file that was too large."""
FOLDER_SIZE = 500 * MB
FOLDER_FILES = 2000
CODE_FILES = 200
ZIP_DEPTH = 3
ZIP_ENTRIES = 20_000
DOWNLOAD_FILES = 200_000

# The exercise service.
UPLOAD_SIZE = 20 * MB
UPLOAD_TOO_LARGE = (
    f"That is larger than the limit of {UPLOAD_SIZE // MB} MB. Clear the notebook's outputs, "
    "save it, and try again."
)
UNPACKED_UPLOAD_SIZE = 100 * MB
UPLOADS_A_MINUTE = 10
UPLOADS_A_DAY = 100

# Each task sets its own limit on one call. All times are multiplied by --time-factor.
CALLS_PER_TASK = 6
SUBMISSION_SECONDS = 510
LONG_CALL_SECONDS = 120
SHARE_FOR_DRAWN_INPUTS = 1 / 3
SLOW_RUNS = 3
SHARE_AFTER_SLOW_RUN = 1 / 4
READING_SECONDS = 30
STATEMENT_SECONDS = 10
UNRELATED_SECONDS = 1
LOADING_SECONDS = 60
SKIPPED_STATEMENTS = 20
READINGS = 10
SHRINKING_SECONDS = 3
SHRINKING_TRIES = 2000
RUNS_FOR_RESULTS = 2
# The search for one task's faulty line.
REPAIR_TRIES = 9000
REPAIR_SECONDS = 6
COSTLY_REPAIR_SECONDS = 12
REPAIR_STATEMENTS = 25
REPAIRED_TASKS = 12
CELL_SECONDS = 120
"""For one cell of an imported assignment, if its own tool sets no limit."""

MEMORY = 2000 * MB
MEMORY_VARIABLE = "BAYESGRADE_CHILD_MEMORY"
"""Tells a child how much memory it has, since a small machine allows it less."""
# On a machine with limits of its own, such as Gradescope's, the grader keeps back what it needs.
GRADER_MEMORY = 400 * MB
SHARE_OF_THE_RUN = 0.85
GRADESCOPE_MEGABYTES = 768
GRADESCOPE_MINUTES = 10
# One value that leaves the sandbox. A larger one stays there, behind a proxy.
VALUE_NUMBERS = 8_000_000
VALUE_BYTES = 8 * VALUE_NUMBERS
VALUE_TEXT = 32 * MB
VALUE_DEPTH = 100
LARGE_ANSWER = 1 * MB
LARGE_ANSWERS = 200 * MB
DISK = 100 * MB
DISK_FILES = 2000
OUTPUT = 50 * MB
THREADS = 64
OPEN_FILES = 128

NOTES = 50
FEEDBACK = 3000
WRITTEN_ANSWER = 20_000
PICTURES = 12
PICTURE_SIDE = 1600
PICTURE_SIZE = 600_000
DOCUMENTS = 30
DOCUMENTS_SIZE = 40 * MB

# How often a job is tried, if the machine keeps failing.
TRIES = 5
SEARCH_TRIES = 2


def own_memory() -> int:
    """In a child, the memory that it is allowed."""
    return int(os.environ.get(MEMORY_VARIABLE, MEMORY))

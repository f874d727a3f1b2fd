"""Every limit on a submission. `docs/limits.md` states them for users."""

MB = 1_000_000

FILE_SIZE = 100 * MB
CODE_SIZE = 2 * MB
DATA_FILE_SIZE = 20 * MB
FOLDER_SIZE = 500 * MB
FOLDER_FILES = 2000
CODE_FILES = 200
ZIP_DEPTH = 3
DOWNLOAD_FILES = 200_000

# Each task sets its own limit on one call. All times are multiplied by --time-factor.
CALLS_PER_TASK = 6
READING_SECONDS = 30
STATEMENT_SECONDS = 10
LOADING_SECONDS = 60
SKIPPED_STATEMENTS = 20

MEMORY = 2000 * MB
DISK = 100 * MB
DISK_FILES = 2000
OUTPUT = 50 * MB
THREADS = 64
OPEN_FILES = 128

NOTES = 50

"""What a file is taken for, by its name."""

import re
from pathlib import PurePosixPath

from bayesgrade.core import limits

SYSTEM_FILES = {
    "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", ".git", ".gitignore",
    ".idea", ".vscode", ".venv", "venv", "site-packages", "node_modules", ".virtual_documents",
    ".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache",
}  # fmt: skip
AUTOMATIC = re.compile(
    r"(^|/)(\.ipynb_checkpoints|\.trash(es|-\d+)?|\.spotlight-v100|\.fseventsd|\.spyproject)/"
    r"|(^|/)(e?h?thumbs\.db|desktop\.ini|\.directory|\.localized|icon\r|\..*\.sw[op])$"
    r"|(-checkpoint\.\w+|:zone\.identifier|\.pyc)$",
    re.I,
)
# Students hand in the whole handout, with its copy of this package.
CHECKER_MARK = "sandbox/launcher.py"
DEEPEST_CHECKER = 20
CODE = {".py", ".ipynb"}
DATA = {".csv", ".tsv", ".txt", ".dat", ".json", ".npy", ".npz", ".pkl", ".fits"}
# Browsers and editors save code under these too.
MAYBE_CODE = {"", ".txt", ".json", ".pyw", ".ipy"}
OTHER_ARCHIVES = {".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz"}
NEVER_CODE = {".html", ".htm", ".pdf", ".docx", ".md", ".tex", ".pyc", ".png", ".jpg"}


def is_system_file(name: str) -> bool:
    return name in SYSTEM_FILES or name.startswith(("._", "~$", ".~lock"))


def is_automatic(path: str) -> bool:
    """Whether a program makes this file by itself, as Jupyter does a checkpoint."""
    return any(map(is_system_file, path.split("/"))) or bool(AUTOMATIC.search(path))


def is_named_as_code(name: str) -> bool:
    """`work.ipynb.txt` is, and an exported `work.ipynb.pdf` is not."""
    suffixes = [suffix.lower() for suffix in PurePosixPath(name).suffixes]
    return not CODE.isdisjoint(suffixes) and suffixes[-1] not in NEVER_CODE


def largest_kept(suffix: str) -> int:
    """A small file of an unknown kind may hold settings that the code reads."""
    if suffix in DATA | MAYBE_CODE:
        return limits.DATA_FILE_SIZE
    return -1 if suffix in NEVER_CODE else limits.OTHER_FILE_SIZE

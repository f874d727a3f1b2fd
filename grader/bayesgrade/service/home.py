"""The service's folder, which holds its secret and, with SQLite, everything else."""

import os
import secrets
from pathlib import Path

from bayesgrade.core.errors import UsageError

SECRET = "secret-key"
ARCHIVES = "archives"
DATABASE = "service.sqlite3"
DUMP = "database.dump"
"""A backup has this in place of `DATABASE` if the service uses PostgreSQL."""
USES_POSTGRESQL = "uses-postgresql"
COURSE_COPY = "course-copy"
COURSES = "courses"
TABLES = "tables-copy"
EARLIER_COPIES = "earlier-copies"


def home(given: Path | None = None) -> Path:
    return (
        Path(given or os.environ.get("BAYESGRADE_HOME") or "~/.bayesgrade").expanduser().resolve()
    )


def sync(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def require_its_database() -> None:
    """Without its `DATABASE_URL`, a service would start with nobody in it, as if it were new."""
    if os.environ.get("DATABASE_URL"):
        (home() / USES_POSTGRESQL).touch()
    elif found := [name for name in (USES_POSTGRESQL, DUMP) if (home() / name).exists()]:
        raise UsageError(
            f"{home()} belongs to a service on PostgreSQL. Set DATABASE_URL, or else remove "
            f"{home() / found[0]} to use SQLite."
        )


def is_new() -> bool:
    return not any((home() / name).exists() for name in (SECRET, DATABASE))


def create_files() -> None:
    # The folder may be open to others. SQLite's side files take the database's mode.
    for file in (home() / SECRET, home() / DATABASE):
        if not file.exists():
            file.touch(0o600)
        file.chmod(0o600)
    if not _stored_key():
        (home() / SECRET).write_text(secret_key(), encoding="ascii")


def secret_key() -> str:
    """Until a service has run, there is nothing that a lasting one would protect."""
    return _stored_key() or secrets.token_urlsafe(48)


def _stored_key() -> str:
    return file.read_text(encoding="ascii").strip() if (file := home() / SECRET).exists() else ""

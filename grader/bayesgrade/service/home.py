"""The service's folder, which holds its secret and, with SQLite, everything else."""

import os
import secrets
from pathlib import Path

SECRET = "secret-key"
ARCHIVES = "archives"
DATABASE = "service.sqlite3"


def home() -> Path:
    return Path(os.environ.get("BAYESGRADE_HOME") or "~/.bayesgrade").expanduser().resolve()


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

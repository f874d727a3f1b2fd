import shlex
import shutil
import sqlite3
import subprocess
from argparse import ArgumentParser
from contextlib import closing
from os import environ
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connection

from bayesgrade.service.home import (
    ARCHIVES,
    COURSE_COPY,
    COURSES,
    DATABASE,
    DUMP,
    EARLIER_COPIES,
    SECRET,
    TABLES,
    sync,
)


class Command(BaseCommand):
    help = "Copy the service's home, course and database. The service may keep running."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="a new folder")

    def handle(self, *arguments: Any, **options: Any) -> None:
        folder: Path = options["folder"].resolve()
        if not (settings.HOME / SECRET).exists():
            raise CommandError(f"No service has run in {settings.HOME}. Give its --home.")
        try:
            folder.mkdir(mode=0o700, parents=True)
        except OSError as error:
            raise CommandError(f"{folder}: {error.strerror}. Choose a new folder.") from None
        is_sqlite, partial = connection.vendor == "sqlite", folder / "partial"
        if is_sqlite:
            _copy_sqlite(partial)
        else:
            _dump_postgres(partial)
        # After the database, so that work which is archived meanwhile is in one or the other.
        for name in (ARCHIVES, COURSE_COPY, COURSES, TABLES, EARLIER_COPIES):
            if (source := settings.HOME / name).exists():
                shutil.copytree(source, folder / name, ignore=shutil.ignore_patterns("*.partial"))
        shutil.copy(settings.HOME / SECRET, folder)
        for path in folder.rglob("*"):
            sync(path)
        partial.rename(folder / (DATABASE if is_sqlite else DUMP))
        sync(folder)
        self.stdout.write(f"Copied the home {settings.HOME}, with its database, to {folder}.")
        self.stdout.write(_restoring(folder, is_sqlite=is_sqlite))


def _restoring(folder: Path, *, is_sqlite: bool) -> str:
    """A copy takes the home's place, so the backup stays as it is and no command needs `--home`."""
    home, copy = str(settings.HOME), f"{settings.HOME}.from-{folder.name}"
    steps = [
        shlex.join(["cp", "-aT", str(folder), copy]),
        shlex.join(["mv", "-T", "--backup=numbered", copy, home]),
    ]
    first = "stop the service"
    if not is_sqlite:
        first += ", give it and this shell the DATABASE_URL of an empty database"
        steps.insert(0, f'pg_restore -d "$DATABASE_URL" {shlex.quote(str(folder / DUMP))}')
    return (
        f"To restore it, {first}, run the next line, and start the service as usual. "
        f"The home that it replaces is kept beside it.\n{' && '.join(steps)}"
    )


def _copy_sqlite(path: Path) -> None:
    if "service_attempt" not in connection.introspection.table_names():
        raise CommandError(f"The database in {settings.HOME} is empty. Is DATABASE_URL missing?")
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)
        if (found := copy.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
            raise CommandError(f"The copy of the database is damaged: {found}")


def _dump_postgres(path: Path) -> None:
    if not shutil.which("pg_dump"):
        raise CommandError("This needs PostgreSQL's pg_dump.")
    # In the environment, since every user can read a command line.
    names = {
        "NAME": "DATABASE",
        "USER": "USER",
        "PASSWORD": "PASSWORD",
        "HOST": "HOST",
        "PORT": "PORT",
    }
    given = connection.settings_dict
    own = {f"PG{suffix}": str(given[name]) for name, suffix in names.items() if given[name]}
    own |= {f"PG{name.upper()}": str(value) for name, value in given["OPTIONS"].items()}
    done = subprocess.run(
        ["pg_dump", "-Fc", "-f", path], env=environ | own, capture_output=True, text=True
    )
    if done.returncode:
        raise CommandError(done.stderr.strip())

import shutil
import sqlite3
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connection

from bayesgrade.service.home import DATABASE, SECRET
from bayesgrade.service.models import Attempt


class Command(BaseCommand):
    help = "Copy the service's home as it is at one instant. The service may keep running."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="a new folder")

    def handle(self, *arguments: Any, **options: Any) -> None:
        folder: Path = options["folder"]
        if connection.vendor != "sqlite":
            raise CommandError("The data are in PostgreSQL. Use pg_dump.")
        if Attempt._meta.db_table not in connection.introspection.table_names():
            raise CommandError(f"No service has run in {settings.HOME}. Set BAYESGRADE_HOME.")
        try:
            folder.mkdir(mode=0o700, parents=True)
        except OSError as error:
            raise CommandError(f"{folder}: {error.strerror}. Choose a new folder.") from None
        with closing(sqlite3.connect(folder / "partial")) as copy:
            connection.connection.backup(copy)
        shutil.copy(settings.HOME / SECRET, folder)
        (folder / "partial").rename(folder / DATABASE)
        self.stdout.write(f"To restore it: bayesgrade serve --home {folder}")

"""The home's copy of the course that the service last ran.

A backup holds it, so a restore needs nothing else. A start with no `--course` uses it too.
"""

import shutil
from pathlib import Path

from bayesgrade.course import Course
from bayesgrade.places import installed_course
from bayesgrade.publish.packaging import saved, write
from bayesgrade.service.home import COURSE_COPY, TABLES


def remembered(home: Path) -> Path | None:
    """The copy's folder. There is none for the bundled course."""
    # A crash may have come between the two renamings in `keep`.
    folders = (home / COURSE_COPY, home / f"{COURSE_COPY}.old")
    return next((folder for folder in folders if folder.is_dir()), None)


def keep(course: Course, home: Path) -> None:
    """Make this the course that the home remembers."""
    copy, new, old = (home / f"{COURSE_COPY}{end}" for end in ("", ".new", ".old"))
    tables = {f"{name}.csv": table for name, table in course.own_tables.items()}
    shutil.rmtree(home / TABLES, ignore_errors=True)
    write(home / TABLES, tables)
    if course.places[""] == remembered(home):
        return
    shutil.rmtree(new, ignore_errors=True)
    if course.places[""] != installed_course().resolve():
        write(new, saved(course.config, course.files, "."))
    if copy.exists():
        shutil.rmtree(old, ignore_errors=True)
        copy.rename(old)
    if new.exists():
        new.rename(copy)
    shutil.rmtree(old, ignore_errors=True)

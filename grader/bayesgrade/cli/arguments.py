"""The commands and their options."""

import argparse
import math
import os
import tomllib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from bayesgrade import __version__
from bayesgrade.core import limits
from bayesgrade.core.errors import UsageError
from bayesgrade.core.places import COURSE_VARIABLE, installed_course
from bayesgrade.core.settings import Settings
from bayesgrade.jobs.forking import cores


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """A course's tables are options too, so its folder is found first."""
    first = _Parser(prog="bayesgrade", add_help=False, allow_abbrev=False)
    first.add_argument("--course", default=os.environ.get(COURSE_VARIABLE))
    folder = first.parse_known_args(arguments)[0].course
    tables: dict[str, Any] = {}
    for course in (installed_course(), Path(folder or installed_course()).expanduser()):
        with suppress(OSError, TypeError, ValueError):  # the command will say what is wrong
            tables |= tomllib.loads((course / "course.toml").read_text("utf-8-sig")).get(
                "tables", {}
            )
    try:
        options = _parser(tables).parse_args(arguments)
    except argparse.ArgumentError as clash:
        raise UsageError(f"course.toml: a table has the name of an option ({clash}).") from None
    given = {name: getattr(options, f"table {name}", None) for name in tables}
    options.tables = {name: path for name, path in given.items() if path}
    return options


def _parser(tables: Iterable[str]) -> argparse.ArgumentParser:
    top = _Parser(prog="bayesgrade", description="Grade a class's functions, and give feedback.")
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    check = commands.add_parser(
        "check",
        help="grade or self-check one file, and print the report",
        epilog="Exit status: 0 nothing to fix, 1 something to fix, 2 not checked.",
    )
    check.add_argument(
        "--self-check", action="store_true", help="run only the self-checks, as the handout does"
    )
    check.add_argument(
        "--run-as",
        metavar="USER",
        help="without Landlock, run student code as this user; needs root",
    )
    check.add_argument(
        "--secret", type=Path, metavar="FILE", help="make the seed from this file and the work"
    )

    grade = commands.add_parser(
        "grade",
        help="grade a class, and write marks and feedback",
        epilog="Exit status: 0 all graded, 1 some need a person, 2 wrong call.",
    )
    grade.add_argument(
        "source", type=Path, metavar="SOURCE", help="a subfolder per student, or an LMS download"
    )
    grade.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="the folder for the results"
    )
    for command in (check, grade):
        command.add_argument(
            "--unconfined",
            action="store_true",
            help="use no sandbox, so that student code can do whatever you can do",
        )

    grade.add_argument(
        "--regrade", action="store_true", help="grade everyone again, and list what changes"
    )
    grade.add_argument(
        "--policy", type=Path, metavar="TOML", help="a file of points, deadlines and extensions"
    )
    grade.add_argument(
        "--gradebook",
        type=Path,
        metavar="CSV",
        help="a gradebook exported from your LMS, to fill in",
    )
    grade.add_argument(
        "--column",
        metavar="TITLE",
        help="the gradebook's column for the marks (default: found by its title)",
    )
    grade.add_argument(
        "--groups", type=Path, metavar="CSV", help="a table of which students work in which group"
    )

    serve = commands.add_parser("serve", help="run the exercise service")
    serve.add_argument(
        "--port",
        type=_number(int, 0, 65535),
        metavar="N",
        default=8000,
        help="the port to listen on (default: 8000)",
    )
    backup = commands.add_parser("backup", help="copy the service's data, even while it runs")
    backup.add_argument("folder", type=Path, metavar="DIR", help="a new folder")
    recover = commands.add_parser("recover", help="let a locked-out instructor into the service")
    invite = commands.add_parser("invite", help="print a link that sets a password in the service")
    for command in (recover, invite):
        command.add_argument("name", metavar="NAME", help="their user name")
    recover.add_argument(
        "--class", dest="address", help="the class's address, after /c/ (default: the home class)"
    )
    install = commands.add_parser("install", help="add a course to the service, or update one")
    install.add_argument(
        "name",
        metavar="NAME",
        help="the course's name in the service. The course given to `serve` is called main",
    )
    for command in (serve, backup, recover, invite, install):
        command.add_argument(
            "--home",
            type=Path,
            metavar="DIR",
            help="the folder for the service's data (default: BAYESGRADE_HOME, or ~/.bayesgrade)",
        )
    serve.add_argument(
        "--url", help="its public https:// address, behind a TLS proxy (default: BAYESGRADE_URL)"
    )
    serve.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on (default: 127.0.0.1). Any other needs --url",
    )
    for command in (grade, serve):
        where = command.add_mutually_exclusive_group()
        where.add_argument(
            "--jobs",
            type=_number(int, 1),
            metavar="N",
            default=cores(),
            help="how many to grade at once (default: one for each core)",
        )
        where.add_argument("--scheduler", metavar="ADDRESS", help="grade on this Dask cluster")

    submit = commands.add_parser(
        "submit",
        help="hand a file in to the exercise service, and print the report",
        epilog="Your token is read from BAYESGRADE_TOKEN, or else asked for. "
        "Exit status: 0 full marks, 1 fewer, 2 not graded.",
    )
    submit.add_argument("--url", help="the service's address (default: BAYESGRADE_URL)")
    for command in (check, submit):
        command.add_argument(
            "file", type=Path, metavar="FILE", help="a notebook, script, zip or folder"
        )
        command.add_argument(
            "--exercise",
            metavar="NAME",
            help="the exercise that the file answers (default: recognised from its functions)",
        )
        command.add_argument(
            "--format",
            choices=["text", "json", "html", "junit", "gradescope"],
            default="text",
            help="the form of the report (default: text)",
        )

    nbgrader = commands.add_parser("nbgrader", help="set up, or add to, an nbgrader course")
    nbgrader.add_argument("folder", type=Path, metavar="DIR", help="the course's folder")
    nbgrader.add_argument(
        "--bring-in",
        action="store_true",
        help="let nbgrader grade collected notebooks that were renamed, scripts and zips",
    )

    nbgrader.add_argument(
        "--existing", action="store_true", help="grade the course's own assignments too, unchanged"
    )
    handout = commands.add_parser("handout", help="write what students get")
    solutions = commands.add_parser("solutions", help="write the worked notebooks, for staff")
    new = commands.add_parser("new", help="write a small course that works, to make your own")
    audit = commands.add_parser(
        "audit", help="test a course's checks", epilog="Exit status: 0 sound, 1 not."
    )
    audit.add_argument(
        "--seeds",
        type=_number(int, 1),
        metavar="N",
        default=3,
        help="how many seeds to test on (default: 3)",
    )
    audit.add_argument(
        "--jobs",
        type=_number(int, 1),
        metavar="N",
        default=cores(),
        help="how many tests to run at once (default: one for each core)",
    )
    for command in (handout, solutions, new):
        command.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    for command in (handout, solutions, nbgrader, grade, audit):
        command.add_argument(
            "--exercise",
            dest="exercises",
            action="extend",
            type=lambda names: [name.strip() for name in names.split(",") if name.strip()],
            metavar="NAME[,NAME]",
            help="the exercises that this download is for (default: worked out from the download)"
            if command is grade
            else "the exercises to include (default: all)",
        )
    for command in (handout, solutions, nbgrader, serve, install):
        for name in tables:
            about = f"your own table, in place of data/{name}.csv"
            command.add_argument(
                f"--{name}", dest=f"table {name}", type=Path, metavar="CSV", help=about
            )

    gradescope = commands.add_parser("gradescope", help="build an autograder for Gradescope")
    gradescope.add_argument("zip", type=Path, metavar="ZIP", help="the file to write")
    gradescope.add_argument(
        "--exercise", metavar="NAME", required=True, help="the exercise to grade"
    )
    for command, memory, minutes in [
        (check, math.inf, math.inf),
        (gradescope, limits.GRADESCOPE_MEGABYTES, limits.GRADESCOPE_MINUTES),
    ]:
        default = "no limit" if command is check else "%(default)s"
        command.add_argument(
            "--memory",
            type=_number(int, limits.GRADER_MEMORY // limits.MB + 100),
            metavar="MB",
            default=memory,
            help=f"all the memory that the grading machine has (default: {default})",
        )
        command.add_argument(
            "--minutes",
            type=_number(float, 0.01),
            metavar="N",
            default=minutes,
            help=f"the time after which that machine ends a run (default: {default})",
        )

    for command in (check, grade, gradescope):
        command.add_argument(
            "--no-lines", action="store_true", help="do not search for each failure's faulty line"
        )
    for command in (check, grade, gradescope, nbgrader, serve):
        seed = Settings.seed if command is check else None
        command.add_argument(
            "--seed",
            type=_number(int, 0),
            metavar="N",
            default=seed,
            help=f"chooses the checks' inputs (default: {'a secret' if seed is None else seed})",
        )
        command.add_argument(
            "--time-factor",
            type=_number(float, 0.01),
            metavar="X",
            default=None if command is grade else Settings.time_factor,  # a folder remembers it
            help=f"multiplies every time limit (default: {Settings.time_factor:g})",
        )
    for command in set(commands.choices.values()) - {new}:
        command.add_argument(
            "--course",
            type=Path,
            metavar="DIR",
            help="the folder of a bayesgrade, nbgrader or otter course "
            f"(default: {COURSE_VARIABLE}, or the bundled course)",
        )
    return top


def _number(
    kind: type[int | float], least: float, most: float = math.inf
) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        if value > most:
            raise argparse.ArgumentTypeError(f"must be at most {most}")
        return value

    return number

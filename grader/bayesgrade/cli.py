"""The command line. Heavy imports wait until a command needs them."""

import argparse
import io
import math
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from bayesgrade.failure import NoSandbox, Refusal
from bayesgrade.report import Report, printable
from bayesgrade.settings import Settings


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals with no χ
    try:
        options = _parser().parse_args(arguments)
        status: int = options.run(options)
    except NoSandbox as reason:
        return _refuse(
            f"student code cannot be confined here: {reason}. Use Linux 5.13 or later with "
            "Landlock and libseccomp, or pass --unconfined if you trust every submission."
        )
    except Refusal as reason:
        return _refuse(str(reason))
    except OSError as error:
        return _refuse(": ".join(map(str, filter(None, [error.filename, error.strerror or error]))))
    except KeyboardInterrupt:
        print("\nStopped. Run the same command again to finish.", file=sys.stderr)
        return 130
    return status


def _check(options: argparse.Namespace) -> int:
    from bayesgrade.checks import exercises
    from bayesgrade.feedback import html, junit, text
    from bayesgrade.grading import grade_submission, grader_error
    from bayesgrade.sandbox.launcher import Launcher, Sandbox, Unconfined
    from bayesgrade.submission.files import read_with_neighbours

    if options.exercise and options.exercise not in exercises():
        raise Refusal(f"no exercise is called {options.exercise}. Try {', '.join(exercises())}.")
    options.file.stat()
    exercise = exercises().get(options.exercise)
    folder, own = read_with_neighbours(options.file)
    launcher: Launcher
    try:
        launcher = Sandbox([options.file.resolve()])
    except NoSandbox as reason:
        print(f"Running this file unconfined: {reason}.", file=sys.stderr)
        launcher = Unconfined()

    settings = Settings(options.seed, options.time_factor, launcher.confined)
    with closing(launcher):
        try:
            *earlier, report = grade_submission(
                folder, launcher, settings, exercise=exercise, among=own
            )
        except Exception as error:
            earlier, report = [], grader_error(settings, f"{type(error).__name__}: {error}")
    report.notes.extend(
        f"It also holds {other.exercise}. To see that, add --exercise {other.exercise}."
        for other in earlier
        if other.status == "graded"
    )
    formats = {"json": Report.to_json, "html": html.render, "junit": junit.render}
    if options.format == "text":
        print(text.render(report), end="")
    else:
        # Whatever the terminal's encoding, the page must be in the one that it declares.
        sys.stdout.buffer.write(formats[options.format](report).encode())
    return 2 if report.score is None else int(report.score != report.max_score)


def _grade(options: argparse.Namespace) -> int:
    from bayesgrade.classroom.batch import grade_class
    from bayesgrade.classroom.results import GRADES, SUMMARY

    settings = Settings(options.seed, options.time_factor, not options.unconfined)
    by_student = grade_class(options.source, options.out, settings, options.jobs)
    reports: list[tuple[str, Report]] = [(s, r) for s in sorted(by_student) for r in by_student[s]]
    flagged = [(student, report) for student, report in reports if report.review]
    graded = sum(report.status == "graded" for _, report in reports)
    print(f"Graded {graded} of {len(reports)} submissions from {len(by_student)} students.")
    print(f"Marks are in {options.out / GRADES}, and feedback is in each student's folder there.")
    print(f"Open {options.out / SUMMARY} to see what to re-teach.")
    if flagged:
        print(f"\nFor a person to look at ({len(flagged)}):")
    for student, report in flagged:
        print(printable(f"  {student}, {report.exercise}: {report.review[0]}".replace("\n", " ")))
    return int(bool(flagged))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="bayesgrade", description="Grade a class on Bayesian methods.")
    parser.add_argument("--version", action="version", version=version("bayesgrade"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    check = commands.add_parser(
        "check",
        help="grade one file, and print the report",
        epilog="Exit status: 0 full marks, 1 fewer, 2 not graded.",
    )
    check.set_defaults(run=_check)
    check.add_argument("file", type=Path, metavar="FILE", help="a notebook, script or zip")
    check.add_argument("--exercise", metavar="NAME", help="default: recognised from its functions")
    check.add_argument("--format", choices=["text", "json", "html", "junit"], default="text")

    grade = commands.add_parser(
        "grade",
        help="grade a class, and write marks and feedback",
        epilog="Exit status: 0 all graded, 1 some need a person, 2 wrong call.",
    )
    grade.set_defaults(run=_grade)
    grade.add_argument("source", type=Path, metavar="SOURCE", help="has a subfolder per student")
    grade.add_argument("--out", type=Path, metavar="DIR", required=True, help="for the results")
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    grade.add_argument(
        "--jobs", type=_number(int, 1), metavar="N", default=cores, help="default: every core"
    )
    grade.add_argument(
        "--unconfined", action="store_true", help="let student code do whatever you can do"
    )

    for command in (check, grade):
        command.add_argument(
            "--seed",
            type=_number(int, 0),
            metavar="N",
            default=Settings.seed,
            help="chooses the inputs of the checks (default: %(default)s)",
        )
        command.add_argument(
            "--time-factor",
            type=_number(float, 0.01),
            metavar="X",
            default=Settings.time_factor,
            help="multiplies every time limit (default: %(default)g)",
        )
    return parser


def _number(kind: type[int | float], least: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return value

    return number


def _refuse(reason: str) -> int:
    print(printable(f"bayesgrade: {reason}".replace("\n", " ")), file=sys.stderr)
    return 2

"""The command line. Heavy imports wait until a command needs them."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from bayesgrade.arguments import parser
from bayesgrade.course import has_reference
from bayesgrade.failure import NoSandbox, Refusal
from bayesgrade.report import Report, printable
from bayesgrade.settings import Settings, new_seed


def main(arguments: Sequence[str] | None = None) -> int:
    # Our arrays are small, and the cores are for students. Idle threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for terminals with no χ
    try:
        options = parser().parse_args(arguments)
        if options.command not in ("check", "submit") and not has_reference():
            raise Refusal(f"{options.command} is for staff, and is not part of the handout.")
        status = COMMANDS[options.command](options)
    except NoSandbox as reason:
        instead = ", or pass --unconfined if you trust every submission"
        return _refuse(
            f"student code cannot be confined here: {reason}. Use Linux 5.13 or later with "
            f"Landlock and libseccomp{instead * (options.command == 'grade')}."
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
    from bayesgrade.one_submission import check_path

    report = check_path(
        options.file,
        exercises()[_exercise_names([options.exercise])[0]] if options.exercise else None,
        seed=options.seed,
        time_factor=options.time_factor,
        self_check=options.self_check or not has_reference(),
        run_as=options.run_as,
        secret=options.secret and options.secret.read_bytes(),
    )
    return _print_report(report, options)


def _submit(options: argparse.Namespace) -> int:
    from bayesgrade.client import hand_in

    return _print_report(hand_in(options.file, options.exercise, options.url), options)


def _serve(options: argparse.Namespace) -> int:
    from bayesgrade.service.serve import serve

    serve(options)
    return 0


def _print_report(report: Report, options: argparse.Namespace) -> int:
    from bayesgrade.feedback import github

    if options.format == "json":
        output = report.to_json()
    else:
        output = import_module(f"bayesgrade.feedback.{options.format}").render(report)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        output = github.disarmed(output)
        github.announce(report, options.file)
    if options.format == "text":
        print(output, end="")
    else:
        # Whatever the terminal's encoding, a page or an XML file must be UTF-8.
        sys.stdout.buffer.write(output.encode())
    return report.exit_status()


def _handout(options: argparse.Namespace) -> int:
    from bayesgrade.publish.handout import write_handout

    write_handout(options.folder, _exercise_names(options.exercises), options.supernovae)
    print(f"The handout is in {options.folder}. Students start with its README.md.")
    return 0


def _solutions(options: argparse.Namespace) -> int:
    from bayesgrade.publish.solutions import write_solutions

    write_solutions(options.folder, _exercise_names(options.exercises), options.supernovae)
    print(f"The worked solutions are in {options.folder}. Keep them from students.")
    return 0


def _gradescope(options: argparse.Namespace) -> int:
    from bayesgrade.publish.gradescope import write_bundle

    (exercise,) = _exercise_names([options.exercise])
    write_bundle(options.zip, exercise, _seed(options), options.time_factor)
    print(f"Upload {options.zip} as the assignment's autograder. It holds the solutions.")
    return 0


def _seed(options: argparse.Namespace) -> int:
    return new_seed() if options.seed is None else int(options.seed)


def _exercise_names(given: list[str] | None) -> list[str]:
    """In the order of the class. With none given, all of them."""
    from bayesgrade.checks import exercises

    for name in given or []:
        if name not in exercises():
            raise Refusal(f"no exercise is called {name}. Try {', '.join(exercises())}.")
    return [name for name in exercises() if not given or name in given]


def _grade(options: argparse.Namespace) -> int:
    from bayesgrade.classroom import export, results
    from bayesgrade.classroom.batch import Course, grade_class
    from bayesgrade.classroom.policy import Policy, read_policy
    from bayesgrade.feedback import github

    settings = Settings(time_factor=options.time_factor, confined=not options.unconfined)
    policy = read_policy(options.policy) if options.policy else Policy()
    exercises = _exercise_names(options.exercises) if options.exercises else []
    course = Course(policy, options.gradebook, exercises, options.column)
    outcome = grade_class(
        options.source, options.out, settings, options.seed, course, options.jobs, options.scheduler
    )

    marks = outcome.marks
    graded = sum(mark.report.status == "graded" for mark in marks)
    students = len({mark.student.key for mark in marks})
    lines = [
        f"Graded {graded} of {len(marks)} submissions from {students} students.",
        f"Marks are in {options.out / results.GRADES}, and feedback is in each student's folder.",
        f"Open {options.out / results.SUMMARY} to see what to re-teach.",
        *outcome.remarks,
    ]
    if options.gradebook:
        lines.append(f"Import {options.out / results.GRADEBOOK} into the LMS.")
    if unmarked := sum(len(m.waiting) - len(export.needs_a_person(m)) for m in marks):
        lines.append(f"{unmarked} written answer(s) to mark: see {options.out / results.WRITTEN}.")
    if outcome.changes:
        lines += ["", f"Changed since the last run ({len(outcome.changes)}):"]
        lines += [f"  {who}, {what}: {old} → {new}" for who, what, old, new in outcome.changes]
    if flagged := [(m, reasons[0]) for m in marks if (reasons := export.needs_a_person(m))]:
        lines += ["", f"For a person to look at ({len(flagged)}):"]
        lines += [f"  {m.student.key}, {m.report.exercise}: {reason}" for m, reason in flagged]
    for line in lines:
        print(github.disarmed(printable(line.replace("\n", " "), limit=100_000)))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        github.announce_class([(mark.student.key, mark.report) for mark in marks])
    return int(bool(flagged or outcome.unmatched))


def _nbgrader(options: argparse.Namespace) -> int:
    if not find_spec("nbgrader"):
        raise Refusal("this needs the nbgrader extra: pip install '.[nbgrader]'")
    from bayesgrade.classroom.nbgrader.course import bring_in, set_up

    if options.bring_in:
        print(bring_in(options.folder))
    else:
        names = _exercise_names(options.exercises)
        seed = _seed(options)
        print(set_up(options.folder, names, options.supernovae, seed, options.time_factor))
    return 0


COMMANDS = {
    "check": _check,
    "grade": _grade,
    "serve": _serve,
    "submit": _submit,
    "handout": _handout,
    "solutions": _solutions,
    "gradescope": _gradescope,
    "nbgrader": _nbgrader,
}


def _refuse(reason: str) -> int:
    print(printable(f"bayesgrade: {reason}".replace("\n", " ")), file=sys.stderr)
    return 2

"""What each command does."""

import argparse
import os
import shlex
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from bayesgrade.core.errors import CourseError, UsageError
from bayesgrade.core.places import COURSE_VARIABLE, example_course, installed_course
from bayesgrade.core.report import Report, printable
from bayesgrade.core.settings import new_seed
from bayesgrade.course import Course, default_course, read_course


def run(options: argparse.Namespace) -> int:
    if options.command not in ("check", "submit") and not find_spec("bayesgrade.publish"):
        raise UsageError(f"{options.command} is for staff, and is not part of the handout.")
    return COMMANDS[options.command](options)


def _course(options: argparse.Namespace) -> Course:
    return read_course(options.course) if options.course else default_course()


def _verified(course: Course, options: argparse.Namespace) -> Course:
    """For a command whose work outlasts it, so that a slip is found now."""
    from bayesgrade.course.tables import with_tables

    course.verify()
    for name in options.tables.keys() - course.config.tables.keys():
        raise UsageError(f"this course has no table for --{name} to replace.")
    return with_tables(course, options.tables)


def _for_students(course: Course, options: argparse.Namespace) -> Course:
    """For a command that gives students the starters."""
    from bayesgrade.publish.unsolved import require_unsolved

    course = _verified(course, options)
    require_unsolved(course, course.chosen(getattr(options, "exercises", None)))
    return course


def _check(options: argparse.Namespace) -> int:
    from bayesgrade.jobs.one_file import check_path
    from bayesgrade.sandbox.allowance import Allowance

    course = _course(options)
    report = check_path(
        course,
        options.file,
        course.chosen([options.exercise])[0] if options.exercise else None,
        seed=options.seed,
        time_factor=options.time_factor,
        self_check=options.self_check or course.config.is_handout,
        run_as=options.run_as,
        unconfined=options.unconfined,
        secret=options.secret and options.secret.read_bytes(),
        allowance=Allowance.within(options.memory, options.minutes),
        with_lines=not options.no_lines,
    )
    return _print_report(report, options)


def _submit(options: argparse.Namespace) -> int:
    from bayesgrade.student.client import hand_in

    report = hand_in(_course(options), options.file, options.exercise, options.url)
    return _print_report(report, options)


def _serve(options: argparse.Namespace) -> int:
    from bayesgrade.service.course_copy import remembered
    from bayesgrade.service.home import home
    from bayesgrade.service.serve import serve

    options.course = options.course or os.environ.get(COURSE_VARIABLE)
    if not options.course and (copy := remembered(home(options.home))):
        options.course = copy
        print(f"Running the course that it last ran, from {copy}.", file=sys.stderr)
        print("To take in changes to the course, give --course.", file=sys.stderr)
    course = read_course(Path(options.course or installed_course()))
    serve(_for_students(course, options), options)
    return 0


def _manage(options: argparse.Namespace) -> int:
    from bayesgrade.service.serve import manage

    given = (getattr(options, name, None) for name in ("folder", "name", "address"))
    manage(options.command, [*filter(None, given)], options)
    return 0


def _install(options: argparse.Namespace) -> int:
    from bayesgrade.service.serve import install

    classes = install(options.name, course := _for_students(_course(options), options), options)
    print(f"“{course.config.title}” is installed as {options.name}. New classes can use it.")
    if classes:
        print(f"These classes have it now: {'; '.join(classes)}.")
        print("Any change to a mark waits for their instructors, under Changes to confirm.")
    return 0


def _print_report(report: Report, options: argparse.Namespace) -> int:
    from bayesgrade.feedback import github

    if options.format == "json":
        output = report.to_json()
    else:
        output = import_module(f"bayesgrade.feedback.{options.format}").render(report)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        output = github.without_commands(output)
        github.announce(report, options.file)
    if options.format == "text":
        print(output, end="")
    else:
        # Whatever the terminal's encoding, a page or an XML file must be UTF-8.
        sys.stdout.buffer.write(output.encode())
    return report.exit_status()


def _new(options: argparse.Namespace) -> int:
    from bayesgrade.publish.packaging import write

    example = read_course(example_course())
    names = ["course.toml", *example.files]
    write(options.folder, {name: example.path(name).read_bytes() for name in names})
    print(f"The course is in {options.folder}. Keep it from students: it holds the answers.")
    print(f"Next: bayesgrade audit --course {shlex.quote(str(options.folder))}")
    return 0


def _audit(options: argparse.Namespace) -> int:
    from bayesgrade.publish.audit import audit
    from bayesgrade.publish.audit_imported import audit_imported

    try:
        course = _verified(_course(options), options)
    except CourseError as error:
        print(printable(f"bayesgrade: {error}".replace("\n", " ")), file=sys.stderr)
        return 1
    names = [exercise.name for exercise in course.chosen(options.exercises)]
    audited = audit_imported if course.is_imported else audit
    is_sound, findings = audited(course, names, options.seeds, options.jobs)
    print(findings)
    return int(not is_sound)


def _handout(options: argparse.Namespace) -> int:
    from bayesgrade.publish.handout import handout_files
    from bayesgrade.publish.packaging import write

    course = _for_students(_course(options), options)
    exercises = course.chosen(options.exercises)
    write(options.folder, handout_files(course, exercises))
    for exercise in exercises:
        if left_out := "; ".join(exercise.starter.left_out):
            print(f"Left out of {exercise.name}, as marked solutions or tests: {left_out}.")
    start = (
        "It has a folder for each assignment"
        if course.is_imported
        else "Students start with its README.md"
    )
    print(f"The handout is in {options.folder}. {start}.")
    for name, reason in course.config.refused.items():
        print(f"{name} is left out: {reason}.")
    return 0


def _solutions(options: argparse.Namespace) -> int:
    from bayesgrade.publish.solutions import write_solutions

    course = _verified(_course(options), options)
    write_solutions(course, course.chosen(options.exercises), options.folder)
    print(f"The worked solutions are in {options.folder}. Keep them from students.")
    return 0


def _gradescope(options: argparse.Namespace) -> int:
    from bayesgrade.publish.gradescope import write_bundle

    course = _verified(_course(options), options)
    (exercise,) = course.chosen([options.exercise])
    numbers = options.time_factor, options.memory, options.minutes
    write_bundle(course, exercise.name, options.zip, _seed(options), *numbers, not options.no_lines)
    print(f"Upload {options.zip} as the assignment's autograder. It holds the solutions.")
    print(
        f"It fits {options.memory} MB and {options.minutes:g} minutes. If you give the autograder "
        "more, write it again with --memory and --minutes."
    )
    return 0


def _seed(options: argparse.Namespace) -> int:
    return new_seed() if options.seed is None else int(options.seed)


def _grade(options: argparse.Namespace) -> int:
    from bayesgrade.batch.options import GivenOptions
    from bayesgrade.batch.run import HowToGrade, grade_class
    from bayesgrade.cli.class_marks import tell

    given = GivenOptions(
        course=options.course,
        policy=options.policy,
        time_factor=options.time_factor,
        gradebook=options.gradebook,
        groups=options.groups,
        exercises=options.exercises or (),
        column=options.column,
    )
    how = HowToGrade(
        options.seed,
        options.regrade,
        not options.unconfined,
        options.jobs,
        options.scheduler,
        not options.no_lines,
    )
    outcome = grade_class(options.source, options.out, given, how, lambda o: tell(o, options.out))
    return int(outcome.needs_a_person)


def _nbgrader(options: argparse.Namespace) -> int:
    if not find_spec("nbgrader"):
        raise UsageError("this needs the nbgrader extra: pip install '.[nbgrader]'")
    from bayesgrade.classroom.nbgrader.setup import add_line, bring_in, course_for, set_up

    if options.bring_in:
        print(bring_in(options.folder))
    elif options.existing or (
        options.course and options.course.resolve() == options.folder.resolve()
    ):
        print(add_line(options.folder))
    else:
        course = _for_students(course_for(options.folder, options.course), options)
        if course.is_imported:
            raise UsageError("to grade a course's own assignments, give its folder and --existing.")
        exercises = course.chosen(options.exercises)
        print(set_up(options.folder, course, exercises, _seed(options), options.time_factor))
    return 0


COMMANDS = {
    "check": _check,
    "grade": _grade,
    "serve": _serve,
    "backup": _manage,
    "recover": _manage,
    "invite": _manage,
    "install": _install,
    "submit": _submit,
    "new": _new,
    "audit": _audit,
    "handout": _handout,
    "solutions": _solutions,
    "gradescope": _gradescope,
    "nbgrader": _nbgrader,
}

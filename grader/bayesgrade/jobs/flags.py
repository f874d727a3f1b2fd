"""Flags about the choice of file and the work as a whole, which no single check can see."""

from pathlib import PurePosixPath

from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Report
from bayesgrade.core.showing import quoted
from bayesgrade.course import Course
from bayesgrade.sandbox.session import Session
from bayesgrade.submission.choosing import Choice
from bayesgrade.submission.folder import Folder


def on_the_choice(folder: Folder, choice: Choice) -> list[Flag]:
    file, exercise, found = choice.file.name, f"“{choice.exercise.title}”", []
    if choice.rivals:
        rivals = ", ".join(file.name for file in choice.rivals)
        found.append(f"{file} was graded, but there is different work in {rivals}.")
    elif choice.file.is_checkpoint and len(folder.code) > 1:
        found.append(f"{file} was graded, although it is only an automatic copy.")
    if choice.alike:
        found.append(f"{file} was graded as {exercise}, but may be for “{choice.alike[0].title}”.")
    return [Flag("which_file", text) for text in found]


def on_the_work(course: Course, choice: Choice, session: Session, report: Report) -> list[Flag]:
    file, exercise, found = choice.file.name, f"“{choice.exercise.title}”", []
    if report.score == 0 and _may_be_for_another_course(course, choice, session, report):
        text = f"{file} uses a name from {exercise}, but may be for something else."
        found.append(Flag("which_file", text))
    for task, result in zip(choice.exercise.tasks, report.tasks, strict=True):
        if result.score and session.describe(task).may_hide_imports:
            text = f"`{task.name}` looks names up as it runs, and so may use {quoted(task.forbid)}."
            found.append(Flag("forbidden", text))
    return found


def _may_be_for_another_course(
    course: Course, choice: Choice, session: Session, report: Report
) -> bool:
    """Whether it seems to be unrelated work that happens to use a task's name.

    Two signs are needed.
    """
    exercise, file = choice.exercise, choice.file
    has_its_name = PurePosixPath(file.name).stem == exercise.name
    found = [task for task in exercise.tasks if task.name in file.defines]
    has_results = any(task.name in file.defines for task in exercise.results)
    if choice.helpers or has_its_name or has_results or 2 * len(found) > len(exercise.tasks):
        return False
    ours = course.argument_counts().keys() | {n for t in found for n in session.describe(t).uses}
    has_other_parameters = not any(file.parameters.get(t.name) == [*t.parameters] for t in found)
    has_other_functions = not ours.issuperset(file.parameters)
    has_unknown_faults = not any(task.mistake for task in report.tasks)
    return has_other_parameters + has_other_functions + has_unknown_faults >= 2

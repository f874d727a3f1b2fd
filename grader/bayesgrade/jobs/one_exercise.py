"""Making the report on the file that has been chosen for one exercise."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from bayesgrade.core.errors import MachineFault
from bayesgrade.core.report import Answer, Report, TaskResult, digest_of_words
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course, Exercise
from bayesgrade.course.course import digest_of
from bayesgrade.course.starter import Question
from bayesgrade.engine import marking
from bayesgrade.formats import ids
from bayesgrade.jobs.flags import on_the_choice, on_the_work
from bayesgrade.jobs.outlines import Children
from bayesgrade.sandbox import scratch
from bayesgrade.sandbox.loads import Submitted
from bayesgrade.sandbox.session import Session
from bayesgrade.submission.choosing import Choice
from bayesgrade.submission.data_files import files_beside, named_files
from bayesgrade.submission.folder import Folder

REDRAWN = "\\[No picture was handed in. A run of the file draws this.]"
NO_PICTURE = "{} has no picture. Run its cell and save the notebook, or hand in the image too."


def submitted(course: Course, choice: Choice, folder: Folder, account: str = "") -> Submitted:
    exercise, main = choice.exercise, choice.file
    code = {file.name: file.cells for file in (main, *choice.helpers)}
    return Submitted(
        main.name,
        code,
        dict(named_files(folder, b"".join(code.values()), course.data(exercise))),
        dict(files_beside(folder, main.name)),
        None if course.config.other_packages else course.config.packages,
        exercise.own_data and partial(ids.data_for, exercise.own_data, exercise.name),
        ids.as_id(account) if exercise.own_data else "",
    )


def report_on(
    course: Course,
    choice: Choice,
    folder: Folder,
    children: Children,
    settings: Settings,
    account: str,
    written: Sequence[tuple[Question, Answer]],
) -> Report:
    exercise, files = choice.exercise, submitted(course, choice, folder, account)
    with closing(Session(children.fresh_child, exercise, files, settings)) as session:
        report = marking.grade(exercise, session, settings.seed, self_check=settings.self_check)
        answers = [_drawn(a, session) if q.is_figure else a for q, a in written]
    # A file that did not fit may have been deleted since, so the disk need not be quite full.
    if any(flag.code == "disk" for flag in report.flags) and scratch.is_short_of_room():
        raise MachineFault("its temporary folder has too little room")

    found = on_the_choice(folder, choice)
    found += on_the_work(course, choice, session, report) if report.tasks else []
    pairs = [(question, answer) for (question, _), answer in zip(written, answers, strict=True)]
    undrawn = [a.question for q, a in pairs if q.is_figure and a.text and not a.pictures]
    return replace(
        report,
        seed=settings.seed,
        tasks=_with_digests(exercise, report, files, session),
        answers=[replace(a, question_digest=digest_of_words(q.text)) for q, a in pairs],
        file=choice.file.name,
        notes=[*map(str, found), *report.notes, *session.notes, *map(NO_PICTURE.format, undrawn)],
        flags=found + report.flags,
    )


def _with_digests(
    exercise: Exercise, report: Report, files: Submitted, session: Session
) -> list[TaskResult]:
    """Adds to each task a digest of the student's code and data that it depends on."""
    data, everything = (
        [files.data[name] for name in sorted(files.data)],
        digest_of(files.code.values()),
    )
    results = []
    for task, result in zip(exercise.tasks, report.tasks, strict=False):
        given = digest_of([report.student_id or "" if task.is_result else "", *data])
        digest = digest_of([session.describe(task).digest or everything, given])
        results.append(replace(result, code_digest=digest))
    return results


def _drawn(answer: Answer, session: Session) -> Answer:
    """Draws the figure for an answer that has none, as in a script or a cleared notebook."""
    if answer.pictures or not answer.text or not (pictures := session.figures()):
        return answer
    text = "\n\n".join([answer.text, REDRAWN, *(f"![]({name})" for name in pictures)])
    return replace(answer, text=text, pictures=pictures, is_faint=False)

"""One student's reports: one for each imported assignment that they have handed in."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import PurePosixPath
from typing import Any

from bayesgrade.authoring.function import call_here
from bayesgrade.authoring.mistakes import Mistake
from bayesgrade.authoring.result import Call, Result
from bayesgrade.authoring.trial import Model
from bayesgrade.core import limits
from bayesgrade.core.errors import Failure
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import (
    Answer,
    Detail,
    Report,
    TaskResult,
    digest_of_words,
    printable,
    round_points,
)
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course
from bayesgrade.course.course import digest_of
from bayesgrade.course.imported.exercise import CellTask, ImportedExercise, without_hidden_tests
from bayesgrade.engine.marking import cut_to_length
from bayesgrade.formats.assignment import SourceCell
from bayesgrade.jobs.imported.choosing import Copy
from bayesgrade.jobs.imported.notebook import Grader, TestResult
from bayesgrade.jobs.one_exercise import report_on
from bayesgrade.jobs.outlines import Children, outlines
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.submission.choosing import Chooser
from bayesgrade.submission.folder import Folder

ONLY_VISIBLE = "This is a self-check, so there is no score, and hidden tests were not run."
IN_THE_NOTEBOOK = "\\[This question has no cell for its answer. Open the submission to mark it.]"


def assignment_report(
    course: Course,
    exercise: ImportedExercise,
    copies: Mapping[str, Copy],
    folder: Folder,
    launcher: Launcher,
    settings: Settings,
) -> Report:
    tasks = {task.name: task for task in exercise.tasks if isinstance(task, CellTask)}
    results, flags, notes = [], [], []
    for notebook in exercise.assignment.notebooks:
        notebook = without_hidden_tests(notebook) if settings.self_check else notebook
        found: Mapping[int, TestResult] = {}
        if not (copy := copies.get(notebook.name)):
            is_graded = any(cell.name for cell in notebook.cells)
            notes += [f"{notebook.name}.ipynb was not handed in."] if is_graded else []
        elif notebook.tests():
            grader = Grader(course, exercise, notebook, launcher, settings)
            found = grader.grade(copy, dict(files_beside(folder, copy.file)))
        if copy and copy.rivals:
            text = (
                f"{copy.file} was graded, but there is different work in {', '.join(copy.rivals)}."
            )
            flags.append(Flag("which_file", text))
        for place, test in notebook.tests().items():
            result = found.get(place, TestResult("not_attempted"))
            results.append(_task_result(tasks[test.name], test, result, copy, settings))
            if result.flag:
                flags.append(Flag(result.flag.code, printable(result.flag.text, 300), test.name))
    if added := _on_added_tasks(course, exercise, copies, folder, launcher, settings):
        results, flags = results + added.tasks, flags + added.flags
    return Report(
        exercise=exercise.name,
        status="self_check" if settings.self_check else "graded",
        score=None if settings.self_check else round_points(sum(r.score or 0 for r in results)),
        seed=settings.seed,
        notes=[*notes, ONLY_VISIBLE] if settings.self_check else notes,
        flags=[] if settings.self_check else flags,
        tasks=results,
        answers=[*_answers(exercise, copies)],
        file=next(iter(copies.values())).file,
        other_files=[copy.file for copy in copies.values()][1:],
    )


def files_beside(folder: Folder, main: str) -> Iterator[tuple[str, bytes]]:
    room, here = limits.DISK // 4, main.removesuffix(PurePosixPath(main).name)
    files = sorted(folder.without_automatic_files().files().items(), key=lambda file: len(file[1]))
    for path, content in files[: limits.DISK_FILES // 2]:
        if path.startswith(here) and ".ipynb" not in path and (room := room - len(content)) >= 0:
            yield path.removeprefix(here), content


def _task_result(
    task: CellTask, test: SourceCell, result: TestResult, copy: Copy | None, settings: Settings
) -> TaskResult:
    details, mistake = [*cut_to_length(result.details)], None
    if not settings.self_check and (mistake := _mistake(task, result.calls)):
        details.insert(0, Detail("Mistake", mistake.explanation))
    if 0 < result.share < 1 and not settings.self_check:
        details.append(Detail("", "It earns some of its points."))
    steps = copy.orders[0] if copy else []
    return TaskResult(
        task.name,
        result.status,
        None if settings.self_check else round_points(result.share * task.points),
        task.points,
        mistake.name if mistake else None,
        details=details,
        code_digest=digest_of(
            s.source.encode(errors="replace")
            for s in steps
            if s.slot is None or s.slot in test.needs
        ),
        share=result.share if result.share < 1 else 0,
    )


def _mistake(task: CellTask, calls: Sequence[Any]) -> Mistake | None:
    """The one known mistake that gives the student's values, where the model answer does not."""
    found = []
    for name, mistakes in task.mistakes_by_function() if calls else ():
        own = [
            (tuple(arguments), value)
            for called, arguments, value, named in calls
            if called == name and arguments is not None and not named
        ]
        if own and not _agrees(getattr(task.secrets(""), name), own):
            found += [m for m in mistakes if any(_agrees(form, own) for form in m.forms)]
    return found[0] if len(found) == 1 else None


def _agrees(model: Model, calls: Sequence[tuple[tuple[Any, ...], object]]) -> bool:
    with suppress(Failure, TypeError):
        for arguments, value in calls:
            if (reply := call_here(model, arguments)).raised:
                return False
            Result(Call("", (), ()), value).expect(reply.value, equal_nan=True)
        return True
    return False


def _on_added_tasks(
    course: Course,
    exercise: ImportedExercise,
    copies: Mapping[str, Copy],
    folder: Folder,
    launcher: Launcher,
    settings: Settings,
) -> Report | None:
    """An author's own pytest checks are run as in any other course, on the file that has each."""
    if not (added := exercise.added()).tasks:
        return None
    results = {
        t.name: TaskResult(t.name, "not_attempted", None if settings.self_check else 0, t.points)
        for t in added.tasks
    }
    flags = []
    with closing(Children(launcher, course, folder)) as children:
        chooser = Chooser(outlines(course, folder, children, settings)[0])
        for copy in copies.values():
            for choice in chooser.choose([added], [copy.file], added):
                report = report_on(course, choice, folder, children, settings, "", [])
                results |= {
                    task.name: task for task in report.tasks if task.status != "not_attempted"
                }
                flags += [flag for flag in report.flags if flag.task]
    return Report(
        exercise=added.name, status="graded", seed=0, tasks=[*results.values()], flags=flags
    )


def _answers(exercise: ImportedExercise, copies: Mapping[str, Copy]) -> Iterator[Answer]:
    found = {name: own for copy in copies.values() for name, own in copy.answers.items()}
    cells = (cell for notebook in exercise.assignment.notebooks for cell in notebook.cells)
    with_a_cell = {cell.name for cell in cells if cell.role == "answer"}
    is_started = any(copy.attempted for copy in copies.values())
    for question in exercise.starter.questions:
        text, pictures = found.get(question.title, ("", {}))
        is_elsewhere = is_started and not text and question.title not in with_a_cell
        yield Answer(
            question.title,
            printable(text, 2 * limits.WRITTEN_ANSWER),
            IN_THE_NOTEBOOK if is_elsewhere else "",
            pictures,
            question_digest=digest_of_words(question.text),
        )

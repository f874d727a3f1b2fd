"""What one student, or the model answer, adds to an exercise's starter."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePosixPath
from typing import Literal

from bayesgrade.core.errors import Unreadable
from bayesgrade.core.report import Report
from bayesgrade.course import Course, Exercise
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.course.modules import with_imports
from bayesgrade.formats.cells import decoded, read_cells
from bayesgrade.marks.similarity.phrases import Phrase, of_code, of_prose

MOST_CHARACTERS = 50_000
NOT_PROSE = re.compile(r"^(```+).*?^\1|!\[]\(picture:\w+\)|\\\[[A-Z][^\]]*\.]", re.M | re.S)

Kind = Literal["code", "comments", "written answer"]


@dataclass(frozen=True, eq=False)
class Writing:
    code: str
    answers: str
    skipped: frozenset[str] = frozenset()
    """The functions that belong to other exercises."""
    mistakes: frozenset[str] = frozenset()

    def phrases(self) -> dict[Kind, list[Phrase]]:
        code, comments = of_code(self.code, self.skipped)
        return {"code": code, "comments": comments, "written answer": of_prose(self.answers)}

    @cached_property
    def keys(self) -> dict[Kind, frozenset[int]]:
        return {kind: frozenset(p.key for p in own) for kind, own in self.phrases().items()}

    def text(self, kind: Kind) -> str:
        return self.answers if kind == "written answer" else self.code


def writing_of(course: Course, report: Report, files: Mapping[str, bytes]) -> Writing:
    return writing_with(course, report, graded_code(course, report, files))


def graded_code(course: Course, report: Report, files: Mapping[str, bytes]) -> str:
    """`files` are all the code that was handed in. The graded one counts, with its helpers."""
    graded = [report.file or "", *report.other_files]
    code = "\n\n".join(_own_code(course, files.get(name, b"")) for name in graded)
    imported = set(
        re.findall(r"\w+", " ".join(re.findall(r"^\s*(?:import|from|%run) .*", code, re.M)))
    )
    helpers = [n for n in files if n not in graded and PurePosixPath(n).stem in imported]
    code = "\n\n".join([code, *(_own_code(course, files[name]) for name in helpers[:20])])
    return code[:MOST_CHARACTERS]


def writing_with(course: Course, report: Report, code: str) -> Writing:
    answers = NOT_PROSE.sub("", "\n\n".join(dict.fromkeys(a.whole for a in report.answers)))
    mistakes = frozenset(
        f"{task.mistake} in {task.name}" if task.mistake else f"{task.name} returning {returned}"
        for task in report.tasks
        for returned in [next((d.text for d in task.details if d.label == "Returned"), "")]
        if task.mistake or re.search(r"\d{4}", returned)
    )
    skipped = _others(course, course.exercises[report.exercise])
    return Writing(code, answers[:MOST_CHARACTERS], skipped, mistakes)


@cache
def model_answer(course: Course, exercise: Exercise) -> Writing:
    answers = "\n\n".join(rubric.model for rubric in course.rubrics(exercise))
    if isinstance(exercise, ImportedExercise):
        cells = (cell for notebook in exercise.assignment.notebooks for cell in notebook.cells)
        solutions = (cell.source for cell in cells if cell.role == "answer" and cell.is_code)
        return Writing("\n\n".join(solutions), NOT_PROSE.sub("", answers))
    files = with_imports([f"{exercise.origin}reference/{exercise.name}.py"], course.files)
    own = [f for f in files[1:] if PurePosixPath(f).stem not in course.exercises]
    code = "\n\n".join(course.files[file].decode("utf-8-sig") for file in [*files[:1], *own])
    return Writing(code, answers, _others(course, exercise))


@cache
def given(course: Course, exercise: Exercise) -> frozenset[int]:
    """The phrases of the starter, which everyone has."""
    cells = [*exercise.starter.cells, *exercise.starter.retired]
    code, _ = of_code("\n\n".join(cell.source for cell in cells if cell.is_code))
    prose = of_prose("\n\n".join(cell.source for cell in cells))
    return frozenset(phrase.key for phrase in (*code, *prose))


@cache
def _others(course: Course, exercise: Exercise) -> frozenset[str]:
    return frozenset(course.argument_counts().keys() - {task.name for task in exercise.tasks})


def _own_code(course: Course, content: bytes) -> str:
    def cells() -> Iterator[str]:
        with suppress(Unreadable):
            yield from (
                cell.source.strip() for cell in read_cells(decoded(content)) if cell.is_code
            )

    starters = _starters_cells(course)
    return "\n\n".join(
        cell
        for cell in cells()
        if cell not in starters and not cell.startswith("bayesgrade.check(")
    )


@cache
def _starters_cells(course: Course) -> set[str]:
    return {cell.source.strip() for e in course.exercises.values() for cell in e.starter.cells}

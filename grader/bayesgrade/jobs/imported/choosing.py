"""Which of a student's files is their copy of each notebook, and what is in it."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from bayesgrade.core import limits
from bayesgrade.core.errors import Failure
from bayesgrade.core.settings import Settings
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.formats.assignment import SourceNotebook
from bayesgrade.kernel.matching import Signs
from bayesgrade.kernel.work import Step
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.submission.folder import Folder
from bayesgrade.submission.kinds import is_automatic, is_named_as_code


@dataclass
class Copy:
    """A student's copy of one notebook."""

    file: str
    orders: list[list[Step]]
    """The orders in which its cells may be meant to run. The first is as it was handed in."""
    attempted: Collection[int]
    answers: dict[str, Any] = field(default_factory=dict)
    rivals: list[str] = field(default_factory=list)
    """Other files with different work on the same notebook."""


@dataclass
class Chosen:
    copies: dict[ImportedExercise, dict[str, Copy]]
    """By exercise, and then by the name of the notebook."""
    unreadable: dict[str, str]


def choose(
    exercises: Sequence[ImportedExercise],
    folder: Folder,
    among: Collection[str],
    launcher: Launcher,
    settings: Settings,
) -> Chosen:
    """Even the parsing happens in a child, which has the solutions and so is never reused."""
    known = [(e, notebook) for e in exercises for notebook in e.assignment.notebooks]
    given = {PurePosixPath(name).name for e in exercises for name in e.support}
    files = {n: folder.code[n] for n in among if PurePosixPath(n).name not in given}
    chosen = Chosen(defaultdict(dict), dict(folder.refused))
    with closing(launcher.start()) as child:
        child.allow(limits.READING_SECONDS * settings.time_factor, "")
        try:
            child.send("recognise", files, [signs for e in exercises for signs in _signs(e)])
            _, likenesses, unreadable = child.receive()
            chosen.unreadable |= {n: why for n, why in unreadable.items() if is_named_as_code(n)}
            candidates = defaultdict(list)
            for name, own in likenesses.items():
                if max(own) >= 1:
                    candidates[own.index(max(own))].append(name)
            for index, names in sorted(candidates.items()):
                exercise, notebook = known[index]
                copies = []
                for name in sorted(names, key=lambda n: -likenesses[n][index])[: limits.READINGS]:
                    prefix = (
                        f"{PurePosixPath(name).name}, " if exercise.assignment.notebooks[1:] else ""
                    )
                    child.send("read notebook", name, notebook, prefix)
                    copies.append(_copy(name, json.loads(child.receive()[1])))
                chosen.copies[exercise][notebook.name] = _best(copies, notebook)
        except Failure:
            return Chosen({}, dict.fromkeys(files, "it could not be parsed within the limits"))
    return chosen


@cache
def _signs(exercise: ImportedExercise) -> list[Signs]:
    return [Signs.of(exercise.name, notebook) for notebook in exercise.assignment.notebooks]


def _copy(file: str, fields: dict[str, Any]) -> Copy:
    orders = [[Step(*step) for step in order] for order in fields["orders"]]
    return Copy(file, orders, {*fields["attempted"]}, fields["answers"])


def _best(copies: list[Copy], notebook: SourceNotebook) -> Copy:
    def is_started(copy: Copy) -> bool:
        return bool(copy.attempted) or any(text for text, _ in copy.answers.values())

    def has_the_name(copy: Copy) -> bool:
        return PurePosixPath(copy.file).name == f"{notebook.name}.ipynb"

    def code(copy: Copy) -> list[str]:
        return [step.source for step in copy.orders[0]]

    def merit(copy: Copy) -> tuple[int, ...]:
        is_a_notebook = ".ipynb" in copy.file
        return (
            not is_automatic(copy.file),
            is_started(copy),
            has_the_name(copy),
            is_a_notebook,
            len(copy.attempted),
        )

    best = max(copies, key=merit)
    best.rivals = [
        copy.file
        for copy in copies
        if is_started(copy) and code(copy) != code(best) and merit(copy)[0] >= merit(best)[0]
        if len(copy.attempted) > len(best.attempted)
        or not (has_the_name(best) or merit(best)[3] > merit(copy)[3])
    ]
    return best

"""Asking a child for the written answers. Even their pictures are opened only there."""

import json
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from bayesgrade import limits
from bayesgrade.course import Course
from bayesgrade.course.starter import Starter
from bayesgrade.engine.settings import Settings
from bayesgrade.errors import Failure
from bayesgrade.formats.cells import ANOTHER_EXERCISE, Given
from bayesgrade.report import Answer, printable
from bayesgrade.sandbox.process import Child
from bayesgrade.submission.choosing import Choice
from bayesgrade.submission.data_files import is_named
from bayesgrade.submission.folder import Folder

MOST_FILES = 20


def written_answers(
    course: Course,
    starter: Starter,
    choice: Choice,
    folder: Folder,
    others: Collection[str],
    child: Child,
    settings: Settings,
) -> list[Answer]:
    """`others` are the files of code that are no exercise's own, and may hold the answers."""
    if not (titles := [question.title for question in starter.questions]):
        return []
    rest = [exercise for exercise in course.exercises.values() if exercise is not choice.exercise]
    given = [*_given(starter), *(cell for e in rest for cell in _given(e.starter, is_other=True))]
    names = [choice.file.name, *sorted(others, key=lambda name: "checkpoint" in name)[:MOST_FILES]]
    documents = {
        name: content
        for name, content in folder.documents.items()
        if not (name.endswith(".txt") and is_named(name, choice.file.cells))
        and (choice.exercise.name in name or not any(e.name in _stem(name) for e in rest))
    }
    files = {name: folder.code[name] for name in names}
    child.allow(limits.READING_SECONDS * settings.time_factor, "")
    try:
        child.send("answers", given, titles, [*course.argument_counts()], files, documents)
        found = json.loads(child.receive()[1])
    except Failure:
        child.close()
        # With the digest, a mark for this is not taken for a mark for other work.
        why = f"\\[The answer could not be read out of submission {folder.digest()[:8]}. Open it.]"
        return [Answer(title, "", why) for title in titles]
    most = 2 * limits.WRITTEN_ANSWER
    return [Answer(q, printable(t, most), printable(e, most), *more) for q, t, e, *more in found]


def _given(starter: Starter, *, is_other: bool = False) -> Iterator[Given]:
    numbers = {
        q.place + step: ANOTHER_EXERCISE if is_other else n
        for n, q in enumerate(starter.questions)
        for step in (-1, 0)
    }
    stubs = {question.place for question in starter.questions}
    labels = [label for cell in starter.cells for label in cell.labels]
    for place, cell in enumerate(starter.cells):
        own = frozenset(label for label in cell.labels if labels.count(label) == 1)
        yield Given(cell.source, numbers.get(place), place in stubs, own)


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.lower()

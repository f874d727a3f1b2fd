"""Asking a sandboxed child for the written answers, so that only it opens students' pictures."""

import json
import re
from collections.abc import Collection
from functools import lru_cache
from pathlib import PurePosixPath

from bayesgrade.core import limits
from bayesgrade.core.errors import Failure
from bayesgrade.core.places import PACKAGE
from bayesgrade.core.proxy import Pickled
from bayesgrade.core.report import Answer, printable
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course, Exercise
from bayesgrade.course.starter import Starter
from bayesgrade.formats.cells import decoded
from bayesgrade.sandbox.process import Child
from bayesgrade.submission.choosing import Choice
from bayesgrade.submission.folder import Folder

MOST_FILES = 20


def written_answers(
    course: Course,
    starter: Starter,
    choice: Choice,
    folder: Folder,
    choices: Collection[Choice],
    child: Child,
    settings: Settings,
) -> list[Answer]:
    """`choices` has the file for each exercise that the student handed in.

    `choice` is this one's.
    """
    if not (titles := [question.title for question in starter.questions]):
        return []
    mains = {other.file.name for other in choices}
    others = [n for n in folder.code if n not in mains and not _stem(n).startswith("test_")]
    names = [choice.file.name, *sorted(others, key=lambda name: "checkpoint" in name)[:MOST_FILES]]
    handed = [other.exercise.name for other in choices if other is not choice]
    documents = {
        name: _without_the_handouts(content) if name.endswith("README.md") else content
        for name, content in folder.documents.items()
        if name not in folder.code
        and (choice.exercise.name in _stem(name) or not any(e in _stem(name) for e in handed))
    }
    files = {name: folder.code[name] for name in names}
    given = _given(course, choice.exercise, starter)
    child.allow(limits.READING_SECONDS * settings.time_factor, "")
    try:
        child.send("answers", given, titles, [*course.argument_counts()], files, documents)
        found = json.loads(child.receive()[1])
    except Failure:
        child.close()
        # The digest stops a mark for this answer from being reused for other work.
        why = f"\\[The answer could not be read out of submission {folder.digest()[:8]}. Open it.]"
        return [Answer(title, "", why) for title in titles]
    most = 2 * limits.WRITTEN_ANSWER
    return [Answer(q, printable(t, most), printable(e, most), *more) for q, t, e, *more in found]


@lru_cache(maxsize=16)
def _given(course: Course, exercise: Exercise, starter: Starter) -> Pickled:
    """The cells of this starter, and then those of the course's other starters."""
    rest = [other for other in course.exercises.values() if other is not exercise]
    return Pickled([*starter.given, *(cell for e in rest for cell in e.starter.given_elsewhere)])


def _without_the_handouts(readme: bytes) -> bytes:
    """Removes our own text from a README, since some students answer in the handout's README."""
    if b"bayesgrade" not in readme:
        return readme
    # A self-check has no templates, and needs no README.
    templates = [path.read_text("utf-8") for path in (PACKAGE / "publish/files").glob("*.md")]
    given = [
        part
        for text in templates
        for part in text.split("\n\n")
        if re.search(r"\w", re.sub(r"@\w+@", "", part))
    ]
    patterns = [re.sub(r"@\w+@", "[^\n]*", re.escape(part.strip())) for part in given]
    text = decoded(readme)[: 2 * limits.WRITTEN_ANSWER].replace("\r\n", "\n")
    own = re.sub("|".join(patterns), "", text) if patterns else ""
    return f"{own}\n".encode(errors="replace")  # an empty document would mean one too large to keep


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.lower()

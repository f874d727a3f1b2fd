"""Finding a student's answers to the written questions.

An answer is whatever the student added between its question and the next passage of the starter.
Editors drop tags, headings or cells, so any one of those is enough to recognise a passage.
"""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import PurePosixPath

from bayesgrade.core import limits
from bayesgrade.formats.cells import (
    ANOTHER_EXERCISE,
    DISTINCTIVE,
    Cell,
    StarterCell,
    decoded,
    distinctive_lines,
)
from bayesgrade.formats.documents import PICTURES, TEXTS
from bayesgrade.loader.passages import COMMENTED, fenced, outputs, passages, remarks_in
from bayesgrade.loader.pictures import Pictures

STUB = re.compile(r"^[ \t*_]*(your answer here[.*_]*)[ \t]*", re.I | re.M)
FENCED = re.compile(r"^(```+)(python|output)\n.*?\n\1$", re.M | re.S)
POINTER = re.compile(
    r"\b(see|printed|shown|computed|comments?|cells?|output)\b.{0,40}\b(above|below|code)\b", re.I
)
OWN_HEADING = r"(my |written |written question )?answer|written question"


@dataclass
class Added:
    """What the student added to the starter in one file."""

    under: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The text under each question, by the question's number."""
    prose: list[str] = field(default_factory=list)
    """Text that is under no question. `code` is likewise under none."""
    code: list[Cell] = field(default_factory=list)
    has_work: bool = False


def answers(
    given: Sequence[StarterCell],
    titles: Sequence[str],
    functions: Sequence[str],
    files: Mapping[str, bytes],
    documents: Mapping[str, bytes],
) -> bytes:
    """Gives each `Answer`'s fields as JSON. The first of the `files` is the graded one."""
    pictures = Pictures({n: c for n, c in documents.items() if _suffix(n) in PICTURES})
    reader = _Reader(given, titles, functions, pictures)
    own, *others = (reader.added(passages(content)) for content in files.values())
    texts = [
        next(filter(None, (_joined(file.under[number]) for file in (own, *others))), "")
        for number in range(len(titles))
    ]
    prose = [*own.prose, *(text for file in others if not file.has_work for text in file.prose)]
    prose += _documents(documents, pictures)
    is_whole = [bool(text) and not POINTER.search(text) for text in texts]
    code = [*own.code, *(cell for file in others if not file.has_work for cell in file.code)]
    notes = [] if all(is_whole) else [reader.notes(cell) for cell in code]

    found = []
    for title, text, stands_alone in zip(titles, texts, is_whole, strict=True):
        elsewhere = _joined(prose if stands_alone else [*prose, *notes])
        shown = {name: uri for name, uri in pictures.kept.items() if name in text + elsewhere}
        is_faint = not (FENCED.sub("", text).strip() or remarks_in(text) or any(prose))
        found.append([title, text, elsewhere, shown, is_faint])
    return json.dumps(found).encode()


class _Reader:
    def __init__(
        self,
        given: Sequence[StarterCell],
        titles: Sequence[str],
        functions: Sequence[str],
        pictures: Pictures,
    ) -> None:
        self._given, self._pictures = given, pictures
        # If two starters share a line, it belongs to this exercise's starter, which comes first.
        self._places: dict[str, int] = {}
        for place, cell in enumerate(given):
            for line in cell.lines:
                self._places.setdefault(line, place)
        self._intact = {
            c.source.strip(): p for p, c in reversed([*enumerate(given)]) if not c.is_stub
        }
        numbers = range(len(titles))
        self._questions = [p for p, cell in enumerate(given) if cell.question in numbers]
        self._titles = [re.escape(t) if titles.count(t) == 1 else "(?!)" for t in titles]
        self._definition = re.compile(rf"^\s*(def +)?({'|'.join(functions)})\b(?(1)| *=)", re.M)

    @cached_property
    def _lines(self) -> set[str]:
        """The starter's lines, and the comments at their ends, which stay when a blank is
        filled."""
        lines = {line.strip() for cell in self._given for line in cell.source.split("\n")}
        return lines | {line.partition("  # ")[2] for line in lines}

    def added(self, cells: Sequence[Cell]) -> Added:
        added, question = Added(), None
        for cell in cells:
            intact = self._intact.get(cell.source.strip())
            origins = self._origins(cell, question) if intact is None or cell.is_code else {intact}
            own = "" if intact in origins else self._without(cell, origins)
            if origins:
                question = self._given[max(origins, key=self._rank)].question
            elif not cell.is_code and (headed := self._headed(own)):
                question, own = headed
            is_work = cell.is_code and bool(self._definition.search(cell.source))
            added.has_work |= is_work
            if question == ANOTHER_EXERCISE:
                continue
            if cell.is_code and re.search(r"bayesgrade\.(check|submit)\(", cell.source):
                added.code.append(Cell(None, own))
            elif cell.is_code and (question is None or is_work):
                added.code.append(Cell(None, own) if origins else cell._replace(source=own))
            elif question is not None:
                added.under[question].append(self._markdown(cell, own))
            elif COMMENTED in cell.labels:
                added.code.append(Cell(None, re.sub(r"^(?=.)", "# ", own, flags=re.M)))
            else:
                added.prose.append(self._markdown(cell, own))
        return added

    def _rank(self, place: int) -> tuple[bool, int]:
        return not self._given[place].is_retired, place

    def notes(self, cell: Cell) -> str:
        """The comments and outputs of a code cell, which could be an answer."""
        parts = (line.partition("  # ") for line in cell.source.split("\n"))
        lines = [part[0] if part[2] and part[2] in self._lines else "".join(part) for part in parts]
        lines = [line for line in lines if line.strip() not in self._lines]
        remarks = fenced(remarks_in("\n".join(lines)), "python")
        return "\n\n".join(filter(None, [remarks, outputs(cell, self._pictures)]))

    def _markdown(self, cell: Cell, own: str) -> str:
        if cell.is_code:
            return "\n\n".join(filter(None, [fenced(own, "python"), outputs(cell, self._pictures)]))
        return self._pictures.in_text(own, (cell.stored or {}).get("attachments")).strip("\n")

    def _origins(self, cell: Cell, question: int | None) -> set[int]:
        """The places of the starter's cells that this cell is an edited copy of."""
        lines = distinctive_lines(cell.source)
        votes = Counter(self._places[line] for line in lines if line in self._places)
        # One line of the starter's, quoted in an answer, does not end that answer.
        found = {
            place
            for place, n in votes.items()
            if n == len(lines)
            or (2 * n >= len(self._given[place].lines) and (n > 1 or len(lines) < 3))
        }
        found = {place for place in found if not self._given[place].is_stub}  # they are all alike
        if cell.is_code:  # under a question, a copy of earlier code is part of the answer
            asked = [p for p in self._questions if self._given[p].question == question]
            return {place for place in found if place > min(asked, default=-1)}
        text = _plain(cell.source[: limits.WRITTEN_ANSWER])
        labels = () if found or question == ANOTHER_EXERCISE else cell.labels
        for place in self._questions:
            given = self._given[place]
            is_quoted = any(line in text for line in given.lines if line[40:])
            if is_quoted or given.labels.intersection(labels):
                found.add(place)
        return found

    def _without(self, cell: Cell, origins: set[int]) -> str:
        """The cell's text, without the parts that came from the starter."""
        text = cell.source
        stubs = [self._given[place].source for place in self._questions]
        if any(_plain(text).lstrip("# ") == _plain(stub).lstrip("# ") for stub in stubs):
            return ""
        if given := "\n".join(self._given[place].source for place in sorted(origins)):
            ours, theirs = given.split("\n"), text.split("\n")
            changes = SequenceMatcher(None, [*map(_plain, ours)], [*map(_plain, theirs[:2000])])
            same = {b + i for _, b, size in changes.get_matching_blocks() for i in range(size)}
            whole = _plain(given)
            text = "\n".join(
                line
                for i, line in enumerate(theirs)
                if not line.strip()
                or not (i in same or (len(line) >= DISTINCTIVE and _plain(line) in whole))
            )
            # Remove the starter's lines that the student has rewrapped or added to.
            left = _plain(text)
            for line in sorted(
                (s for s in distinctive_lines(given) if s in left), key=len, reverse=True
            ):
                text = re.sub(r"\s+".join(map(re.escape, line.split())), "", text, count=1)
        text = STUB.sub("", text)
        return text if re.search(r"[^\s#]", text) else ""

    def _headed(self, text: str) -> tuple[int, str] | None:
        """If the text starts with a question's heading, gives its number and the rest."""
        titles = self._titles if self._titles[1:] else [f"{t}|{OWN_HEADING}" for t in self._titles]
        for number, title in enumerate(titles):
            if found := re.match(rf"[\s#*_]*(?:{title})[ *_]*(?:[:.][ *_]*|$)", text, re.I | re.M):
                return number, text[found.end() :]
        return None


def _documents(documents: Mapping[str, bytes], pictures: Pictures) -> Iterator[str]:
    for name, content in documents.items():
        if _suffix(name) in TEXTS:
            text = decoded(content).replace("\r\n", "\n")[: 2 * limits.WRITTEN_ANSWER]
            is_table = 2 * len(re.findall(r"[^\W\d]", text)) < len(re.findall(r"\d", text))
            yield "" if is_table else pictures.in_text(text)
    for name, content in documents.items():
        if _suffix(name) in PICTURES and content:
            yield "" if name in pictures.linked else pictures.add(content)
        elif _suffix(name) not in TEXTS or not content:
            # The checksum stops a mark for one document from being reused for another.
            checksum = hashlib.sha256(content).hexdigest()[:12]
            kind = f"A {_suffix(name)} file was handed in too, with the checksum {checksum}"
            yield f"\\[{kind}. Open the submission to read it.]"


def _joined(parts: Sequence[str]) -> str:
    text = "\n\n".join(dict.fromkeys(part for part in parts if part.strip())).expandtabs(4)
    more = "\n\n\\[The rest is in the submitted file.]" if text[limits.WRITTEN_ANSWER :] else ""
    return text[: limits.WRITTEN_ANSWER].strip("\n") + more


def _plain(text: str) -> str:
    return " ".join(text.split())


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()

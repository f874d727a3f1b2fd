"""`decisions.json`: when each cell of `manual.csv` was filled in, by whom, and for what work."""

import getpass
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from time import time

from pydantic import TypeAdapter

from bayesgrade.classroom.manual import MANUAL, Entered
from bayesgrade.classroom.results import DECISIONS, Results
from bayesgrade.errors import UsageError
from bayesgrade.marks.work import NO_FLAGS, Decision, Upload

UNSURE = "not known"

Key = tuple[str, str]
"""A student's lasting id, and an exercise."""


@dataclass(frozen=True)
class Line:
    student: str
    exercise: str
    typed: str
    """What the cell said, in a form that a spreadsheet does not change."""
    decision: Decision


class Ledger:
    """It only grows. A cell's latest line is what that cell means."""

    def __init__(self, results: Results) -> None:
        self._results, path = results, results.root / DECISIONS
        try:
            self._lines = _LINES.validate_json(path.read_bytes()) if path.exists() else []
        except ValueError:
            raise UsageError(f"{path} is damaged. Restore it, or choose another --out.") from None
        self._latest: dict[Key, dict[tuple[str, str], Line]] = {}
        for line in self._lines:
            self._keep(line)
        self._stored = len(self._lines)

    def note(self, key: Key, entered: Sequence[Entered], shown: Sequence[Upload | None]) -> None:
        """Bring it up to date with one row. A new cell is tied to the work that was `shown`."""
        cells = {(each.decision.kind, each.decision.subject): each for each in entered}
        latest = self._latest.get(key, {})
        for cell, line in list(latest.items()):
            if cell not in cells and line.typed:
                self._add(key, "", replace(line.decision, is_withdrawn=True, by=""))
        for (kind, subject), each in cells.items():
            typed, earlier = _typed(each), latest.get((kind, subject))
            if not earlier or earlier.typed != typed:
                self._add(key, typed, _tied(each.decision, shown))
            elif shown[0] and _is_open_ended(earlier.decision, shown[0]):
                self._append(replace(earlier, decision=_tied(earlier.decision, shown)))

    def decisions(self, key: Key) -> list[Decision]:
        return [line.decision for line in self._latest.get(key, {}).values()]

    def typed(self, key: Key) -> list[str]:
        """What the row's cells say now."""
        lines = self._latest.get(key, {}).items()
        return sorted(f"{cell} {line.typed}" for cell, line in lines if line.typed)

    def save(self) -> None:
        if len(self._lines) > self._stored:
            self._results.files.write(DECISIONS, _LINES.dump_json(self._lines, indent=1))
            self._stored = len(self._lines)

    def _add(self, key: Key, typed: str, decision: Decision) -> None:
        table = self._results.root / MANUAL
        saved = datetime.fromtimestamp(
            table.stat().st_mtime if table.exists() else time()
        ).astimezone()
        decision = replace(decision, by=decision.by or _user(), made=saved.replace(microsecond=0))
        self._append(Line(*key, typed, decision))

    def _append(self, line: Line) -> None:
        self._lines.append(line)
        self._keep(line)

    def _keep(self, line: Line) -> None:
        cells = self._latest.setdefault((line.student, line.exercise), {})
        cells[line.decision.kind, line.decision.subject] = line


_LINES = TypeAdapter(list[Line])


def _tied(decision: Decision, shown: Sequence[Upload | None]) -> Decision:
    """If the marker may have seen any of several versions, it holds only for what they share."""
    first, *others = [decision.about(upload) for upload in shown]
    if any(other.upload != first.upload for other in others):
        first = replace(first, upload=UNSURE)
    if any(other.basis != first.basis for other in others):
        first = replace(first, basis=UNSURE)
    if decision.kind == "accept":
        flags = [flag for flag in first.items if all(flag in other.items for other in others)]
        first = replace(first, items=flags or [NO_FLAGS])
    return first


def _is_open_ended(decision: Decision, shown: Upload) -> bool:
    """Whether it would reach work or flags that come later, unless it is now tied to these.

    A time may be entered before its work arrives, and an earlier version did not record which
    flags were accepted.
    """
    if decision.kind == "accept":
        is_shown = decision.upload == shown.key and decision.basis == decision.about(shown).basis
        return is_shown and not decision.items
    return decision.kind == "time" and not decision.upload


def _typed(entered: Entered) -> str:
    decision = entered.decision
    points = None if decision.points is None else round(decision.points, 4)
    return json.dumps([points, decision.items, " ".join(decision.text.split()), entered.stars])


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""

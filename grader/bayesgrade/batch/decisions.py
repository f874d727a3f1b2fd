"""`decisions.json`: when each cell of `manual.csv` was filled in, by whom, and for what work."""

import getpass
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from time import time

from pydantic import TypeAdapter

from bayesgrade.batch.manual import MANUAL, Entered
from bayesgrade.batch.results import DECISIONS, ResultsFolder
from bayesgrade.core.errors import UsageError
from bayesgrade.marks.scheme import Scheme
from bayesgrade.marks.work import NO_FLAGS, Decision, Upload, Verdict

UNSURE = "not known"

Key = tuple[str, str]
"""A student's lasting id, and an exercise."""
Slot = tuple[str, str]
"""A decision's kind and subject."""


@dataclass(frozen=True)
class LedgerLine:
    student: str
    exercise: str
    typed: str
    """The cell's content, normalised so that saving it from a spreadsheet does not change it."""
    decision: Decision
    cell: str = ""
    """For a written mark, the whole cell, which may cover several questions. Old lines lack it."""


class Ledger:
    """Lines are only ever added. A cell's latest line says what that cell means."""

    def __init__(self, results: ResultsFolder) -> None:
        self._results, path = results, results.root / DECISIONS
        try:
            self._lines = _LINES.validate_json(path.read_bytes()) if path.exists() else []
        except ValueError:
            raise UsageError(f"{path} is damaged. Restore it, or choose another --out.") from None
        self._latest: dict[Key, dict[Slot, LedgerLine]] = {}
        self._last_filled: dict[Key, dict[Slot, LedgerLine]] = {}
        for line in self._lines:
            self._keep(line)
        self._stored = len(self._lines)

    def note(
        self, key: Key, scheme: Scheme, entered: Sequence[Entered], shown: Sequence[Upload | None]
    ) -> None:
        """Records any changes in one row of `manual.csv`, as decisions about the work `shown`.

        A cell that says what it last said is not a change, even if it was missing in the meantime,
        or its column is now for other questions.
        """
        now: dict[Slot, Entered] = {(e.decision.kind, e.decision.subject): e for e in entered}
        filled, latest = {**self._last_filled.get(key, {})}, {**self._latest.get(key, {})}
        unchanged = {e.cell for e in entered if e.cell} & {line.cell for line in filled.values()}
        for slot in dict.fromkeys([*filled, *now]):
            each, old = now.get(slot), filled.get(slot)
            is_in_force = bool(old and latest[slot].typed)
            if old and (old.cell in unchanged or (each and old.typed == _typed(each))):
                line = _completed(old, each, scheme, shown)
                if line != latest[slot]:
                    self._append(line)
            elif each and (is_in_force or each.cell not in unchanged):
                decision = _with_question(_tied(each.decision, shown), scheme, shown)
                self._add(key, _typed(each), decision, each.cell)
            elif old and is_in_force:
                self._add(key, "", replace(old.decision, is_withdrawn=True, by=""))

    def students(self) -> set[str]:
        return {student for student, _ in self._latest}

    def decisions(self, key: Key) -> list[Decision]:
        """The row's decisions, in the order that they were recorded."""
        return [line.decision for line in self._latest.get(key, {}).values()]

    def typed(self, key: Key) -> list[str]:
        """What the row's cells say now."""
        lines = self._latest.get(key, {}).items()
        return sorted(f"{cell} {line.typed}" for cell, line in lines if line.typed)

    def save(self) -> None:
        if len(self._lines) > self._stored:
            self._results.files.write(DECISIONS, _LINES.dump_json(self._lines, indent=1))
            self._stored = len(self._lines)

    def _add(self, key: Key, typed: str, decision: Decision, cell: str = "") -> None:
        table = self._results.root / MANUAL
        saved = datetime.fromtimestamp(
            table.stat().st_mtime if table.exists() else time()
        ).astimezone()
        decision = replace(decision, by=decision.by or _user(), made=saved.replace(microsecond=0))
        self._append(LedgerLine(*key, typed, decision, cell))

    def _append(self, line: LedgerLine) -> None:
        self._lines.append(line)
        self._keep(line)

    def _keep(self, line: LedgerLine) -> None:
        key, slot = (line.student, line.exercise), (line.decision.kind, line.decision.subject)
        self._latest.setdefault(key, {}).pop(slot, None)
        self._latest[key][slot] = line
        if line.typed:
            self._last_filled.setdefault(key, {})[slot] = line


_LINES = TypeAdapter(list[LedgerLine])


def _completed(
    line: LedgerLine, entered: Entered | None, scheme: Scheme, shown: Sequence[Upload | None]
) -> LedgerLine:
    """Adds to an unchanged cell's line whatever could not be recorded when it was typed."""
    decision = line.decision
    if entered and entered.cell and not line.cell:
        decision = _with_question(decision, scheme, shown)
    elif shown[0] and _is_open_ended(decision, shown[0]):
        decision = _tied(decision, shown)
    return replace(line, decision=decision, cell=entered.cell if entered else line.cell)


def _with_question(decision: Decision, scheme: Scheme, shown: Sequence[Upload | None]) -> Decision:
    """Records a written mark's question, or UNSURE if the pages showed different questions."""
    if decision.kind != "written":
        return decision
    # Only the questions matter here, so the tasks are made to match.
    tasks = dict.fromkeys(scheme.tasks, Verdict("passed", None))
    graded = [upload.scores for upload in shown if upload and upload.scores and upload.scores.tasks]
    is_sure = all(scheme.fits(replace(scores, tasks=tasks)) for scores in graded)
    digest = scheme.questions[int(decision.subject)].digest
    return replace(decision, question=digest if is_sure else UNSURE)


def _tied(decision: Decision, shown: Sequence[Upload | None]) -> Decision:
    """Ties a decision to the work. If several versions were shown, it covers what they share."""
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
    """Whether the decision is not yet tied to work, and so would apply to later work or flags.

    A time may be entered before its work arrives, and an earlier version did not record which flags
    were accepted.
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

"""The search for the smallest edit that makes a failing task pass.

Each edit is first tried on a few calls, against the model's answers. That takes a fraction of a
millisecond. Only an edit that looks right there is put through the real checks.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, groupby, islice, takewhile
from typing import Any, Protocol

import numpy as np

from bayesgrade.core import limits
from bayesgrade.core.distance import PLAINLY_WRONG
from bayesgrade.loader.workbench import Probe
from bayesgrade.repair.edits import ROUNDS, Editor, count_of, keeps_enough, orphans, strands_code
from bayesgrade.repair.right_answers import Piece
from bayesgrade.repair.slips import Vocabulary
from bayesgrade.repair.snippet import UNPARSABLE, Edit, Snippet, tidied, with_brackets

Version = Mapping[int, str]
"""The new text of some of the student's statements, by their numbers."""
FIRST_PROBES, BATCH, MOST_RIVALS = 14, 150, 40
MOST_EDITS, MOST_BRANCHES, MOST_REFUSALS = 4, 7, 10
COSTLY_BATCH, COSTLY_REFUSALS, MOST_WEIGHED = 8, 3, 2500
MOST_JUDGED_BLINDLY = 200
MUCH_NEARER = 0.2


class Workbench(Protocol):
    def attempt(
        self, versions: Sequence[Version], probes: Sequence[int], gate: float = math.inf
    ) -> list[list[float] | None]: ...


@dataclass(frozen=True)
class Candidate:
    version: Version = field(default_factory=dict)
    edits: tuple[tuple[int, str, Edit], ...] = ()
    """Each with the number of its statement, and that statement's text before it."""
    distances: tuple[float, ...] = ()
    """On the first few probes."""

    @property
    def cost(self) -> float:
        return sum(edit.cost for _, _, edit in self.edits)

    @property
    def count(self) -> int:
        return sum(count_of(edit, before) for _, before, edit in self.edits)

    @property
    def error(self) -> float:
        return sum(map(math.sqrt, self.distances)) / (len(self.distances) or 1)


@dataclass
class Problem:
    """One failing task, as the search sees it."""

    statements: Mapping[int, str]
    """Those that may be edited, by their numbers."""
    reached: Mapping[int, set[int]]
    """For each of them, the lines that the failing call runs."""
    probes: list[Probe]
    distances: list[float]
    """Of the code as it was written, on each probe."""
    failing: int | None
    """The probe on which it is known to fail."""
    words: Vocabulary
    workbench: Workbench
    judge: Callable[[Version], list[int] | None]
    """The real checks. It gives None for a pass, and otherwise any probes that they failed on."""
    is_cheap: bool
    strict: Collection[int] = ()
    """The probes that no check has. A repair must agree with the model on these too."""


class OutOfTries(Exception):
    pass


class Search:
    def __init__(self, problem: Problem, is_late: Callable[[], bool]) -> None:
        self._problem, self._is_late = problem, is_late
        self._first = _first_probes(problem)
        self._start = Candidate(distances=tuple(problem.distances[n] for n in self._first))
        self._tried = {frozenset[tuple[int, str]]()}
        self._nearer: list[Candidate] = []
        """All that are nearer to the model's answers than the version that they came from."""
        self._judged: set[frozenset[tuple[int, str]]] = set()
        self._failed_at = {n: problem.distances[n] for n in self._first[:1]}
        """For some probes, a distance at which the checks are known to fail."""
        simple = [p for p in problem.probes if not _is_rich(p.wanted)]
        are_variables = not any(probe.arguments for probe in simple)
        self._is_weak = len(simple) == len(problem.probes) and (
            are_variables or len({repr(probe.wanted) for probe in simple}) == 1
        )
        self._distances: dict[object, list[float] | None] = {}
        self._gains: dict[Edit, Callable[[Edit], float]] = {}

    def one_edit(self, answers: Sequence[Piece]) -> list[Candidate]:
        """The best repair, and then any other single edits that do just as well."""
        editors = self._editors(self._start, answers)
        if not self._first:
            return self._by_the_checks_alone(editors) if self._problem.is_cheap else []
        with suppress(OutOfTries):
            for edits in (_in_rounds if self._problem.is_cheap else _likeliest_first)(editors):
                self._try(self._start, edits, editors)
                if found := self._verified(MUCH_NEARER):
                    return found
        return self._verified(0.7, is_last=True)

    def _by_the_checks_alone(self, editors: Mapping[int, Editor]) -> list[Candidate]:
        """No probe shows the fault, as in a class. So the likeliest edits are each judged."""
        edits = [pair for batch in _likeliest_first(editors) for pair in batch]
        # Those that look most like a right answer take turns with the commonest slips.
        usual = sorted(edits, key=lambda pair: pair[1].cost)
        for number, edit in chain.from_iterable(zip(usual, edits, strict=True)):
            if self._is_late() or len(self._judged) >= MOST_JUDGED_BLINDLY:
                break
            self._gains[edit] = editors[number].gain
            with suppress(*UNPARSABLE):
                own = _tidy(Candidate({}, ((number, self._problem.statements[number], edit),)))
                if _key(own) not in self._judged and self._is_a_repair(own):
                    self._judged.add(_key(own))
                    if self._problem.judge(own.version) is None:
                        return [own]
        return []

    def several_edits(self, answers: Sequence[Piece]) -> list[Candidate]:
        """Merges with whole right answers, and then builds on the edits that have helped most."""
        base, used = self._start, set[object]([frozenset()])
        with suppress(OutOfTries):
            for branch in range(MOST_BRANCHES if self._first else 0):
                editors = self._editors(base, answers)
                sources = [Editor.merged, Editor.borrowed, *([Editor.usual] if branch else [])]
                edits = [pair for source in sources for pair in _edits(editors, source)]
                edits = [(n, e) for n, e in edits if e.weight > 1 or e.cost <= 2.15]
                self._try(base, edits, editors)
                if found := self._verified(MUCH_NEARER):
                    return found[:1]
                others = (c for c in self._nearer if len(c.edits) < MOST_EDITS)
                fresh = [c for c in others if _key(c) not in used and c.distances not in used]
                if not fresh:
                    break
                base = min(fresh, key=lambda c: c.error + 0.02 * c.cost)
                used |= {_key(base), base.distances}
                base = _tidy(base)
        return []

    def _editors(self, base: Candidate, answers: Sequence[Piece]) -> dict[int, Editor]:
        problem, found = self._problem, {}
        wanted = next((_simple(problem.probes[n].wanted) for n in self._order(base)), "")
        for number, text in {**problem.statements, **base.version}.items():
            reached = problem.reached.get(number) if self._first and not base.edits else None
            with suppress(*UNPARSABLE):
                found[number] = Editor(Snippet(text), reached, answers, problem.words, wanted)
        return found

    def _order(self, base: Candidate) -> list[int]:
        """The first probes, starting with one that this version gets wrong."""
        pairs = [*zip(self._first, base.distances, strict=True)]
        worst = max(base.distances, default=0)
        is_wrong = (n for n, far in pairs if far >= min(worst / 3, PLAINLY_WRONG) or not base.edits)
        return [*dict.fromkeys([*[*is_wrong][:1], *self._first])]

    def _try(
        self, base: Candidate, edits: Iterable[tuple[int, Edit]], editors: Mapping[int, Editor]
    ) -> None:
        """Tries these edits on top of `base`, the cheapest first."""
        problem, order, fresh = self._problem, self._order(base), []
        for number, edit in sorted(edits, key=lambda pair: pair[1].cost):
            version = {**base.version, number: with_brackets(edit.text)}
            before = base.version.get(number, problem.statements[number])
            is_small = edit.weight == 1 or keeps_enough(before, edit.text, is_rough=True)
            if is_small and (key := frozenset(version.items())) not in self._tried:
                self._tried.add(key)
                fresh.append(Candidate(version, (*base.edits, (number, before, edit))))
        gate = base.distances[self._first.index(order[0])] * (1 - 1e-6)
        for start in range(0, len(fresh), BATCH):
            is_spent = len(self._tried) - len(fresh) + start > limits.REPAIR_TRIES
            if self._is_late() or is_spent or self._is_refused():
                raise OutOfTries
            batch = fresh[start : start + BATCH]
            found = problem.workbench.attempt([c.version for c in batch], order, gate)
            for candidate, own in zip(batch, found, strict=True):
                if own is not None:
                    far = tuple(own[order.index(n)] for n in self._first)
                    self._nearer.append(Candidate(candidate.version, candidate.edits, far))
                    number, _, edit = candidate.edits[-1]
                    self._gains[edit] = editors[number].gain

    def _verified(self, share: float, *, is_last: bool = False) -> list[Candidate]:
        """Judges those that are within `share` of each distance at which the checks have failed."""
        for _ in range(3 if is_last else MOST_REFUSALS):
            if self._is_refused() or not (rivals := self._rivals(share, is_last)):
                break
            self._judged.add(_key(rivals[0]))
            best = _tidy(rivals[0])
            if (failed := self._problem.judge(best.version)) is None:
                return [best, *rivals[1:]]
            (far,) = self._problem.workbench.attempt([best.version], failed) if failed else [None]
            if far and max(far):
                self._failed_at[failed[far.index(max(far))]] = max(far)
            else:  # whatever behaves in the same way will fail too
                self._nearer = [c for c in self._nearer if c not in rivals]
        return []

    def _is_refused(self) -> bool:
        """Whether the checks have failed so many hopeful versions that the probes are no guide."""
        return len(self._judged) >= (MOST_REFUSALS if self._problem.is_cheap else COSTLY_REFUSALS)

    def _rivals(self, share: float, is_last: bool) -> list[Candidate]:
        """Of the versions that may be right, those nearest to the model. The likeliest is first."""
        hopeful = [
            c
            for c in self._nearer
            if _key(c) not in self._judged
            and (is_last or max(c.distances) < PLAINLY_WRONG)
            and c.distances[0] <= share * self._start.distances[0]
        ]
        hopeful.sort(key=lambda c: (round(c.error, 3), c.cost))
        tiers = groupby(hopeful, key=lambda c: round(c.error, 2))
        size = MOST_RIVALS if self._problem.is_cheap else 4
        batches = (
            batch for _, tier in tiers for batch in _batched(filter(self._is_a_repair, tier), size)
        )
        for some in takewhile(lambda _: is_last or not self._is_late(), batches):
            errors = [self._error(far, share, is_last) for far in self._on_every_probe(some)]
            if (least := min(errors)) < math.inf:
                best = [
                    c for c, error in zip(some, errors, strict=True) if error <= 1.1 * least + 1e-3
                ]
                return sorted(
                    best, key=lambda c: c.cost - 0.4 * self._gain(c) + 0.5 * self._orphans(c)
                )
        return []

    def _on_every_probe(self, candidates: Sequence[Candidate]) -> list[list[float] | None]:
        count, known = len(self._problem.probes), self._distances
        if new := [c for c in candidates if (_key(c), count) not in known]:
            found = self._problem.workbench.attempt([c.version for c in new], range(count))
            known |= {(_key(c), count): far for c, far in zip(new, found, strict=True)}
        return [known[_key(c), count] for c in candidates]

    def _error(self, far: list[float] | None, share: float, is_last: bool) -> float:
        """It is infinite for a version that the checks are not worth running on."""
        if far is None or (max(far, default=0) >= PLAINLY_WRONG and not is_last):
            return math.inf
        strict = [far[n] for n in self._problem.strict]
        usual = max((own for n, own in enumerate(far) if n not in self._problem.strict), default=0)
        is_off = max(strict, default=0) > min(max(10 * usual, 1e-6), PLAINLY_WRONG / 2)
        if is_off or any(far[n] > max(share, 0.5) * at for n, at in self._failed_at.items()):
            return math.inf
        return sum(map(math.sqrt, far)) / (len(far) or 1)

    def _is_a_repair(self, candidate: Candidate) -> bool:
        """One simple value is easy to hit by chance, so there the edit must look right too."""
        problem = self._problem
        before, after = (
            "".join(t[n] for n in candidate.version)
            for t in (problem.statements, candidate.version)
        )
        is_borrowed = candidate.edits[-1][2].kind == "expression"
        is_a_bypass = is_borrowed and self._orphans(candidate) > (candidate.count == 1)
        return (
            keeps_enough(before, after)
            and not (is_a_bypass or strands_code(before, after))
            and not (self._is_weak and self._gain(candidate) <= 0)
        )

    def _orphans(self, candidate: Candidate) -> int:
        return sum(
            orphans(self._problem.statements[n], new) for n, new in candidate.version.items()
        )

    def _gain(self, candidate: Candidate) -> float:
        edit = candidate.edits[-1][2]
        return self._gains[edit](edit)


def _first_probes(problem: Problem) -> list[int]:
    """The failing probe, and then some that the code gets wrong and some that it gets right."""
    if problem.failing is None:
        return []
    far, least = problem.distances, problem.distances[problem.failing] / 10
    others = [n for n in range(len(far)) if n != problem.failing]
    groups = ([n for n in others if (far[n] >= least) == is_wrong] for is_wrong in (True, False))
    half = FIRST_PROBES // 2
    return [problem.failing, *(n for own in groups for n in own[:: len(own) // half + 1])]


def _in_rounds(editors: Mapping[int, Editor]) -> Iterator[list[tuple[int, Edit]]]:
    waiting: list[tuple[int, Edit]] = []
    for most, source in ROUNDS:
        waiting += _edits(editors, source) if source else []
        yield [pair for pair in waiting if pair[1].cost <= most]
        waiting = [pair for pair in waiting if pair[1].cost > most]


def _likeliest_first(editors: Mapping[int, Editor]) -> Iterator[list[tuple[int, Edit]]]:
    """Few edits can be tried on a costly task, so it pays to weigh them all beforehand."""
    edits = [pair for own in _in_rounds(editors) for pair in own if pair[1].cost < 2.5]
    edits = sorted(edits, key=lambda pair: pair[1].cost)[:MOST_WEIGHED]
    edits.sort(key=lambda pair: pair[1].cost - editors[pair[0]].gain(pair[1]))
    return (edits[start : start + COSTLY_BATCH] for start in range(0, len(edits), COSTLY_BATCH))


def _edits(
    editors: Mapping[int, Editor], source: Callable[[Editor], Iterator[Edit]]
) -> list[tuple[int, Edit]]:
    return [(number, edit) for number, editor in editors.items() for edit in source(editor)]


def _batched(candidates: Iterator[Candidate], size: int) -> Iterator[list[Candidate]]:
    while batch := [*islice(candidates, size)]:
        yield batch


def _key(candidate: Candidate) -> frozenset[tuple[int, str]]:
    return frozenset(candidate.version.items())


def _tidy(candidate: Candidate) -> Candidate:
    number, _, edit = candidate.edits[-1]
    version = {**candidate.version, number: tidied(edit.text)}
    return Candidate(version, candidate.edits, candidate.distances)


def _simple(value: object) -> str:
    """Its code, if it is a value that a function might return for an empty input."""
    is_empty = type(value) in (list, tuple, str, dict) and not value
    is_small = type(value) in (int, float, bool) and value in (0, 1, -1)
    return repr(value) if is_empty or is_small else ""


def _is_rich(value: Any) -> bool:
    """Whether it has too many digits or items to be hit by chance."""
    if isinstance(value, int | float | np.integer):
        return bool(-1e30 < value < 1e30) and float(f"{value:.2g}") != value
    if isinstance(value, list | tuple | dict | set):
        return len(value) >= 3 or any(map(_is_rich, value))
    return bool(getattr(value, "size", 0) >= 3)

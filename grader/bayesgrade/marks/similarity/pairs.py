"""Finding the pairs that share more than chance explains.

`docs/explanation/similarity.md` gives the method.

Only phrases that few students have are followed up, so the time is in proportion to the class.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bayesgrade.course import Course, Exercise
from bayesgrade.marks.similarity.rings import rings_among
from bayesgrade.marks.similarity.writing import Kind, Writing, given, model_answer

REFERENCE = "reference"
MISTAKE_BONUS = 1.5
MOST_PARTNERS = 5


class Threshold(NamedTuple):
    """A pair is listed if it reaches all three figures of any one threshold."""

    length: int
    """The number of shared phrases, rare or not. Short answers often match by chance."""
    weight: float
    """The total weight of the shared phrases. Rare phrases weigh more."""
    share: float
    """That weight, divided by the weight of the whole of the shorter work."""


THRESHOLDS: dict[Kind, list[Threshold]] = {
    "code": [Threshold(50, 15, 0.7), Threshold(50, 30, 0.6), Threshold(200, 200, 0)],
    "comments": [Threshold(15, 15, 0.5), Threshold(60, 60, 0)],
    "written answer": [Threshold(12, 12, 0.2), Threshold(40, 40, 0)],
}
SHORTEST_RING = {"whole": 20, "code": 50, "comments": 60, "written answer": 25}
"""The fewest phrases that make a ring. Many students may share fewer, as by quoting a lecture."""


@dataclass(frozen=True)
class Author:
    student: str
    writing: Writing
    earlier: Sequence[Writing] = ()
    """What the same student wrote for earlier exercises."""
    group: str = ""


class Likeness(NamedTuple):
    share: float
    """The share of the shorter work that is in both."""
    keys: frozenset[int]


@dataclass(frozen=True)
class Pair:
    exercise: str
    first: Author
    second: Author
    mistakes: list[str]
    """The mistakes that both students made, and few others did."""
    alike: dict[Kind, Likeness] = field(default_factory=dict)
    is_with_the_model: bool = False

    @property
    def share(self) -> float:
        return max(likeness.share for likeness in self.alike.values())


def similar_pairs(
    course: Course,
    exercise: Exercise,
    work: Mapping[str, Mapping[str, Writing]],
    groups: Mapping[str, str],
) -> list[Pair]:
    """The most alike first. `work` is by student and then by exercise, and `groups` by student."""
    before = [e.name for e in course.exercises.values() if e.number < exercise.number]
    entries = [
        Author(s, own[exercise.name], [own[n] for n in before if n in own], groups.get(s, ""))
        for s, own in sorted(work.items())
        if exercise.name in own
    ]
    if not entries:
        return []
    model = Author(REFERENCE, model_answer(course, exercise))
    everyone, many = [*entries, model], min(max(len(entries) // 10, 4), 20)
    made = Counter(mistake for entry in entries for mistake in entry.writing.mistakes)

    def mistakes(a: int, b: int) -> list[str]:
        both = everyone[a].writing.mistakes & everyone[b].writing.mistakes
        return sorted(mistake for mistake in both if made[mistake] <= many // 2)

    pairs: dict[tuple[int, int], Pair] = {}
    own = {k: [_own(entry, k) - given(course, exercise) for entry in everyone] for k in THRESHOLDS}
    wholes = [frozenset().union(*kinds) for kinds in zip(*own.values(), strict=True)]
    of_wholes = rings_among(wholes[:-1], SHORTEST_RING["whole"])
    for kind, thresholds in THRESHOLDS.items():
        found = [*of_wholes, *rings_among(own[kind][:-1], SHORTEST_RING[kind])]
        for a, b, likeness in _alike(own[kind], many, thresholds, mistakes, found):
            first, second = everyone[a], everyone[b]
            if not (first.group and first.group == second.group):
                pair = pairs.setdefault(
                    (a, b), Pair(exercise.name, first, second, mistakes(a, b), {}, second is model)
                )
                pair.alike[kind] = likeness
    return [*_closest(sorted(pairs.values(), key=lambda pair: -pair.share))]


def _own(entry: Author, kind: Kind) -> frozenset[int]:
    # One notebook may hold several exercises, and must not count as its own earlier work.
    earlier = [w for w in entry.earlier if w.text(kind) != entry.writing.text(kind)]
    return entry.writing.keys[kind].difference(*(writing.keys[kind] for writing in earlier))


def _alike(
    phrases: list[frozenset[int]],
    many: int,
    thresholds: list[Threshold],
    mistakes: Callable[[int, int], object],
    rings: Iterable[list[int]],
) -> Iterator[tuple[int, int, Likeness]]:
    """Yields the pairs that are alike. The last set of `phrases` is the model answer's."""
    model = len(phrases) - 1
    # Copies of the model answer do not count towards making its phrases common.
    near = {
        a for a in range(model) if len(phrases[a] & phrases[model]) > 0.85 * len(phrases[model])
    }
    holders = defaultdict(list)
    for a in (a for a in range(len(phrases)) if a not in near):
        for key in phrases[a]:
            holders[key].append(a)
    weights = {key: _weight(len(own), many) for key, own in holders.items()}
    totals = [sum(weights.get(key, 1) for key in own) for own in phrases]

    def judged(
        a: int, b: int, weights: Mapping[int, float], total: float
    ) -> Iterator[tuple[int, int, Likeness]]:
        common = phrases[a] & phrases[b]
        weight = sum(weights[key] for key in common)
        found = Threshold(len(common), weight, weight / (total or 1))
        bonus = MISTAKE_BONUS if mistakes(a, b) else 1
        if any(
            all(n * bonus >= need for n, need in zip(found, threshold, strict=True))
            for threshold in thresholds
        ):
            yield a, b, Likeness(found.share, frozenset(key for key in common if weights[key]))

    least = min(threshold.weight for threshold in thresholds) / MISTAKE_BONUS
    for a in range(model):
        counts = Counter(b for key in phrases[a] if weights.get(key) for b in holders[key] if b > a)
        for b in [model] if a in near else [b for b in counts if counts[b] >= least]:
            yield from judged(a, b, weights, min(totals[a], totals[b]))

    # Copies of a classmate's work must not make its phrases common either. So two members of a ring
    # are judged as if the other members were not in the class.
    for ring in dict.fromkeys(tuple(a for a in ring if a not in near) for ring in rings):
        inside = Counter(key for a in ring for key in phrases[a])
        apart = {key: _weight(len(holders[key]) - n + 2, many) for key, n in inside.items()}
        total = {a: sum(apart[key] for key in phrases[a]) for a in ring}
        for place, a in enumerate(ring[:MOST_PARTNERS]):
            for b in ring[place + 1 :]:
                yield from judged(min(a, b), max(a, b), apart, min(total[a], total[b]))


def _weight(holders: int, many: int) -> float:
    """A phrase weighs less the more students have it."""
    return 0 if holders > many else float(max(holders - 1, 1) ** -0.5)


def _closest(pairs: Iterable[Pair]) -> Iterator[Pair]:
    listed: Counter[str] = Counter()
    for pair in pairs:
        names = pair.first.student, pair.second.student
        if pair.is_with_the_model or min(listed[name] for name in names) < MOST_PARTNERS:
            listed.update(names)
            yield pair

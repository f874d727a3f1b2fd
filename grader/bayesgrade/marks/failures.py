"""Grouping failures that have no name, so that staff can see each once and mark it once."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from bayesgrade.core.findings import Behaviour, Finding
from bayesgrade.core.report import TaskResult
from bayesgrade.course.course import digest_of
from bayesgrade.marks.work import Decision, Upload

SAME_ERROR = 0.15
"""Two answers are wrong in the same way if they differ by this share of their error, or less."""
NEGLIGIBLE = 0.1
"""Beside its usual error, a smaller one than this is put down to a student's numerical method."""
MOST_STRAYS = 0.2
"""Students with one mistake may differ on this share of the inputs, which are the extreme ones."""


@dataclass(frozen=True)
class Signature:
    """How one task fails."""

    exercise: str
    task: str
    inputs: str
    behaviour: Behaviour
    change: str
    """Its repair in a few words, if it has a simple one."""

    @classmethod
    def of(cls, exercise: str, finding: Finding) -> Self:
        change = finding.repair.change if finding.repair else ""
        return cls(exercise, finding.task, finding.inputs, finding.behaviour, change)

    @property
    def name(self) -> str:
        return f"{self.task}-{digest_of([repr(self)])[:5]}"

    def is_like(self, other: "Signature") -> bool:
        """The two give the same wrong answers, or need the same repair for the same inputs."""
        if (self.exercise, self.task, self.inputs) != (other.exercise, other.task, other.inputs):
            return False
        pairs = [*zip(self.behaviour, other.behaviour, strict=False)]
        sizes = sorted(max(map(_size, pair)) for pair in pairs if any(map(_size, pair)))
        least = NEGLIGIBLE * sizes[len(sizes) * 3 // 4] if sizes else 0
        pairs = [pair for pair in pairs if any(_is_wrong(own, least) for own in pair)]
        if self.change and self.change == other.change:
            strays = sum(not all(_is_wrong(own, least / 10) for own in pair) for pair in pairs)
            return strays <= MOST_STRAYS * len(pairs)
        differing = [pair for pair in pairs if not _is_the_same(*pair)]
        has_numbers = any(_size(own) for pair in pairs for own in pair)
        return bool(pairs) and len(differing) <= MOST_STRAYS * len(pairs) * has_numbers


@dataclass(frozen=True)
class TaskFailure:
    """One student's failing task, in the work that counts."""

    student: str
    exercise: str
    upload: Upload
    result: TaskResult
    finding: Finding

    @property
    def signature(self) -> Signature:
        return Signature.of(self.exercise, self.finding)

    @property
    def has_no_name(self) -> bool:
        """A pasted function has no points, and so is never marked."""
        scores = self.upload.scores
        return not self.result.mistake and bool(scores and self.result.name in scores.tasks)

    @property
    def basis(self) -> str:
        """It stays the same while the task's code and verdict do."""
        return Decision("task", self.result.name).about(self.upload).basis

    def marked(self, points: float, out_of: float, comment: str) -> Decision:
        decision = Decision("task", self.result.name, points=points, out_of=out_of, text=comment)
        return decision.about(self.upload)


@dataclass
class FailureGroup:
    signature: Signature
    """That of the first failure that was put in it."""
    members: list[TaskFailure] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def exercise(self) -> str:
        return self.signature.exercise

    @property
    def task(self) -> str:
        return self.signature.task

    @property
    def example(self) -> TaskFailure:
        """The member with the smallest repair."""
        return min(self.members, key=lambda m: m.finding.repair.edits if m.finding.repair else 999)

    def in_common(self) -> Iterator[str]:
        count = len(self.members)

        def commonest(texts: Iterable[str]) -> tuple[str, str]:
            text, times = next(iter(Counter(filter(None, texts)).most_common(1)), ("", 0))
            share = "each" if times == count else f"{times} of them"
            return text if 2 * times >= count else "", share

        own = self.signature.behaviour
        raised = {
            answer.partition(" ")[0] for answer in own if isinstance(answer, str) and " " in answer
        }
        if count > 1 and any(own):
            what = f"raise {' or '.join(sorted(raised))}" if raised else "go wrong in the same way"
            yield f"They {what} when they are all given the same inputs."
        pattern, share = commonest(member.result.diagnosis for member in self.members)
        yield from [f"Told to {share}: {pattern}"] if pattern and count > 1 else []
        change, share = commonest(member.signature.change for member in self.members)
        yield from [f"In the repair for {share}, {change}."] if change and count > 1 else []


def failure_groups(
    failures: Iterable[TaskFailure], known: Sequence[Signature] = ()
) -> list[FailureGroup]:
    """Groups that are `known` already keep their names. A group may have only one member."""
    groups: dict[tuple[str, str], list[FailureGroup]] = defaultdict(list)
    for signature in known:
        groups[signature.exercise, signature.task].append(FailureGroup(signature))
    for failure in (failure for failure in failures if failure.has_no_name):
        own, rivals = failure.signature, groups[failure.exercise, failure.result.name]
        group = next((g for g in rivals if g.signature.is_like(own)), None)
        if not group and (any(own.behaviour) or own.change):
            rivals.append(group := FailureGroup(own))
        if group:
            group.members.append(failure)
    found = (group for own in groups.values() for group in own if group.members)
    return sorted(found, key=lambda group: -len(group.members))


def _size(answer: list[float] | str) -> float:
    return 0 if isinstance(answer, str) else math.hypot(*answer)


def _is_wrong(answer: list[float] | str, least: float) -> bool:
    return isinstance(answer, str) or _size(answer) > least


def _is_the_same(first: list[float] | str, second: list[float] | str) -> bool:
    if isinstance(first, str) or isinstance(second, str) or len(first) != len(second):
        return first == second
    return math.dist(first, second) <= SAME_ERROR * max(_size(first), _size(second))

"""What each part of one exercise is worth, under a policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from bayesgrade.core.findings import without_lines
from bayesgrade.core.report import Detail, Points, Report, TaskResult, round_points
from bayesgrade.course import Exercise
from bayesgrade.course.rubric import Item
from bayesgrade.marks.breakdown import Breakdown
from bayesgrade.marks.policy import Policy
from bayesgrade.marks.work import Scores

A_SLIP = Detail("", "One small edit would put it right, so it earns some of its points.")


@dataclass(frozen=True)
class QuestionScheme:
    number: int
    """From 0."""
    title: str
    text: str
    model: str
    points: float
    items: Mapping[str, Item]
    """With the points that they carry."""
    name: str
    """Of its column in a table."""
    digest: str = ""
    """Of its text, by which a mark follows it. It is empty if another question has that text."""

    @property
    def label(self) -> str:
        return (
            "the written answer" if self.name == "written" else f"written answer {self.number + 1}"
        )


@dataclass(frozen=True)
class Scheme:
    policy: Policy
    exercise: Breakdown

    @classmethod
    def of(cls, policy: Policy, exercise: Exercise) -> Self:
        has_credit = bool(policy.credit.named or policy.credit.slip)
        return cls(policy, Breakdown.of(policy.course, exercise, with_credit=has_credit))

    @cached_property
    def tasks(self) -> dict[str, Points]:
        changed = self.policy.rules(self.exercise.name).points
        return {n: round_points(changed.get(n, usual)) for n, usual in self.exercise.points.items()}

    @cached_property
    def questions(self) -> list[QuestionScheme]:
        """They share the policy's points in proportion to their rubrics'."""
        rules, asked = self.policy.rules(self.exercise.name), self.exercise.questions
        if not asked:  # the points may be for something that is handed in another way
            question = QuestionScheme(0, "Written work", "", "", rules.written, {}, "written")
            return [question] if rules.written else []
        weights = [given.rubric.weight() for given in asked]
        weights, questions = weights if any(weights) else [1] * len(asked), []
        for number, given in enumerate(asked):
            rubric, name = given.rubric, f"written_{number + 1}" if asked[1:] else "written"
            points = rules.written / sum(weights) * weights[number]
            scale = points / (sum(item.points for item in rubric.items.values()) or 1)
            usual = {key: scale * item.points for key, item in rubric.items.items()}
            changed = {key: points for key, points in rules.rubric.items() if key in usual}
            worth = _adding_up(usual, changed) if self.exercise.rubrics_add_up else usual | changed
            items = {k: i.model_copy(update={"points": worth[k]}) for k, i in rubric.items.items()}
            digest = given.digest if [q.digest for q in asked].count(given.digest) == 1 else ""
            questions.append(
                QuestionScheme(
                    number, given.title, given.text, rubric.model, points, items, name, digest
                )
            )
        return questions

    @cached_property
    def max_score(self) -> Points:
        return round_points(sum(self.tasks.values()))

    @cached_property
    def most(self) -> Points:
        """The tasks' points and the written answers'."""
        return round_points(self.max_score + self.policy.rules(self.exercise.name).written)

    def fits(self, scores: Scores) -> bool:
        return self.exercise.fits(scores)

    def earned(self, scores: Scores) -> dict[str, Points]:
        return {
            name: round_points(points * self.share(name, scores))
            for name, points in self.tasks.items()
            if name in scores.tasks
        }

    def share(self, name: str, scores: Scores) -> float:
        """Of a task's points: what its tests earn, or its credit if that is more."""
        verdict, credit = scores.tasks[name], self.policy.credit
        if verdict.is_right:
            return 1
        for_mistake = self._for_a_mistake(name, verdict.mistake)
        for_slip = credit.slip * (name in scores.slips)
        return max(scores.shares.get(name, 0), for_slip if for_mistake is None else for_mistake)

    def awaiting_search(self, scores: Scores) -> list[str]:
        """The tasks whose points depend on a search for slips that has not ended."""
        names = scores.unsearched if self.policy.credit.slip else []
        return [n for n in names if self._for_a_mistake(n, scores.tasks[n].mistake) is None]

    def _for_a_mistake(self, task: str, mistake: str | None) -> float | None:
        """None if the policy and the mistake's author have said nothing of its credit."""
        credit = self.policy.credit
        if not mistake or mistake in credit.mistakes or not (credit.named or credit.slip):
            return credit.mistakes.get(mistake or "")
        return (credit.named or None) if mistake in self.exercise.credited[task] else 0

    @property
    def shows_lines(self) -> bool:
        return self.policy.rules(self.exercise.name).lines

    def for_the_student(self, report: Report) -> Report:
        """The report with these points, if it is on these tasks, and with lines if they are on."""
        report = self.weighted(report) if self.fits(Scores.of(report)) else report
        return report if self.shows_lines else without_lines(report)

    def after_lateness(self, points: float, days: float) -> Points:
        late = self.policy.late
        kept = 0 if self.is_too_late(days) else points - self.most * late.per_day * days
        return round_points(max(kept, 0))

    def is_too_late(self, days: float) -> bool:
        return (limit := self.policy.late.zero_after_days) is not None and days > limit

    def weighted(self, report: Report) -> Report:
        """The report with these points, whichever it had before."""
        earned, worth = self.earned(Scores.of(report)), [q.points for q in self.questions]
        tasks = [self._worth(task, earned[task.name]) for task in report.tasks]
        answers = [
            replace(answer, points=round_points(points))
            for answer, points in zip(
                report.answers, worth + [0] * len(report.answers), strict=False
            )
        ]
        score = None if report.score is None else round_points(sum(earned.values()))
        report = replace(report, title=self.exercise.title, mark=None)
        return replace(report, tasks=tasks, answers=answers, score=score, max_score=self.max_score)

    def _worth(self, task: TaskResult, points: Points) -> TaskResult:
        is_credited = task.is_slip and self._for_a_mistake(task.name, task.mistake) is None
        is_credited = is_credited and self.policy.credit.slip > task.share
        details = [*(d for d in task.details if d != A_SLIP), *([A_SLIP] if is_credited else [])]
        return replace(task, score=points, max_score=self.tasks[task.name], details=details)


def _adding_up(usual: dict[str, float], changed: dict[str, float]) -> dict[str, float]:
    """The points of a rubric's items, which always add up to what their question is worth.

    The items that were not changed share what is left. If nothing is left for them, or all were
    changed, every item is scaled instead.
    """
    total, others = sum(usual.values()), {n: p for n, p in usual.items() if n not in changed}
    if not changed or not any((usual | changed).values()):
        return usual
    left = total - sum(changed.values())
    kept, scaled, room = (
        (changed, others, left) if others and left > 0 else ({}, usual | changed, total)
    )
    return kept | {name: room * points / sum(scaled.values()) for name, points in scaled.items()}


def schemes(policy: Policy) -> dict[str, Scheme]:
    return {name: Scheme.of(policy, exercise) for name, exercise in policy.course.exercises.items()}


def weighted(known: Mapping[str, Scheme], reports: Sequence[Report]) -> list[Report]:
    return [known[r.exercise].weighted(r) if r.exercise in known else r for r in reports]

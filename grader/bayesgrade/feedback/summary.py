"""What a class's reports add up to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from bayesgrade.core.report import Report, TaskResult
from bayesgrade.course import Course, Exercise
from bayesgrade.marks.failures import FailureGroup

Handed = tuple[str, Report]
"""A student's name, and one of their reports."""


@dataclass
class TaskSummary:
    name: str
    points: float
    statuses: Counter[str] = field(default_factory=Counter)
    unnamed: list[Handed] = field(default_factory=list)
    """Those who failed with no known mistake, and in a way of their own."""

    @property
    def share_right(self) -> float:
        return (self.statuses["passed"] + self.statuses["follow_through"]) / self.statuses.total()


@dataclass
class ExerciseSummary:
    name: str
    title: str
    points: float
    scores: list[float] = field(default_factory=list)
    tasks: dict[str, TaskSummary] = field(default_factory=dict)

    @property
    def mean(self) -> float:
        return fmean(self.scores)


@dataclass
class MistakeSummary:
    """One misconception, in whichever tasks it was made."""

    name: str
    explanation: str
    tasks: list[str] = field(default_factory=list)
    students: dict[str, Handed] = field(default_factory=dict)


@dataclass(frozen=True)
class Summary:
    reports: dict[str, dict[str, Report]]
    """By student, then by exercise."""
    exercises: list[ExerciseSummary]
    mistakes: list[MistakeSummary]
    """The most common first."""
    flagged: list[Handed]
    unmarked: Counter[str]
    """How many written answers wait for a mark, by the title of their exercise."""
    queries: int
    """How many have no reply."""
    groups: Sequence[FailureGroup] = ()
    """The failures with no name that several students share, the largest first."""

    def handed_in(self, group: FailureGroup) -> list[Handed]:
        return [(m.student, self.reports[m.student][group.exercise]) for m in group.members]

    def tasks(self) -> list[TaskSummary]:
        return [task for exercise in self.exercises for task in exercise.tasks.values()]


def summarise(
    course: Course,
    reports: Mapping[str, list[Report]],
    unmarked: Iterable[str] = (),
    queries: int = 0,
    groups: Iterable[FailureGroup] = (),
) -> Summary:
    """`unmarked` has an exercise's name once for each of its answers that waits for a mark."""
    handed = [(student, report) for student in sorted(reports) for report in reports[student]]
    graded = defaultdict(list)
    for student, report in handed:
        if report.status == "graded":
            graded[report.exercise].append((student, report))

    mistakes: dict[str, MistakeSummary] = {}
    for student, report in handed:
        for task in [*report.pasted, *report.tasks]:
            _count_mistake(course, mistakes, task, (student, report))
    shared = sorted((g for g in groups if g.members[1:]), key=lambda group: -len(group.members))
    grouped = {(m.student, g.exercise, g.task) for g in shared for m in g.members}
    return Summary(
        {student: {r.exercise: r for r in reports[student]} for student in sorted(reports)},
        [
            _exercise(e, graded[name], grouped)
            for name, e in course.exercises.items()
            if name in graded
        ],
        sorted(mistakes.values(), key=lambda mistake: -len(mistake.students)),
        [(student, report) for student, report in handed if report.review],
        Counter(course.exercises[name].title for name in unmarked),
        queries,
        shared,
    )


def _exercise(
    exercise: Exercise, handed: list[Handed], grouped: Collection[tuple[str, str, str]]
) -> ExerciseSummary:
    summary = ExerciseSummary(exercise.name, exercise.title, handed[0][1].max_score or 0)
    for student, report in handed:
        summary.scores.append(sum(task.score or 0 for task in report.tasks))
        for task in report.tasks:
            row = summary.tasks.setdefault(task.name, TaskSummary(task.name, task.max_score))
            row.statuses[task.status] += 1
            is_shared = (student, exercise.name, task.name) in grouped
            if task.status == "failed" and not (task.mistake or is_shared):
                row.unnamed.append((student, report))
    return summary


def _count_mistake(
    course: Course, mistakes: dict[str, MistakeSummary], task: TaskResult, handed: Handed
) -> None:
    if task.mistake:
        row = mistakes.setdefault(task.mistake, MistakeSummary(task.mistake, ""))
        row.explanation = row.explanation or task.diagnosis or _explanation(course, task)
        row.students.setdefault(handed[0], handed)
        if task.name not in row.tasks:
            row.tasks.append(task.name)


def _explanation(course: Course, result: TaskResult) -> str:
    """For a result that has only the mistake's name, as the service's and 0.1.0's do."""
    tasks = (t for e in course.exercises.values() for t in e.tasks if t.name == result.name)
    return next(
        (m.explanation for t in tasks for m in t.mistakes() if m.name == result.mistake), ""
    )

"""What a class's reports add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean

from bayesgrade.core.report import Report, TaskResult
from bayesgrade.course import Course, Exercise

Handed = tuple[str, Report]
"""A student's name, and one of their reports."""


@dataclass
class TaskSummary:
    name: str
    points: float
    statuses: Counter[str] = field(default_factory=Counter)
    unnamed: list[Handed] = field(default_factory=list)
    """Those who failed with no known mistake."""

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

    def tasks(self) -> list[TaskSummary]:
        return [task for exercise in self.exercises for task in exercise.tasks.values()]


def summarise(
    course: Course,
    reports: Mapping[str, list[Report]],
    unmarked: Iterable[str] = (),
    queries: int = 0,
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
    return Summary(
        {student: {r.exercise: r for r in reports[student]} for student in sorted(reports)},
        [_exercise(e, graded[name]) for name, e in course.exercises.items() if name in graded],
        sorted(mistakes.values(), key=lambda mistake: -len(mistake.students)),
        [(student, report) for student, report in handed if report.review],
        Counter(course.exercises[name].title for name in unmarked),
        queries,
    )


def _exercise(exercise: Exercise, handed: list[Handed]) -> ExerciseSummary:
    summary = ExerciseSummary(exercise.name, exercise.title, handed[0][1].max_score or 0)
    for student, report in handed:
        summary.scores.append(sum(task.score or 0 for task in report.tasks))
        for task in report.tasks:
            row = summary.tasks.setdefault(task.name, TaskSummary(task.name, task.max_score))
            row.statuses[task.status] += 1
            if task.status == "failed" and not task.mistake:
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

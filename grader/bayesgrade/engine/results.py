"""Marking reported values. `docs/results.md` states the rules.

A student's data are the same on every attempt, so no feedback may give an exact answer away.
"""

import copy
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from bayesgrade.authoring.mistakes import Mistake
from bayesgrade.authoring.result_task import DATA, ResultTask, needs, worked_out
from bayesgrade.core.errors import Failure
from bayesgrade.core.report import Detail, Report, TaskResult, TaskStatus, printable, round_points
from bayesgrade.core.values import Plain, show
from bayesgrade.course.exercise import Exercise
from bayesgrade.engine.diagnosis import ODD_ANSWER
from bayesgrade.engine.self_check import NOTE
from bayesgrade.formats import ids
from bayesgrade.submission.work import names

Value: TypeAlias = "Plain | Failure"
CHOSEN = "This is your own choice, and nothing here tests whether it is a wise one."
UNTESTED = "Only final grading tests whether it is the right value."
OTHER_ID = (
    "Your file has the id {typed}, and your account's is {own}. Your results are marked against "
    "your account's data, so use that id, and work them out again."
)
RETIRED = "These results fit the data of an earlier handout, and were marked against those."


@dataclass(frozen=True)
class Reported:
    """What one run of a student's work gives."""

    values: Mapping[str, Value]
    student_id: str = ""
    computed: Collection[str] = ()
    """The values that are not typed in."""
    has_working: bool = False
    """Whether the file has functions of the student's own, in which one bug could spoil many."""
    id_in_file: str = ""
    """It can differ from `student_id` if the work was handed in by an account."""
    earlier: Callable[[ResultTask], Iterable[Value]] = lambda task: ()
    """Gives the values that a result had before later statements changed it."""
    runs_on: Callable[[Any], Iterable["Reported"]] = lambda data: ()
    """Runs the work again, with other data as the student's own."""


def grade(exercise: Exercise, runs: Iterable[Reported], *, self_check: bool = False) -> Report:
    """The best of the `runs` counts, unless the work was done with the data of an older handout."""
    report, run = _best(exercise, runs, self_check)
    has_failed = any(task.status == "failed" for task in report.tasks)
    if self_check or not (has_failed and (retired := _with_retired_data(exercise))):
        return report
    # Values that are all typed in do not depend on the data that `my_data` gives.
    again = run.runs_on(retired.data_for(run.student_id)) if run.computed else ()
    other, _ = _best(retired, again or [run], self_check)
    if (other.score or 0) <= (report.score or 0):
        return report
    if 2 * (other.score or 0) > sum(task.points for task in exercise.results):
        return replace(other, notes=[RETIRED, *other.notes])
    # So few results could fit those data by luck, or by a shortcut that the old handout allowed.
    doubt = f"with the data of an earlier handout, its results would earn {other.score:g}"
    return replace(report, review=[*report.review, doubt])


def _with_retired_data(exercise: Exercise) -> Exercise | None:
    """The exercise as it was, if the reference keeps an `own_data` that has been replaced."""
    make = getattr(exercise.results[0].secrets(""), "retired_data", None)
    return replace(exercise, own_data=make) if make and exercise.own_data else None


def _best(
    exercise: Exercise, runs: Iterable[Reported], self_check: bool
) -> tuple[Report, Reported]:
    """The next run is made only if it could help."""
    tried = []
    for run in runs:
        tried.append((report := _as_checked(exercise, run, self_check), run))
        unexplained = (t for t in report.tasks if t.status == "failed" and not t.mistake)
        if not any(task.name in run.computed for task in unexplained):
            break
    return min(tried, key=lambda pair: sum(task.needs_work for task in pair[0].tasks))


def _as_checked(exercise: Exercise, run: Reported, self_check: bool) -> Report:
    """A result that a later statement has changed counts as it stood, if that does better."""
    best = at_the_end = _report(exercise, run, self_check)
    values, changed = dict(run.values), []
    for task in exercise.results:
        for value in run.earlier(task) if any(_faults(best)) else ():
            trial = replace(run, values=values | {task.name: value})
            report = _report(exercise, trial, self_check)
            # A choice earns nothing itself, so its earlier value may help only a later result.
            is_as_good = task.is_choice and _faults(report) == _faults(best)
            if not isinstance(value, Failure) and (_faults(report) < _faults(best) or is_as_good):
                best, values[task.name] = report, value
                changed += [] if task in changed else [task]
    if _faults(best) == _faults(at_the_end):
        return at_the_end
    notes = [f"`{t.name}` is changed later in the file. Its earlier value counts." for t in changed]
    two_answers = [
        f"{task.name}: the file gives two of the possible answers, and the earlier one is right"
        for task in changed
        if task.words and not self_check and isinstance(_read(task, run.values[task.name]), str)
    ]
    return replace(best, notes=best.notes + notes, review=best.review + two_answers)


def _faults(report: Report) -> tuple[int, int]:
    """How many results fail, and how many of those have no known mistake to explain it."""
    failed = [task for task in report.tasks if task.needs_work]
    return len(failed), sum(not task.mistake for task in failed)


def _report(exercise: Exercise, run: Reported, self_check: bool) -> Report:
    values = {task.name: _read(task, run.values[task.name]) for task in exercise.results}
    is_started = not all(map(_is_unattempted, values.values()))
    report = Report(exercise=exercise.name, status="graded", seed=0)
    if exercise.own_data and is_started and not run.student_id:
        return replace(report, status="unreadable", notes=[ids.MISSING], review=[ids.MISSING])

    marker = _Marker(exercise, values, run)
    tasks = [marker.checked(t) if self_check else marker.marked(t) for t in exercise.results]
    report = replace(report, tasks=tasks, student_id=run.student_id or None)
    if self_check:
        return replace(report, status="self_check", notes=[*_other_id(run), NOTE])
    whose = f"These results were marked against the data for the id {run.student_id}."
    return replace(
        report,
        score=round_points(sum(task.score or 0 for task in tasks)),
        notes=[*_other_id(run), whose] if exercise.own_data and is_started else [],
        review=[printable(reason, 300) for reason in _doubts(tasks, run)],
    )


class _Marker:
    """Takes one student's results in order, since later ones build on earlier ones."""

    def __init__(self, exercise: Exercise, values: Mapping[str, Any], run: Reported) -> None:
        self._exercise, self._values, self._run = exercise, values, run
        self._exact: dict[str, Any] = {}
        self._wrong: set[str] = set()
        self._paid: dict[str, str] = {}
        """By mistake, the task that it has cost."""

    def checked(self, task: ResultTask) -> TaskResult:
        if isinstance(value := self._values[task.name], Failure):
            return replace(_failed(task, value), score=None)
        details = [Detail("Untested", CHOSEN if task.is_choice else UNTESTED)]
        return TaskResult(task.name, "passed", None, task.points, details=details)

    def marked(self, task: ResultTask) -> TaskResult:
        value = self._values[task.name]
        if isinstance(value, Failure):
            result = _failed(task, value)
        else:
            result = _passed(task) if task.is_choice else self._compared(task, value)
        if result.status != "passed":
            self._wrong.add(task.name)
        return result

    def _compared(self, task: ResultTask, value: Any) -> TaskResult:
        earlier = {t.name for t in self._exercise.results if not t.is_choice}
        earlier &= {*needs(task.reference())}
        if lacking := {name for name in earlier if _is_unattempted(self._values[name])}:
            message = f"It must follow from {names(lacking)}, so report that too."
            return _failed(task, Failure(message))
        if task.is_close(value, self._exact_value(task.name)):
            return _passed(task)
        own = {n: v for n, v in self._values.items() if not isinstance(v, Failure)}
        if earlier and self._matches(task, task.reference(), own):
            if not (wrong := earlier & self._wrong):
                return _passed(task)
            remark = f"It follows from your {names(wrong)}, and has its points. It may change once "
            return _passed(task, f"{remark}that is right.")

        found = [
            m for m in task.mistakes() if any(self._matches(task, form, own) for form in m.forms)
        ]
        for mistake in (m for m in found if m.name in self._paid):
            first = self._paid[mistake.name]
            return _passed(task, f"It has the same mistake as `{first}`, which costs only once.")
        if len(found) > 1:  # one that would have spoilt an earlier, right result is not the cause
            before = self._exercise.results[: self._exercise.results.index(task)]
            right = [t for t in before if t.name in own.keys() - self._wrong]
            ruled_out = {mistake.name for t in right for mistake in t.mistakes()}
            found = [mistake for mistake in found if mistake.name not in ruled_out]
        return self._mismatch(task, value, found[0] if len(found) == 1 else None)

    def _mismatch(self, task: ResultTask, value: Any, mistake: Mistake | None) -> TaskResult:
        whose = " for your data" if self._exercise.own_data else ""
        details = [Detail("", f"You report {show(value)}, which is not the answer{whose}.")]
        if mistake:
            self._paid[mistake.name] = task.name
            details.insert(0, Detail("Mistake", mistake.explanation))
        # Numbers from another id's data are wrong however good the method, so that comes first.
        other_id = [Detail("", words) for words in _other_id(self._run)]
        if task.hint and not mistake and (not other_id or task.name in self._run.computed):
            details.append(Detail("Hint", task.hint))
        name = mistake.name if mistake else None
        return TaskResult(task.name, "failed", 0, task.points, name, details=other_id + details)

    def _matches(self, task: ResultTask, answer: Any, own: Mapping[str, Any]) -> bool:
        known = {
            name: own[name] if name in own else self._exact_value(name) for name in needs(answer)
        }
        with suppress(*ODD_ANSWER):
            return task.is_close(self._values[task.name], worked_out(answer, known))
        return False

    def _exact_value(self, name: str) -> Any:
        if name not in self._exact:
            self._exact[name] = self._find(name)
        return copy.deepcopy(self._exact[name])

    def _find(self, name: str) -> Any:
        if name == DATA:
            return self._exercise.data_for(self._run.student_id)
        (task,) = (task for task in self._exercise.results if task.name == name)
        if task.is_choice and not isinstance(self._values[name], Failure):
            return self._values[name]
        model = task.reference()
        return worked_out(model, {other: self._exact_value(other) for other in needs(model)})


def _other_id(run: Reported) -> list[str]:
    is_other = run.id_in_file not in ("", run.student_id)
    return [OTHER_ID.format(typed=run.id_in_file, own=run.student_id)] if is_other else []


def _read(task: ResultTask, value: Value) -> Any:
    try:
        return value if isinstance(value, Failure) else task.read(value)
    except Failure as failure:
        return failure


def _is_unattempted(value: object) -> bool:
    return isinstance(value, Failure) and value.status == "not_attempted"


def _passed(task: ResultTask, excuse: str = "") -> TaskResult:
    status: TaskStatus = "follow_through" if excuse else "passed"
    details = [Detail("", excuse)] if excuse else []
    return TaskResult(task.name, status, task.points, task.points, details=details)


def _failed(task: ResultTask, failure: Failure) -> TaskResult:
    details = [Detail(detail.label, printable(detail.text)) for detail in failure.details()]
    return TaskResult(task.name, failure.status, 0, task.points, details=details)


def _doubts(tasks: list[TaskResult], run: Reported) -> Iterable[str]:
    unexplained = [task.name for task in tasks if task.status == "failed" and not task.mistake]
    for name, value in run.values.items():
        if isinstance(value, Failure) and not _is_unattempted(value):
            # It may well have had a value in the student's own session.
            yield f"{name}: {value.review or 'the code that works it out fails here'}"
        elif name in unexplained and unexplained[1:] and run.has_working:
            yield f"{name}: one bug, which should cost once, may spoil other results too"

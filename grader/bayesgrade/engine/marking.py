"""Running an exercise's checks on a student's functions, wherever those functions live."""

from collections.abc import Iterator
from contextlib import suppress

from bayesgrade.authoring.check import Function
from bayesgrade.authoring.result import Mismatch
from bayesgrade.authoring.task import Task
from bayesgrade.core import limits
from bayesgrade.core.errors import Failure, Raised
from bayesgrade.core.report import Detail, Report, TaskResult, printable, round_points
from bayesgrade.course.exercise import Exercise
from bayesgrade.engine.diagnosis import Diagnosis, diagnose
from bayesgrade.engine.follow_through import first_causes
from bayesgrade.engine.settling import settle
from bayesgrade.submission.work import Failed, Outcome, Work, names

NO_DIAGNOSIS = Diagnosis()


def grade(exercise: Exercise, work: Work, seed: int, *, explain: bool = True) -> Report:
    """Without `explain`, failures are not diagnosed or drawn. The marks are the same."""
    outcomes = settle(exercise, work, seed)

    # Every mark is settled by now, so nothing that happens in a diagnosis can change one.
    def result(task: Task, points: float) -> TaskResult:
        outcome = outcomes[task]
        if isinstance(outcome, Function):
            return _passed(outcome, outcomes)
        diagnosis = _diagnose(work, seed, task, outcome) if explain else NO_DIAGNOSIS
        return failed_result(task, points, outcome, diagnosis)

    failures = {t: o.failure for t, o in outcomes.items() if isinstance(o, Failed)}
    faulty = [t for t in exercise.pasted if t in failures and failures[t].status != "not_attempted"]
    results = [result(task, task.points) for task in exercise.tasks]
    return Report(
        exercise=exercise.name,
        status="graded",
        score=round_points(sum(result.score or 0 for result in results)),
        max_score=exercise.points(),
        seed=seed,
        notes=[f"Your pasted `{t.name}` is not right, but costs no points here." for t in faulty],
        review=[
            printable(f"{t.name}: {failure.review}", 300)
            for t, failure in failures.items()
            if t in exercise.tasks and failure.review
        ],
        tasks=results,
        pasted=[result(task, 0) for task in faulty],
    )


def _diagnose(work: Work, seed: int, task: Task, failed: Failed) -> Diagnosis:
    diagnosis = NO_DIAGNOSIS
    has_answered = isinstance(failed.failure, Mismatch | Raised) and failed.check
    if has_answered and failed.failure.status == "failed" and not failed.may_be_innocent:
        with suppress(Failure), work.open(task, failed.setup) as functions:
            diagnosis = diagnose(Function(task, functions), failed, seed)
    return diagnosis


def failed_result(
    task: Task, points: float, failed: Failed, diagnosis: Diagnosis = NO_DIAGNOSIS
) -> TaskResult:
    shown = diagnosis.shown or failed
    is_wrong_value = isinstance(shown.failure, Mismatch) and shown.failure.result.value is not None
    needs_hint = is_wrong_value and not diagnosis.explanation and not failed.may_be_innocent
    quoted = [*shown.failure.details(), *(Detail("", r) for r in failed.failure.remarks)]
    details = [
        Detail("Mistake" if diagnosis.mistake else "Pattern", diagnosis.explanation),
        Detail("Check", shown.check.statement if shown.check else ""),
        Detail("Inputs", shown.case.remark if shown.case else ""),
        *_cut_to_length(quoted),
        Detail("Hint", task.hint if needs_hint else ""),
        *_printed("in that call", shown.failure.printed),
    ]
    return TaskResult(
        task.name,
        failed.failure.status,
        0,
        points,
        diagnosis.mistake,
        plots=diagnosis.plots,
        details=[detail for detail in details if detail.text],
    )


def remarks(f: Function) -> list[Detail]:
    """What there is to say of a function that passed."""
    first = next((result for result in f.results if result.printed), None)
    printed = _printed(f"in `{first.call}`", first.printed) if first else []
    return [*(Detail("", note) for note in f.notes), *printed]


def _cut_to_length(details: list[Detail]) -> Iterator[Detail]:
    room = limits.FEEDBACK
    for detail in details:
        if room > 0:
            yield Detail(detail.label, printable(detail.text, room))
        room -= len(detail.text) + 1


def _printed(where: str, text: str) -> list[Detail]:
    lines = "\n".join(line for line in printable(text).split("\n") if line.strip())
    return [Detail("Printed", where), Detail("Output", lines)] if lines else []


def _passed(f: Function, outcomes: dict[Task, Outcome]) -> TaskResult:
    name, points = f.task.name, f.task.points
    if not f.inherited:
        return TaskResult(name, "passed", points, points, details=remarks(f))
    remark = (
        "This function is right, and has its points. It will give right answers once you fix "
        f"{names(first_causes(f, outcomes))}."
    )
    details = [Detail("", remark), *remarks(f)]
    return TaskResult(name, "follow_through", points, points, details=details)

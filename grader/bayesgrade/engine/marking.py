"""Grading one exercise: from a student's work to a report, or to a self-check with no score."""

from collections.abc import Iterator
from dataclasses import replace

from bayesgrade.authoring.check import Check
from bayesgrade.authoring.result import Mismatch
from bayesgrade.authoring.result_task import ResultTask
from bayesgrade.authoring.task import Task
from bayesgrade.core import limits
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Detail, Report, TaskResult, TaskStatus, printable, round_points
from bayesgrade.core.showing import quoted
from bayesgrade.course.exercise import Exercise
from bayesgrade.engine import own_data
from bayesgrade.engine.blame import first_causes
from bayesgrade.engine.checker import Checker, Failed, Outcome, Passed
from bayesgrade.engine.diagnosis import Diagnosis, diagnose
from bayesgrade.engine.settling import Parts, parts_of, settle
from bayesgrade.submission.work import Setup, Work

SELF_CHECK = (
    "This is a self-check, so there is no score. Final grading runs these checks too, and then "
    "compares your answers with a reference solution's."
)
CHOSEN = "This is your own choice, and nothing here tests whether it is a wise one."
IGNORES_ARGUMENTS = "It makes no use of its arguments, so no test earns points by itself."
MOST_PRINTED, MOST_PARTS_SHOWN = 1000, 5


def grade(
    exercise: Exercise,
    work: Work,
    seed: int,
    *,
    self_check: bool = False,
    explain: bool = True,
    only: Check | None = None,
) -> Report:
    """Without `explain`, failures are not diagnosed, shrunk or drawn. The marks are the same."""

    def report_on(part: Exercise, own: Work) -> Report:
        return _Report(Checker(part, own, seed, self_check, only), explain).made()

    return own_data.graded(exercise, work, report_on)


class _Report:
    def __init__(self, checker: Checker, explain: bool) -> None:
        self._checker, self._explain = checker, explain
        self._outcomes = settle(checker)
        self._failed = {t: o for t, o in self._outcomes.items() if isinstance(o, Failed)}
        stubs = {t for t, failed in self._failed.items() if checker.is_stub(t, failed)}
        # Every mark is settled here, so nothing that happens in a diagnosis can change one.
        self._parts = {
            task: parts_of(checker, task, failed, stubs)
            for task, failed in self._failed.items()
            if task in checker.exercise.tasks and not checker.is_self_check
        }

    def made(self) -> Report:
        checker, exercise = self._checker, self._checker.exercise
        faulty = [t for t in exercise.pasted if t in self._failed and self._failed[t].is_attempt]
        report = Report(
            exercise=exercise.name,
            status="self_check",
            max_score=exercise.points(),
            seed=checker.seed,
            notes=[*dict.fromkeys(self._notes_on_readings())],
            tasks=[self._result(task, task.points) for task in exercise.tasks],
            pasted=[self._result(task, 0) for task in faulty],
        )
        if checker.is_self_check:
            return replace(report, notes=[*report.notes, SELF_CHECK])
        pasted = [f"Your pasted `{t.name}` is not right, but costs no points here." for t in faulty]
        return replace(
            report,
            status="graded",
            score=round_points(sum(result.score or 0 for result in report.tasks)),
            notes=[*report.notes, *pasted],
            flags=[*self._flags()],
        )

    def _flags(self) -> Iterator[Flag]:
        for task in self._checker.exercise.tasks:
            failures = (
                [self._failed[task], *self._parts[task].failures] if task in self._parts else []
            )
            if flag := next(filter(None, (failed.failure.flag for failed in failures)), None):
                yield Flag(flag.code, printable(flag.text, 300), task.name)
            elif self._has_two_answers(task):
                text = "the file gives two of the possible answers, and the earlier one is right"
                yield Flag("two_answers", text, task.name)

    def _earlier(self, task: Task) -> str:
        """The result, if any, whose value before a later statement was the one that counted."""
        return (
            self._checker.work.describe(task).readings[self._outcomes[task].setup.reading].earlier
        )

    def _notes_on_readings(self) -> Iterator[str]:
        for name in filter(None, map(self._earlier, self._checker.exercise.tasks)):
            yield f"`{name}` is changed later in the file. Its earlier value counts."

    def _has_two_answers(self, task: Task) -> bool:
        """Giving each possible word in turn must not earn the points without a person's look."""
        if not (isinstance(task, ResultTask) and task.words and self._earlier(task) == task.name):
            return False
        is_a_word = [
            check for check in task.checks() if check.is_declared and not check.is_comparison
        ]
        return isinstance(self._checker.run(task, Setup(), is_a_word), Passed)

    def _result(self, task: Task, points: float) -> TaskResult:
        outcome: Outcome = self._outcomes[task]
        is_graded = not self._checker.is_self_check
        if isinstance(outcome, Passed):
            excused: TaskStatus = "follow_through" if is_graded else "deferred"
            status, score = (
                excused if outcome.inherited else "passed",
                points if is_graded else None,
            )
            details = self._on_a_pass(task, outcome)
            is_tested = bool(self._checker.checks(task))
            return TaskResult(
                task.name, status, score, points, details=details, is_tested=is_tested
            )

        diagnosis = Diagnosis(outcome)
        if self._explain or task.is_result:
            diagnosis = diagnose(self._checker, task, outcome)
        details = self._on_a_failure(task, outcome, diagnosis)
        share, others = self._parts.get(task, Parts(0, []))
        for other in others[:MOST_PARTS_SHOWN]:
            details += self._on_a_failure(task, other, Diagnosis(other), with_hint=False)
        if not share and self._checker.is_stub(task, outcome) and outcome.check:
            has_parts = any(check.share for check in task.checks())
            details += [Detail("", IGNORES_ARGUMENTS)] if has_parts else []
        if share:
            details.append(Detail("", "It earns some of its points, for the tests that it passes."))
        return TaskResult(
            task.name,
            outcome.failure.status,
            round_points(share * points) if is_graded else None,
            points,
            diagnosis.mistake,
            plots=diagnosis.plots,
            details=details,
            share=share,
        )

    def _on_a_pass(self, task: Task, passed: Passed) -> list[Detail]:
        checker, details = self._checker, []
        if passed.inherited:
            causes = quoted(first_causes(passed, self._outcomes))
            what = (
                "It follows from a fault elsewhere" if task.is_result else "This function is right"
            )
            when = "It may change" if task.is_result else "It will give right answers"
            remark = passed.excuse or f"{what}, and has its points. {when} once you fix {causes}."
            if checker.is_self_check:
                remark = (
                    f"This does not pass yet, but it relies on {causes}, so the fault may lie "
                    "there. Make sure that is right and leaves its arguments unchanged, then check "
                    "this again."
                )
            details.append(Detail("", remark))
            before = passed.as_written
            if checker.is_self_check and before and before.failure.printed:
                details += self._on_a_failure(task, before, Diagnosis(before), with_hint=False)
        elif checker.is_self_check:
            untested = [check for check in task.checks() if check not in checker.checks(task)]
            claims = dict.fromkeys(_as_clause(check.statement) for check in untested)
            details += [Detail("Untested", f"Only final grading tests whether {c}") for c in claims]
            if isinstance(task, ResultTask) and task.is_choice:
                details.append(Detail("Untested", CHOSEN))
        details += [Detail("", note) for note in passed.notes]
        if first := passed.printing:
            details += self._printed(f"in `{first.call}`", first.printed)
        return details

    def _on_a_failure(
        self, task: Task, failed: Failed, diagnosis: Diagnosis, *, with_hint: bool = True
    ) -> list[Detail]:
        shown, failure = diagnosis.shown, failed.failure
        is_wrong_value = (
            isinstance(shown.failure, Mismatch) and shown.failure.result.value is not None
        )
        is_unexplained = not diagnosis.explanation and (
            task.is_result or not failed.may_be_innocent
        )
        is_left = failed.may_be_innocent and failure.flag and not self._checker.is_self_check
        remarks = [*failure.remarks, *(["A person will decide."] if is_left else [])]
        is_obvious = task.is_result and shown.check and shown.check.is_declared
        details = [
            Detail("Mistake" if diagnosis.mistake else "Pattern", diagnosis.explanation),
            Detail("Check", shown.check.statement if shown.check and not is_obvious else ""),
            Detail("Inputs", shown.case.remark if shown.case else ""),
            *cut_to_length([*shown.failure.details(), *(Detail("", r) for r in remarks)]),
            Detail("Hint", task.hint if with_hint and is_wrong_value and is_unexplained else ""),
            *self._printed("in that call", shown.failure.printed),
        ]
        return [detail for detail in details if detail.text]

    def _printed(self, where: str, text: str) -> list[Detail]:
        lines = printable(text, MOST_PRINTED).split("\n") if self._checker.work.shows_output else []
        output = "\n".join(line for line in lines if line.strip())
        return [Detail("Printed", where), Detail("Output", output)] if output else []


def cut_to_length(details: list[Detail]) -> Iterator[Detail]:
    room = limits.FEEDBACK
    for detail in details:
        if room > 0:
            yield Detail(detail.label, printable(detail.text, min(room, limits.FEEDBACK // 3)))
        room -= min(len(detail.text), limits.FEEDBACK // 3) + 1


def _as_clause(sentence: str) -> str:
    """An ordinary first word loses its capital, and a symbol such as K keeps it."""
    is_a_word = sentence[1:2].islower() or sentence.startswith("A ")
    return sentence[:1].lower() + sentence[1:] if is_a_word else sentence

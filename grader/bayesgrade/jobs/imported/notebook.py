"""The results of one notebook's tests: as it is written, and then with follow-through."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby

from bayesgrade.core.errors import TooSlow
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Detail, TaskStatus
from bayesgrade.core.settings import Settings
from bayesgrade.core.showing import quoted
from bayesgrade.course import Course
from bayesgrade.course.imported.exercise import ImportedExercise
from bayesgrade.formats.assignment import SourceNotebook
from bayesgrade.jobs.imported.choosing import Copy
from bayesgrade.kernel.work import Step
from bayesgrade.sandbox.launcher import Launcher
from bayesgrade.sandbox.notebook_run import CaseResult, CellError, Run, Runner

MOST_CASES_SHOWN = 3


@dataclass
class TestResult:
    __test__ = False

    status: TaskStatus
    share: float = 0
    details: list[Detail] = field(default_factory=list)
    flag: Flag | None = None
    calls: list[object] = field(default_factory=list)
    """The calls that its failing cases made, for naming a mistake."""


class Grader:
    """Grades copies of one of an exercise's notebooks."""

    def __init__(
        self,
        course: Course,
        exercise: ImportedExercise,
        notebook: SourceNotebook,
        launcher: Launcher,
        settings: Settings,
    ) -> None:
        self._course, self._exercise, self.notebook = course, exercise, notebook
        self._launcher, self._settings, self._tests = launcher, settings, notebook.tests()
        self.key = course.key, exercise.name, notebook.name, replace(settings, seed=0)
        """It is the same for all the students in a class."""

    def model_steps(self) -> list[Step]:
        return [
            Step(place) if cell.role == "test" else Step(place, cell.source, f"cell {place + 1}")
            for place, cell in enumerate(self.notebook.cells)
            if cell.is_code
        ]

    def model_run(self) -> Run:
        """How the instructor's own solutions fare. A whole class shares this run."""
        if self.key not in _model_runs:
            runner = replace(self.runner({}, None), settings=self.key[-1], wants_calls=False)
            _model_runs[self.key] = runner.run(self.model_steps(), self._tests)
        return _model_runs[self.key]

    def runner(self, own: Mapping[str, bytes], model: Run | None) -> Runner:
        """`own` are the student's other files. As in nbgrader, the assignment's replace those."""
        exercise, assignment = self._exercise, self._exercise.assignment
        given = {n: c for n, c in exercise.support.items() if n not in assignment.editable}
        shown = self._course.data(exercise)
        own = {n: c for n, c in shown.items() if n not in given} | {
            n: c for n, c in own.items() if n not in given
        }
        return Runner(
            self._launcher,
            self.notebook,
            given,
            {name: content for name, content in shown.items() if name in given},
            own,
            self._settings,
            self._course.config.cell_seconds or assignment.seconds,
            {key: case.needs for key, case in model.cases.items()} if model else None,
            wants_calls=f"reference/{exercise.name}.py" in self._course.files,
        )

    def why_not_runnable(self, place: int) -> str:
        """It is empty if the test works here for the model answer."""
        model, test = self.model_run(), self._tests[place]
        if test.doubt or self.share(place, model) == 1:
            return test.doubt
        details = self._details(place, model, self.model_steps())
        said = [d.text for d in details if d.label in ("", "Raised")] or [d.text for d in details]
        return f"the model answer does not pass it here. {' '.join(said)}".strip()

    def grade(self, copy: Copy, own: Mapping[str, bytes]) -> dict[int, TestResult]:
        runner = self.runner(own, self.model_run())
        results = {place: TestResult("failed", -1) for place in self._tests}
        failing, ended = [*self._tests], set()
        for order in copy.orders:
            if failing and not runner.is_out_of_time():
                run = runner.run(order, failing)
                for place in failing:
                    if self.share(place, run) > results[place].share:
                        results[place] = self._result(place, run, order, copy.attempted)
                failing = [place for place in failing if results[place].status != "passed"]
                ended |= run.ended
        if self._course.config.follow_through and not self._settings.self_check:
            self._follow_through(runner, copy, results, ended)
        for place, result in results.items():
            if result.status != "not_attempted" and self.why_not_runnable(place):
                said = "This test cannot be run here, so a person will mark it."
                flag = Flag(
                    "cannot_run", "the test cannot be run here, as `bayesgrade audit` explains"
                )
                results[place] = TestResult("failed", 0, [Detail("", said)], flag)
        return results

    def share(self, place: int, run: Run) -> float:
        test = self._tests[place]
        shares = [run.cases[place, number].share for number in range(len(test.cases))]
        weights = [case.points for case in test.cases]
        if not any(weights) or (test.is_all_or_nothing and min(shares) < 1):
            return float(min(shares, default=1) == 1)
        if all(share == 1 for share, weight in zip(shares, weights, strict=True) if weight):
            return 1
        return sum(s * w for s, w in zip(shares, weights, strict=True)) / sum(weights)

    def _result(
        self, place: int, run: Run, order: list[Step], attempted: Collection[int]
    ) -> TestResult:
        test, share, cases = self._tests[place], self.share(place, run), self._failures(place, run)
        if share == 1:
            return TestResult("passed", 1)
        is_untouched = test.tests and not any(slot in attempted for slot in test.tests)
        # The answer may be in a cell that the student has added.
        has_no_other = all(s.slot is not None for s in order) or any(map(_is_unwritten, cases))
        if is_untouched and has_no_other and not share:
            return TestResult("not_attempted", 0, [Detail("", "It is not answered yet.")])
        flags = [*(case.flag for case in cases), *(e.flag for e in self._errors(place, run, order))]
        flag = next(filter(None, flags), None)
        status: TaskStatus = "too_slow" if flag == TooSlow.FLAG else "failed"
        calls = [call for case in cases for call in case.calls]
        return TestResult(status, share, self._details(place, run, order), flag, calls)

    def _failures(self, place: int, run: Run) -> list[CaseResult]:
        cases = (run.cases[place, n] for n in range(len(self._tests[place].cases)))
        return [case for case in cases if case.share < 1]

    def _errors(self, place: int, run: Run, order: list[Step]) -> list[CellError]:
        """The errors in cells that may be why this test fails."""
        before = order[: order.index(Step(place))]
        missing = {case.missing for case in self._failures(place, run)} - {""}
        found: list[CellError] = []
        for error in reversed([error for error in run.errors if error.step in before]):
            if error.step.slot in self._tests[place].tests or not missing.isdisjoint(error.lost):
                missing |= (
                    {*error.summary.split("'")[1:2]} if "NameError" in error.summary else set()
                )
                found.insert(0, error)
        return found

    def _details(self, place: int, run: Run, order: list[Step]) -> list[Detail]:
        details, errors = [], self._errors(place, run, order)
        for error in errors[:2]:
            details.append(Detail("", f"Your code stops early in {error.step.place}."))
            details += [Detail("Raised", error.summary), Detail("Where", "\n".join(error.where))]
        for case in self._failures(place, run)[:MOST_CASES_SHOWN]:
            if case.details not in (details[-len(case.details) :], []) and not (
                errors and case.missing
            ):
                details += case.details
            elif not (case.details or details):
                details.append(Detail("", "It earns only some of this test's points."))
        return [detail for detail in details if detail.text]

    def _follow_through(
        self,
        runner: Runner,
        copy: Copy,
        results: dict[int, TestResult],
        ended: set[tuple[int, int]],
    ) -> None:
        """Tries each failing test again, with the instructor's cells in place of faulty ones."""
        failing = [
            p
            for p, r in results.items()
            if r.status in ("failed", "too_slow") and not self.why_not_runnable(p)
        ]
        causes = {place: sorted(self._upstream(place, failing, copy)) for place in failing}
        for slots, group in groupby(sorted(failing, key=causes.__getitem__), causes.__getitem__):
            if not slots:
                continue
            places = [*group]
            skipped = [key for key in ended if key[0] not in places]
            run = (
                None
                if runner.is_out_of_time()
                else runner.run(copy.orders[-1], places, slots, skipped)
            )
            for place in places:
                names = quoted(self._payers(slots, failing, results))
                results[place] = self._excused(place, results[place], run, names)

    def _upstream(self, place: int, failing: list[int], copy: Copy) -> Iterator[int]:
        """The faulty answer cells that this test's own answer may rely on."""
        test, cells = self._tests[place], self.notebook.cells
        faulty = {slot for other in failing for slot in self._tests[other].tests}
        theirs = (s.source for s in copy.orders[0] if s.slot is None or s.slot in test.needs)
        words = {word for source in theirs for word in re.findall(r"\w+", source)}
        own = {name for slot in test.tests for name in cells[slot].binds}
        for slot in faulty.intersection(copy.attempted).difference(test.tests):
            is_used = slot in test.needs or any(
                name in words and name not in own and f"def {name}(" in cells[slot].source
                for name in cells[slot].binds
            )
            if is_used and slot < max(test.tests, default=0):
                yield slot

    def _payers(
        self, slots: list[int], failing: list[int], results: dict[int, TestResult]
    ) -> list[str]:
        tests = [place for place in failing if not {*slots}.isdisjoint(self._tests[place].tests)]
        first = [place for place in tests if results[place].status != "follow_through"]
        return [self._tests[place].name for place in first or tests][:3]

    def _excused(self, place: int, result: TestResult, run: Run | None, names: str) -> TestResult:
        if run and self.share(place, run) == 1:
            said = (
                f"Your answer is right, and has its points. Its test fails only because of {names}."
            )
            return TestResult("follow_through", 1, [Detail("", said)])
        cases = self._failures(place, run) if run else []
        if (
            not run
            or run.failed_stand_ins
            or any(c.has_lent_a_class or (c.flag and not result.flag) for c in cases)
        ):
            said = (
                f"It relies on {names}, which is not right. A person will decide whose fault it is."
            )
            flag = result.flag or Flag(
                "follow_through", f"it may only inherit a fault from {names}"
            )
            return replace(result, details=[*result.details, Detail("", said)], flag=flag)
        said = f"It still fails with a right answer to {names} in place of yours."
        share = max(result.share, self.share(place, run))
        return replace(result, share=share, details=[*result.details, Detail("", said)])


_model_runs: dict[object, Run] = {}


def _is_unwritten(case: CaseResult) -> bool:
    return bool(case.missing) or any(
        "NotImplementedError" in detail.text for detail in case.details
    )

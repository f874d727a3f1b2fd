"""What an exercise is made of: tasks, and the checks on each."""

import hashlib
import importlib
import inspect
import pickle
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from bayesgrade import limits
from bayesgrade.domains import Case, Domain, draw_cases
from bayesgrade.expect import Call, Result
from bayesgrade.failure import Failure
from bayesgrade.report import Plot
from bayesgrade.values import copied, differs, plain

if TYPE_CHECKING:
    from bayesgrade_reference.mistakes import Mistake

USUAL_SECONDS = 5

Functions = Mapping[str, Callable[..., object]]
Reference = Callable[..., Any]
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., None])


@dataclass
class Function:
    """A student's function, as the checks of one task see it."""

    task: "Task"
    functions: Functions
    printed: Callable[[], str] = str
    """Gives what the latest call printed, where that is to be shown."""
    results: list[Result] = field(default_factory=list)
    """What each call has returned."""
    notes: list[str] = field(default_factory=list)
    """Remarks for the student that cost no marks."""
    inherited: set[str] = field(default_factory=set)
    """The other functions whose faults a check has excused."""
    changed: set[str] = field(default_factory=set)
    """The parameters whose arrays it has changed in place."""

    def __call__(self, *arguments: object) -> Result:
        call = Call(self.task.name, self.task.parameters, arguments)
        copies = copied(arguments)
        try:
            value = self.functions[self.task.name](*copies)
        except Failure as failure:
            failure.message = f"Call:     {call}\n{failure.message}"
            failure.arguments, failure.printed = arguments, self.printed()
            raise
        for name, before, after in zip(call.parameters, arguments, copies, strict=False):
            if differs(before, after):
                self.changed.add(name)
        self.results.append(Result(call, plain(value), printed=self.printed()))
        return self.results[-1]

    def other(self, task: "Task") -> "Function":
        """The same student's answer to another task."""
        return Function(task, self.functions)


@dataclass(frozen=True)
class Check:
    kind: Literal["example", "property", "comparison"]
    statement: str
    """What should be true, in words for the student: the check's docstring."""
    cases: Callable[[int], list[Case]]
    """Its inputs for a seed, from the smallest up."""
    judge: Callable[[Function, Reference, Case], None]


Picture = Callable[[Function, Result], list[Plot]]
Symptom = Callable[[list[Result]], str | None]


@dataclass(eq=False)
class Task:
    """One function for students to write. It earns its points by passing every check."""

    exercise: str
    name: str
    parameters: tuple[str, ...]
    points: int
    hint: str
    seconds: float
    elementwise: bool
    needs_reference: bool
    checks: list[Check] = field(default_factory=list)
    draw: Picture | None = None
    name_from_results: Symptom | None = None

    def is_quick(self) -> bool:
        return self.seconds <= USUAL_SECONDS

    def reference(self) -> Reference:
        """The model answer."""
        solution: Reference = getattr(model_answers(self.exercise), self.name)
        return solution

    def stand_in(self) -> Reference:
        """What answers in place of a faulty function, to decide follow-through."""
        special: Reference | None = getattr(model_answers("stand_ins"), self.name, None)
        return special or self.reference()

    def is_promised(self, *arguments: object) -> bool:
        """Whether a student's own call keeps to what the docstring says of the arguments."""
        test = model_answers("stand_ins").PROMISES.get(self.name)
        return test is None or bool(test(*arguments))

    def right_answer(self, *arguments: object) -> Any:
        # A look-up reads all of the arrays, which takes as long as a quick task does.
        return (self.reference() if self.is_quick() else remembered(self.reference()))(*arguments)

    def mistakes(self) -> "list[Mistake]":
        package = model_answers("mistakes")
        if find_spec(name := f"{package.__name__}.{self.exercise}"):
            importlib.import_module(name)
        return list(package.KNOWN[self.name])

    def example(self, check: Callable[[Function], None]) -> Callable[[Function], None]:
        """Add a worked example: fixed inputs, and an answer that can be had by hand."""
        cases = [Case({})]
        self.checks.append(
            Check("example", _statement(check), lambda _: cases, lambda f, *_: check(f))
        )
        return check

    def property(self, count: int | None = None, /, **domains: Domain[Any]) -> Callable[[F], F]:
        """Add something that holds for any input, tried on `count` usual cases and each extreme.

        The seed plays no part, so a self-check tries the very inputs that final grading does.
        """

        def add(check: F) -> F:
            def judge(f: Function, reference: Reference, case: Case) -> None:
                check(f, **case.values)

            cases = cache(lambda: draw_cases(domains, count, check.__name__, with_changes=False))
            self.checks.append(Check("property", _statement(check), lambda _: cases(), judge))
            return check

        return add

    def comparison(self, count: int | None = None, /, **domains: Domain[Any]) -> Callable[[F], F]:
        """Add a comparison with the reference, over domains that cover all that students are told.

        To name a mistake, it is run again with each known mistake as the reference. So it must
        take every expected value from `reference`, and its usual cases must tell them apart.
        """

        def add(check: F) -> F:
            def judge(f: Function, reference: Reference, case: Case) -> None:
                check(f, reference, **case.values)

            @lru_cache(maxsize=2)  # a class shares one seed
            def cases(seed: int) -> list[Case]:
                return draw_cases(domains, count, f"{seed} {check.__name__}", with_changes=True)

            self.checks.append(Check("comparison", _statement(check), cases, judge))
            return check

        return add

    def symptom(self, name: Symptom) -> Symptom:
        """Add a way to name a mistake from the comparisons' results, for when no form matches."""
        self.name_from_results = name
        return name

    def picture(self, draw: Picture) -> Picture:
        """Add plots that explain a wrong result."""
        self.draw = draw
        return draw


@dataclass(eq=False)
class Exercise:
    name: str
    number: int
    """Its place in the class."""
    pasted: tuple[Task, ...] = ()
    """Tasks of an earlier exercise that students copy into this one. They earn nothing here."""
    tasks: list[Task] = field(default_factory=list)

    def task(
        self,
        signature: str,
        *,
        points: int,
        hint: str,
        seconds: float = USUAL_SECONDS,
        elementwise: bool = False,
        needs_reference: bool = True,
    ) -> Task:
        """Add a task, given as "name(first, second)".

        `seconds` limits one call. Allow three times what slow but right work needs.
        `elementwise` says that each element of the first argument has an answer of its own, so
        that follow-through can fetch them together for a student who loops over them.
        Without `needs_reference`, a self-check runs its comparisons too.
        """
        name, *parameters = re.findall(r"\w+", signature)
        task = Task(
            self.name, name, tuple(parameters), points, hint, seconds, elementwise, needs_reference
        )
        self.tasks.append(task)
        return task

    def points(self) -> int:
        return sum(task.points for task in self.tasks)

    def seconds(self) -> float:
        """The budget for one submission: its loading, checks, follow-through and diagnosis."""
        calls = limits.CALLS_PER_TASK * sum(task.seconds for task in self.tasks)
        return min(limits.LOADING_SECONDS + calls, limits.SUBMISSION_SECONDS)

    def functions(self) -> list[Task]:
        """Every function that a submission may define, in order."""
        return [*self.pasted, *self.tasks]


@cache
def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """A cache that takes arrays, so that a slow right answer is found once for a whole class."""
    answers: dict[bytes, T] = {}

    def recall(*arguments: object) -> T:
        key = hashlib.sha256(pickle.dumps(arguments)).digest()
        if (answer := answers.get(key)) is None:
            if len(answers) >= 512:
                answers.clear()
            answer = answers[key] = function(*arguments)
        return answer

    return recall


@cache
def model_answers(module: str) -> Any:
    """The only door to the reference package, which the handout lacks."""
    return importlib.import_module(f"bayesgrade_reference.{module}")


def _statement(check: Callable[..., None]) -> str:
    return " ".join((inspect.getdoc(check) or "").split())

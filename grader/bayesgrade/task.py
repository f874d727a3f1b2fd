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

import numpy as np
from hypothesis.strategies import SearchStrategy

from bayesgrade.draws import draw
from bayesgrade.expect import Call, Result
from bayesgrade.failure import Failure
from bayesgrade.report import Plot
from bayesgrade.values import copied, differs, plain

if TYPE_CHECKING:
    from bayesgrade_reference.mistakes import Mistake

USUAL_SECONDS = 5

Functions = Mapping[str, Callable[..., object]]
Reference = Callable[..., Any]
Random = np.random.Generator
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., None])


@dataclass
class Function:
    """A student's function, as the checks of one task see it."""

    task: "Task"
    functions: Functions
    notes: list[str] = field(default_factory=list)
    """Remarks for the student that cost no marks."""
    inherited: set[str] = field(default_factory=set)
    """The earlier functions whose faults a check has excused."""
    changed: set[str] = field(default_factory=set)
    """The parameters whose arrays it has changed in place."""

    def __call__(self, *arguments: object) -> Result:
        call = Call(self.task.name, self.task.parameters, arguments)
        copies = copied(arguments)
        try:
            value = self.functions[self.task.name](*copies)
        except Failure as failure:
            failure.message = f"Call:     {call}\n{failure.message}"
            raise
        for name, before, after in zip(call.parameters, arguments, copies, strict=False):
            if differs(before, after):
                self.changed.add(name)
        return Result(call, plain(value))

    def other(self, task: "Task") -> "Function":
        """The same student's answer to another task."""
        return Function(task, self.functions)


@dataclass(frozen=True)
class Check:
    kind: Literal["example", "property", "comparison"]
    statement: str
    """What should be true, in words for the student: the check's docstring."""
    run: Callable[[Function, Reference, int], None]
    """It takes the student's function, the reference and the seed."""


Picture = Callable[[Function, Result], list[Plot]]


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

    def is_quick(self) -> bool:
        return self.seconds <= USUAL_SECONDS

    def reference(self) -> Reference:
        """The model answer."""
        solution: Reference = getattr(_private(self.exercise), self.name)
        return solution

    def stand_in(self) -> Reference:
        """What answers in place of a faulty function, to decide follow-through."""
        special: Reference | None = getattr(_private("stand_ins"), self.name, None)
        return special or self.reference()

    def right_answer(self, *arguments: object) -> Any:
        # A look-up reads all of the arrays, which takes as long as a quick task does.
        return (self.reference() if self.is_quick() else remembered(self.reference()))(*arguments)

    def mistakes(self) -> "list[Mistake]":
        package = _private("mistakes")
        if find_spec(name := f"{package.__name__}.{self.exercise}"):
            importlib.import_module(name)
        return list(package.KNOWN[self.name])

    def example(self, check: Callable[[Function], None]) -> Callable[[Function], None]:
        """Add a worked example: fixed inputs, and an answer that can be had by hand."""
        self.checks.append(Check("example", _statement(check), lambda f, *_: check(f)))
        return check

    def property(self, count: int = 12, /, **strategies: SearchStrategy[Any]) -> Callable[[F], F]:
        """Add something that holds for any input, tried on `count` that Hypothesis draws."""
        inputs = lru_cache(32)(lambda seed: draw(strategies, count, seed))

        def add(check: F) -> F:
            def run(f: Function, reference: Reference, seed: int) -> None:
                for arguments in inputs(seed):
                    check(f, **arguments)

            self.checks.append(Check("property", _statement(check), run))
            return check

        return add

    def comparison(
        self, check: Callable[[Function, Reference, Random], None]
    ) -> Callable[[Function, Reference, Random], None]:
        """Add a comparison with the reference, on inputs made from the seed.

        To name a mistake, it is run again with each known mistake as the reference. So it must
        take every expected value from `reference`, on inputs that tell the mistakes apart.
        """

        def run(f: Function, reference: Reference, seed: int) -> None:
            check(f, reference, np.random.default_rng([seed, *check.__name__.encode()]))

        self.checks.append(Check("comparison", _statement(check), run))
        return check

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
def _private(module: str) -> Any:
    """The only door to the reference package, which the handout lacks."""
    return importlib.import_module(f"bayesgrade_reference.{module}")


def _statement(check: Callable[..., None]) -> str:
    return " ".join((inspect.getdoc(check) or "").split())

"""A task: one function for students to write, with the checks on it."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache, lru_cache
from typing import Any, NoReturn, TypeVar

import cloudpickle
import numpy as np

from bayesgrade.authoring import simple
from bayesgrade.authoring.cases import Case, draw_cases
from bayesgrade.authoring.check import Check, Function, Reference
from bayesgrade.authoring.domains import Domain
from bayesgrade.authoring.mistakes import Mistake, docstring_of, mistakes_in
from bayesgrade.authoring.result import Result
from bayesgrade.core.errors import CourseError, NoReference
from bayesgrade.core.report import Plot
from bayesgrade.core.values import Array

USUAL_SECONDS = 5

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., None])
Picture = Callable[[Function, Result], list[Plot]]
Symptom = Callable[[list[Result]], str | None]


@dataclass(eq=False)
class Task:
    """It earns its points by passing every check.

    It takes its name from its variable, and its parameters from the starter. `docs/checks.md`
    explains each option.
    """

    points: float
    _: KW_ONLY
    hint: str = ""
    rtol: float = 0
    atol: float = 0
    seconds: float = USUAL_SECONDS
    """For one call. Allow three times what slow but right work needs."""
    forbid: Sequence[str] = ()
    needs_reference: bool = True
    """Without it, a self-check runs the comparisons too."""

    # For when the student's other functions choose the arguments.
    promised: Callable[..., bool] = lambda *arguments: True
    """Whether a call keeps to what the docstring says. Right answers agree only on those."""
    grids: Sequence[str] = ()
    """The parameters whose lengths multiply its cost, even if they are equal."""
    is_search: bool = False
    """Whether it goes over its arrays thousands of times, as a fit or a chain does."""
    elementwise: bool = False
    """Whether each element of the first argument has an answer of its own."""
    shortcut: Callable[[Reference], Reference] | None = None
    """Wraps it beside the student's code, to give the same answers to a search in less time."""
    is_nonsense: Callable[[Array], bool] = lambda numbers: False
    """For diagnosis: whether finite numbers show that the arithmetic has broken down."""

    checks: list[Check] = field(default_factory=list)
    ungraded_checks: list[Check] = field(default_factory=list)
    calls: list[tuple[str, int | simple.Inputs]] = field(default_factory=list)
    """What `example`, `inputs` and `samples` were given, to be held against the signature."""
    draw: Picture | None = None
    name_from_results: Symptom | None = None

    # The course fills these in.
    name: str = ""
    exercise: str = ""
    parameters: tuple[str, ...] = ()
    secret_file: str = ""
    """Where its model answer is, unless this is a handout."""
    secrets: Callable[[str], Any] = field(default=lambda folder: None, repr=False)
    """Imports its exercise's module from a folder of the reference, if there is one."""

    def __post_init__(self) -> None:
        for name in ("points", "rtol", "atol", "seconds"):
            value = getattr(self, name)
            if not (isinstance(value, int | float) and 0 <= value < math.inf):
                raise ValueError(f"{name} must be a number, and not a negative one")
        self.forbid = [self.forbid] if isinstance(self.forbid, str) else self.forbid

    def __reduce__(self) -> NoReturn:
        raise TypeError("a function that is passed to a student's cannot use a task's secrets")

    def argument_count(self) -> int:
        return len(self.parameters)

    def example(
        self,
        *arguments: object,
        gives: object,
        says: str,
        rtol: float | None = None,
        atol: float | None = None,
    ) -> None:
        """Add a worked example. Students see it in their self-checks."""

        def judge(f: Function, reference: Reference, case: Case) -> None:
            f(*arguments).expect(gives, rtol=rtol, atol=atol)

        self.calls.append(("example", len(arguments)))
        self.checks.append(Check("example", says, lambda _: [Case({})], judge))

    def inputs(
        self,
        *together: Domain[Any],
        says: str = "The answer is right for any input that the docstring allows.",
        **alone: object,
    ) -> None:
        """Add a comparison with the model answer, over a domain or a value for each parameter."""
        self.calls.append(("inputs", inputs := simple.Inputs(together, alone)))
        self.checks.append(simple.comparison(inputs, says))

    def samples(
        self,
        log_posterior: Callable[..., float],
        ranges: Sequence[tuple[float, float]],
        /,
        *together: Domain[Any],
        **alone: object,
    ) -> None:
        """Add the checks on a sampler, whose arguments are these inputs and a `seed`.

        `log_posterior` takes each parameter in turn, and then the inputs.
        """
        if not (1 <= len(ranges) <= 6 and all(np.shape(r) == (2,) and r[0] < r[1] for r in ranges)):
            raise ValueError("the ranges must be a list of 1 to 6 pairs, such as [(0, 1)]")
        inputs = simple.Inputs(together, alone)
        self.is_search = True
        inputs.sampled = log_posterior, len(ranges)
        self.calls.append(("samples", inputs))
        self.checks += simple.sampler_checks(inputs, log_posterior, ranges)

    def worked_example(self, check: Callable[[Function], None]) -> Callable[[Function], None]:
        """Add a check of your own, on fixed inputs."""
        statement = docstring_of(check)
        self.checks.append(
            Check("example", statement, lambda _: [Case({})], lambda f, *_: check(f))
        )
        return check

    def property(self, count: int | None = None, /, **domains: Domain[Any]) -> Callable[[F], F]:
        """Add something that holds for any input, tried on `count` usual cases and each extreme.

        The seed plays no part, so a self-check tries the very inputs that final grading does.
        """
        _require_domains(domains)

        def add(check: F) -> F:
            def judge(f: Function, reference: Reference, case: Case) -> None:
                check(f, **case.values)

            cases = cache(lambda: draw_cases(domains, count, check.__name__, with_changes=False))
            self.checks.append(Check("property", docstring_of(check), lambda _: cases(), judge))
            return check

        return add

    def comparison(self, count: int | None = None, /, **domains: Domain[Any]) -> Callable[[F], F]:
        """Add a comparison of your own with the model answer.

        To name a mistake, it is run again with each known mistake as the reference. So it must
        take every expected value from `reference`, and its usual cases must tell them apart.
        """
        _require_domains(domains)

        def add(check: F) -> F:
            def judge(f: Function, reference: Reference, case: Case) -> None:
                check(f, reference, **case.values)

            @lru_cache(maxsize=2)  # a class shares one seed
            def cases(seed: int) -> list[Case]:
                return draw_cases(domains, count, f"{seed} {check.__name__}", with_changes=True)

            self.checks.append(Check("comparison", docstring_of(check), cases, judge))
            return check

        return add

    def self_check_only(self, check: F) -> F:
        """Leave a costly example or property out of grading, where other checks cover it."""
        self.ungraded_checks.append(self.checks.pop())
        return check

    def symptom(self, name: Symptom) -> Symptom:
        """Add a way to name a mistake from the comparisons' results, for when no form matches."""
        self.name_from_results = name
        return name

    def picture(self, draw: Picture) -> Picture:
        """Add plots that explain a wrong result."""
        self.draw = draw
        return draw

    def reference(self) -> Reference:
        """The model answer. The handout has none, so only a comparison may ask for it."""
        solution: Reference | None = getattr(self.secrets(""), self.name, None)
        if not self.secret_file:
            raise NoReference(f"students have no model answer for {self.name}, and this needs it")
        if not callable(solution):
            raise CourseError(f"{self.secret_file}: there is no model answer for {self.name}.")
        return solution

    def right_answer(self, *arguments: object) -> Any:
        # A look-up reads all of the arrays, which takes as long as a quick task does.
        is_quick = self.seconds <= USUAL_SECONDS
        return (self.reference() if is_quick else memoize(self.reference()))(*arguments)

    def stand_in(self) -> Reference:
        """What answers in place of a faulty function, to decide follow-through."""
        special: Reference | None = getattr(self.secrets("stand_ins/"), self.name, None)
        return special or self.reference()

    def mistakes(self) -> list[Mistake]:
        self.secrets("mistakes/")
        return list(mistakes_in(self.reference()))


def _require_domains(domains: dict[str, Domain[Any]]) -> None:
    if not (domains and all(isinstance(domain, Domain) for domain in domains.values())):
        raise TypeError("it needs a domain for each of the check's inputs, as in (x=floats(0, 1))")


@cache
def memoize(function: Callable[..., T]) -> Callable[..., T]:
    """A cache that takes arrays, so that a slow right answer is found once for a whole class."""
    answers: dict[bytes, T] = {}

    def recall(*arguments: object) -> T:
        if (answer := answers.get(key := key_of(arguments))) is None:
            if len(answers) >= 512:
                answers.clear()
            answer = answers[key] = function(*arguments)
        return answer

    return recall


def key_of(value: object) -> bytes:
    """Equal for equal arguments, which may be arrays or functions."""
    return hashlib.sha256(cloudpickle.dumps(value)).digest()

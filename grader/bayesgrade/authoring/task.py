"""A task: one function for students to write, with the checks on it."""

import hashlib
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache, lru_cache, partial
from typing import Any, ClassVar, NoReturn, TypeVar

import numpy as np
from hypothesis.strategies import SearchStrategy

from bayesgrade.authoring.cases import Case, explicit_cases, for_shrinking
from bayesgrade.authoring.check import Check
from bayesgrade.authoring.domains import Domain, as_domain
from bayesgrade.authoring.function import Arguments, Function
from bayesgrade.authoring.inputs import Inputs, Sampler, expect_raised
from bayesgrade.authoring.mistakes import Mistake, docstring_of, mistakes_in
from bayesgrade.authoring.result import Result
from bayesgrade.authoring.trial import Model, Trial
from bayesgrade.core.errors import CourseError, NoReference
from bayesgrade.core.proxy import pickled
from bayesgrade.core.report import Plot
from bayesgrade.core.values import Array, Keywords, invoke

USUAL_SECONDS = 5

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., None])
Picture = Callable[[Function, Result], list[Plot]]
Symptom = Callable[[list[Result]], str | None]
Body = Callable[[Trial, Mapping[str, Any]], object]
"""A declared test. It takes the trial, and the values of one case."""


@dataclass(eq=False)
class Task:
    """A function that students write. It earns its points by passing its checks.

    Write the checks as pytest tests that take a fixture with the task's name, or declare them with
    the methods here. A task takes its name from its variable, and its parameters from the starter.
    """

    is_result: ClassVar[bool] = False

    points: float
    """What the task is worth."""
    _: KW_ONLY
    hint: str = ""
    """Shown when a wrong answer matches no known mistake and no simple pattern."""
    rtol: float = 0
    """The relative tolerance. With no tolerance, numbers must agree to 1 part in a million."""
    atol: float = 0
    """The absolute tolerance, which is added to the relative one."""
    ignore_case: bool = False
    """Whether text is accepted in any letter case."""
    seconds: float = USUAL_SECONDS
    """The time limit for one call. Allow three times what slow but right work needs."""
    forbid: Sequence[str] = ()
    """Packages that the answer must not use, such as `["scipy.stats"]`."""
    needs_reference: bool = True
    """Set this to False if the comparisons need no model answer. Self-checks then run them too."""

    # For when the student's other functions choose the arguments.
    promised: Callable[..., bool] = lambda *arguments: True
    """A function of the task's arguments, which says whether the starter's docstring allows them.

    If a student's other function makes a call that is not allowed, a person decides follow-through.
    """
    grids: Sequence[str] = ()
    """The array parameters whose lengths multiply the cost of a call, even if they are equal.

    Follow-through uses this to keep a huge call out of the grader's process.
    """
    is_search: bool = False
    """Whether the function goes over its arrays thousands of times, as a fit or a chain does.

    Follow-through then calls the model answer only with arrays of up to 5000 numbers.
    """
    elementwise: bool = False
    """Whether each element of the first argument has an answer of its own.

    Follow-through can then fetch the answers for a student's whole loop at once.
    """
    shortcut: Callable[[Model], Model] | None = None
    """Takes a function, and returns one that gives the same answers in less time.

    It is applied to the right answer, and to the student's own function when a search calls it.
    """
    is_nonsense: Callable[[Array], bool] = lambda numbers: False
    """Says whether an answer, though finite, shows that the arithmetic has broken down.

    This is used only for naming mistakes.
    """

    # The course fills these in.
    name: str = ""
    exercise: str = ""
    parameters: tuple[str, ...] = ()
    neighbours: Mapping[str, "Task"] = field(default_factory=dict, repr=False)
    """The tasks that its file of checks has or imports, by name."""
    collected: Callable[[], Mapping["Task", list[Check]]] = field(default=dict, repr=False)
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
        self.declared_points, self.place = self.points, _place_in_the_checks()
        self.calls: list[tuple[str, tuple[str, int], int | Inputs]] = []
        """What `example`, `inputs` and `samples` were given, to be checked against the starter."""
        self.draw: Picture | None = None
        self.name_from_results: Symptom | None = None
        self._declared: list[Check] = []

    def __reduce__(self) -> NoReturn:
        raise TypeError("a function that is passed to a student's cannot use a task's secrets")

    def example(
        self,
        *arguments: object,
        gives: object,
        says: str = "It is right for this example.",
        rtol: float | None = None,
        atol: float | None = None,
    ) -> None:
        """Add a worked example, which students see in their self-checks.

        `gives` is the value, or else the class of the exception that the call must raise.
        """

        def test(trial: Trial, values: object) -> None:
            if isinstance(gives, type) and issubclass(gives, BaseException):
                expect_raised(trial.f, trial.f.reply(arguments), gives)
            else:
                trial.f(*arguments).expect(gives, rtol=rtol, atol=atol, equal_nan=True)

        self.calls.append(("example", _place_in_the_checks(), len(arguments)))
        self._declare("example", test, says)

    def inputs(
        self,
        *together: Domain[Any] | SearchStrategy[Any],
        says: str = "The answer is right for any input that the docstring allows.",
        **alone: object,
    ) -> None:
        """Add a comparison with the model answer.

        Each parameter is given a domain, a Hypothesis strategy or one value.
        """
        given = Inputs(self, together, alone)
        self.calls.append(("inputs", _place_in_the_checks(), given))
        self._declare(
            "inputs",
            given.compare,
            says,
            is_comparison=True,
            cases=lambda seed: given.cases(f"{seed} {says}"),
            strategy=for_shrinking(given.domains),
            is_fair=memoize(given.is_fair),
        )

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
        given = Inputs(self, together, alone)
        self.is_search, given.sampled = True, (log_posterior, len(ranges))
        self.calls.append(("samples", _place_in_the_checks(), given))
        sampler = Sampler(given, log_posterior, ranges)
        many, exact = (
            "It returns many different samples.",
            "The samples follow the exact posterior.",
        )
        self._declare("shape", sampler.has_the_shape, many, cases=sampler.public_case)
        self._declare(
            "samples",
            sampler.follows_the_posterior,
            exact,
            is_comparison=True,
            cases=sampler.kinds_of_problem,
        )

    def worked_example(self, check: Callable[[Function], None]) -> Callable[[Function], None]:
        """Add a test on fixed inputs, whose calls each give a `Result`."""
        self._declare(check, lambda trial, values: check(trial.f), docstring_of(check))
        return check

    def property(self, count: int | None = None, /, **domains: Any) -> Callable[[F], F]:
        """Add a test of a rule that always holds, tried on `count` usual cases and each extreme.

        The seed plays no part, so a self-check tries the very inputs that final grading does.
        """
        return partial(self._over_domains, count, _require_domains(domains), False)

    def comparison(self, count: int | None = None, /, **domains: Any) -> Callable[[F], F]:
        """Add a comparison of your own with the model answer.

        To name a mistake, it is run again with each known mistake as the reference. So it must
        take every expected value from `reference`, and its usual cases must tell them apart.
        """
        return partial(self._over_domains, count, _require_domains(domains), True)

    def _over_domains(
        self, count: int | None, domains: dict[str, Domain[Any]], is_comparison: bool, check: F
    ) -> F:
        def test(trial: Trial, values: Mapping[str, Any]) -> None:
            check(trial.f, *([trial.reference] if is_comparison else []), **values)

        @lru_cache(maxsize=2)  # a class shares one seed
        def cases(seed: str) -> list[Case]:
            usual = count or max(len(domain.usual) for domain in domains.values())
            return explicit_cases(domains, usual, seed, with_changes=is_comparison)

        name = check.__name__
        self._declare(
            check,
            test,
            docstring_of(check),
            is_comparison=is_comparison,
            cases=lambda seed: cases(f"{seed} {name}" if is_comparison else name),
            strategy=for_shrinking(domains),
        )
        return check

    def _declare(self, source: Any, body: Body, statement: str, **fields: Any) -> None:
        """`source` is the author's function, or else a name for the test."""
        if not isinstance(source, str):
            source.__test__ = False  # even if its name starts with "test", pytest must not run it
        self._declared.append(declared(source, body, statement, _place_in_the_checks(), **fields))

    def self_check_only(self, check: F) -> F:
        """Leave a costly test out of grading, where other checks cover it."""
        vars(check)["is_self_check_only"] = True
        return check

    def symptom(self, name: Symptom) -> Symptom:
        """Add a function that names a mistake from a list of the comparisons' results.

        It is used when the student's function matches no known wrong answer.
        """
        self.name_from_results = name
        return name

    def picture(self, draw: Picture) -> Picture:
        """Add a function of `(f, result)` that gives a list of `Plot` to explain a wrong result."""
        self.draw = draw
        return draw

    def reference(self) -> Model:
        """The model answer. The handout has none, so only a comparison may ask for it."""
        solution: Model | None = getattr(self.secrets(""), self.name, None)
        if not self.secret_file:
            raise NoReference(f"students have no model answer for {self.name}, and this needs it")
        if not callable(solution):
            raise CourseError(f"{self.secret_file}: there is no model answer for {self.name}.")
        return solution

    # The rest is for the grader.

    def declared(self) -> list[Check]:
        return self._declared

    def needed(self, checks: list[Check]) -> list[Check]:
        """Which of the checks that were declared and written for it are to be run."""
        return checks

    def checks(self) -> list[Check]:
        return self.collected()[self]

    def argument_count(self) -> int:
        return len(self.parameters)

    def is_cheap(self) -> bool:
        return self.seconds <= USUAL_SECONDS and not self.is_search

    def arguments(self, positional: Arguments, named: Mapping[str, object]) -> Arguments:
        """Students may rename parameters, so keywords become positional wherever they can."""
        given, rest = [*positional], Keywords(named)
        while rest and self.parameters[len(given) :] and self.parameters[len(given)] in rest:
            given.append(rest.pop(self.parameters[len(given)]))
        return (*given, rest) if rest else tuple(given)

    def right_answer(self, *arguments: object) -> Any:
        # A look-up reads all of the arrays, which takes as long as a quick task does.
        is_quick = self.seconds <= USUAL_SECONDS
        return (
            invoke(self.reference(), arguments)
            if is_quick
            else memoize(self.reference())(*arguments)
        )

    def worked_out(self, f: Function, model: Model | None = None) -> Any:
        raise TypeError("only a result has one right value")

    def stand_in(self) -> Model:
        """What answers in place of a faulty function, to decide follow-through."""
        special: Model | None = getattr(self.secrets("stand_ins/"), self.name, None)
        return special or self.reference()

    def mistakes(self) -> list[Mistake]:
        self.secrets("mistakes/")
        return list(mistakes_in(self.reference()))


def declared(
    source: Any, body: Body, statement: str, place: tuple[str, int], **fields: Any
) -> Check:
    """Writes the pytest test for a declared check. `_trial` is one of the grader's own fixtures."""

    def test(_trial: Trial, **values: object) -> None:
        body(_trial, values)

    name = source if isinstance(source, str) else source.__name__
    return Check(test, statement, place, source=source, name=name, **fields)


def _place_in_the_checks() -> tuple[str, int]:
    """The file and line of the statement that is being run, at the top level of a module."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def _require_domains(domains: dict[str, Any]) -> dict[str, Domain[Any]]:
    if not (domains and all(isinstance(d, Domain | SearchStrategy) for d in domains.values())):
        raise TypeError("it needs a domain for each of the check's inputs, as in (x=floats(0, 1))")
    return {name: as_domain(domain) for name, domain in domains.items()}


@cache
def memoize(function: Callable[..., T]) -> Callable[..., T]:
    """A cache that takes arrays, so that a slow right answer is found once for a whole class."""
    answers: dict[bytes, T] = {}

    def recall(*arguments: object) -> T:
        if (answer := answers.get(key := key_of(arguments))) is None:
            if len(answers) >= 512:
                answers.clear()
            answer = answers[key] = invoke(function, arguments)
        return answer

    return recall


def key_of(value: object) -> bytes:
    """Equal for equal arguments, which may be arrays or functions."""
    return hashlib.sha256(pickled(value)).digest()

"""The tests that `Task.example`, `Task.inputs` and `Task.samples` write for an author."""

import dis
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from bayesgrade.authoring.cases import FEW, MANY, Case, drawn_cases, explicit_cases, strategy_for
from bayesgrade.authoring.domains import Domain, Random, as_domain
from bayesgrade.authoring.function import Function, Reply, call_here
from bayesgrade.authoring.posterior import Posterior
from bayesgrade.authoring.result import Call, Result
from bayesgrade.authoring.samplers import Chain, expect_enough, expect_samples, gap_between
from bayesgrade.authoring.trial import Model, Trial
from bayesgrade.core.errors import Failure, NoReference
from bayesgrade.core.values import containers, copied, numbers_in

if TYPE_CHECKING:
    from bayesgrade.authoring.task import Task

SAME_SAMPLES = 0.08
LARGEST_CHEAP_CASE = 20_000
ROUNDING = 1e-12


class Inputs:
    """Domains by parameter, and `together` those whose values are dicts of several."""

    def __init__(self, task: "Task", together: Sequence[Any], alone: Mapping[str, object]) -> None:
        if not all(isinstance(domain, Domain | SearchStrategy) for domain in together):
            raise TypeError("give each input its parameter's name, as in count=integers(0, 40)")
        self._task, self._together = task, {f"_{n}": d for n, d in enumerate(together)}
        self.domains = {name: as_domain(v) for name, v in (self._together | alone).items()}  # type: ignore[operator]
        self.sampled: tuple[Callable[..., float], int] | None = None
        """For a sampler: its ln P, and how many parameters that has."""
        self._has_strategies = any(domain.is_a_strategy for domain in self.domains.values())
        self.cases = lru_cache(maxsize=2)(self._cases)  # a class shares one seed

    def names(self) -> list[str]:
        first = {name: domain.usual[0](Random(0)) for name, domain in self.domains.items()}
        parameters = self._task.parameters
        for name, value in first.items():
            is_several = isinstance(value, dict) and bool(value) and {*value} <= {*parameters}
            if name in self._together and not isinstance(value, dict):
                raise ValueError("has a domain with no name, which must give a dict of arguments")
            if name not in self._together and is_several:
                raise ValueError(
                    f"has several arguments as `{name}`. Put those first, with no name"
                )
        return list(self.spread(first))

    def spread(self, values: Mapping[str, Any]) -> dict[str, Any]:
        parts = (v if n in self._together else {n: v} for n, v in values.items())
        return {name: value for part in parts for name, value in part.items()}

    def arguments(self, values: Mapping[str, Any], **more: object) -> tuple[Any, ...]:
        given = self.spread(values) | more
        return tuple(given[name] for name in self._task.parameters if name in given)

    def _cases(self, seed: str) -> list[Case]:
        """Ordinary cases, every extreme, and then those that Hypothesis draws."""
        usual = max(FEW, *(len(domain.usual) for domain in self.domains.values()))
        usual = 0 if self._has_strategies else usual
        cases = explicit_cases(self.domains, usual, seed, with_changes=True)
        is_small = all(case.size <= LARGEST_CHEAP_CASE for case in cases if not case.remark)
        count = MANY if self._task.is_cheap() and is_small else FEW * self._has_strategies
        return cases + (drawn_cases(strategy_for(self.domains), count, seed) if count else [])

    def compare(self, trial: Trial, values: Mapping[str, Any]) -> None:
        arguments = self.arguments(values)
        got, right = trial.f.reply(arguments), call_here(trial.reference, arguments)
        if right.value is None and not (right.raised or right.changes or self._ever_answers()):
            raise TypeError(f"the model answer for {self._task.name} must return something")
        expect_reply(trial.f, got, right)

    def _ever_answers(self) -> bool:
        replies = (self._model(case.values) for case in self.cases("0"))
        return any(reply.value is not None or reply.changes or reply.raised for reply in replies)

    def is_fair(self, values: dict[str, Any]) -> bool:
        """Whether all right answers agree on these values, which Hypothesis has drawn.

        Hypothesis favours zeros and ties. At those, a formula may be 0/0, or rounding alone may
        decide the answer. An author who gives a range of numbers has not asked for such inputs.
        """
        task, arguments = self._task, self.arguments(values)
        if self._has_strategies or not task.promised(*arguments):
            return bool(task.promised(*arguments))
        right = call_here(task.right_answer, arguments)
        if right.raised:
            return is_on_purpose(right.raised.exception)
        sizes = np.abs(numbers_in(right.value))
        nudged = [tuple(_nudged(a, Random(seed)) for a in arguments) for seed in (0, 1)]
        has_floats = any(a is not b for a, b in zip(arguments, nudged[0], strict=True))
        if not np.all(np.isfinite(sizes)) or (
            not has_floats and np.any((sizes > 0) & (sizes < 1e-10))
        ):
            return False
        with suppress(Failure):
            for near in nudged:
                value = call_here(task.right_answer, near).value
                result = Result(Call("", (), ()), value, rtol=task.rtol, atol=task.atol)
                result.expect(right.value)
            return True
        return False

    def _model(self, values: Mapping[str, Any]) -> Reply:
        return call_here(self._task.right_answer, self.arguments(values))


def expect_reply(f: Function, got: Reply, right: Reply) -> None:
    """Fails unless the student's latest call did what the model's did."""
    if right.raised:
        if not is_on_purpose(right.raised.exception):
            raise right.raised.exception
        return expect_raised(f, got, type(right.raised.exception))
    if got.raised:
        raise got.raised
    result = f.results[-1]
    if right.value is not None or not right.changes:
        return result.expect(right.value, equal_nan=True)
    # The model answers by changing its arguments.
    for place, before in enumerate(containers(result.call.arguments)):
        after = result.member(got.changes.get(place, before), "its argument after the call")
        after.expect(right.changes.get(place, before), equal_nan=True)
    return None


def expect_raised(f: Function, got: Reply, kind: type[BaseException]) -> None:
    expected = f"it to raise {kind.__name__}"
    if not got.raised:
        f.results[-1].fail(expected)
    if not isinstance(got.raised.exception, kind):
        got.raised.expected = expected
        raise got.raised


def is_on_purpose(error: BaseException) -> bool:
    """Whether it comes from a `raise` in the course's own code, and not from an accident."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    is_the_courses = frame.f_globals.get("__name__", "").startswith("_course_")
    is_a_raise = dis.opname[frame.f_code.co_code[frame.f_lasti]] == "RAISE_VARARGS"
    return is_the_courses and is_a_raise and not isinstance(error, AssertionError)


def _nudged(value: Any, random: Random) -> Any:
    """Floats are moved by as much as rounding might move them. Anything else is left alone."""
    if isinstance(value, float) or (type(value) is np.ndarray and value.dtype.kind == "f"):
        shift = ROUNDING * random.uniform(-1, 1, np.shape(value)) * (np.abs(value) + (value == 0))
        return value + (shift if np.ndim(value) else float(shift))
    return value


class Sampler:
    """The tests on a function that returns samples of a posterior."""

    def __init__(
        self, inputs: Inputs, log_p: Callable[..., float], ranges: Sequence[tuple[float, float]]
    ) -> None:
        self._inputs, self._log_posterior, self._ranges = inputs, log_p, ranges
        self._problem = lru_cache(maxsize=256)(self._new_problem)

    def public_case(self, seed: int) -> list[Case]:
        with suppress(NoReference):  # data that a model answer simulates are only for grading
            return [self._problems(0)[""]]
        return []

    def has_the_shape(self, trial: Trial, values: Mapping[str, Any]) -> None:
        expect_enough(trial.f(*self._inputs.arguments(values, seed=1)), len(self._ranges))

    def kinds_of_problem(self, seed: int) -> list[Case]:
        remarks = sorted(self._problems(seed), key=bool)
        return [Case({"seed": seed, "remark": remark}, remark) for remark in remarks]

    def follows_the_posterior(self, trial: Trial, kind: Mapping[str, Any]) -> None:
        def run(number: int) -> tuple[Result, list[Posterior]]:
            case, posterior = self._problem(kind["seed"], kind["remark"], number)
            return trial.f(*self._inputs.arguments(case.values, seed=number + 1)), [posterior]

        expect_samples(run, symptom=lambda runs, _: _nearest_mistake(trial.f, runs))

    def _problems(self, seed: object) -> dict[str, Case]:
        """One usual case, and each extreme by itself, since a chain is costly."""
        domains = self._inputs.domains
        cases = explicit_cases(domains, 1, str(seed), with_changes=False, with_pairs=False)
        return {case.remark: case for case in cases}

    def _new_problem(self, seed: int, remark: str, number: int) -> tuple[Case, Posterior]:
        case = self._problems((seed, number))[remark]
        data = self._inputs.arguments(case.values)
        return case, Posterior.within(lambda *at: self._log_posterior(*at, *data), self._ranges)


def _nearest_mistake(f: Function, runs: list[Chain]) -> str | None:
    """The one known mistake whose samples are like the student's, where the right ones are not."""

    def is_alike(sampler: Model) -> bool:
        gaps = []
        with suppress(ArithmeticError, ValueError):
            for samples, posterior, result in runs:
                theirs = np.reshape(sampler(*copied(result.call.arguments)), (-1, samples.shape[1]))
                gaps.append((gap_between(samples, theirs), posterior.gap(theirs)))
            from_student, from_right = np.mean(gaps, axis=0)
            return bool(from_student < min(SAME_SAMPLES, from_right / 2))
        return False

    alike = [m.name for m in f.task.mistakes() if any(map(is_alike, m.forms))]
    return alike[0] if len(alike) == 1 else None

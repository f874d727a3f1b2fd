"""Checks that an author only has to describe: a model answer's inputs, or a sampler's posterior."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from bayesgrade.authoring.cases import Case, draw_cases
from bayesgrade.authoring.check import Check, Function, Reference
from bayesgrade.authoring.domains import Domain, Random, as_domain
from bayesgrade.authoring.posterior import Posterior
from bayesgrade.authoring.result import Result
from bayesgrade.authoring.samplers import Run, expect_enough, expect_samples, gap_between
from bayesgrade.core.errors import NoReference
from bayesgrade.core.values import Plain, Unsupported, copied, plain

USUAL_CASES = 8
SAME_SAMPLES = 0.08


class Inputs:
    """Domains by parameter, and `together` those whose values are dicts of several."""

    def __init__(self, together: Sequence[Domain[Any]], alone: Mapping[str, object]) -> None:
        if not all(isinstance(domain, Domain) for domain in together):
            raise TypeError("give each input its parameter's name, as in count=integers(0, 40)")
        self._together = {f"_{n}": domain for n, domain in enumerate(together)}
        self.domains = self._together | {name: as_domain(value) for name, value in alone.items()}
        self.sampled: tuple[Callable[..., float], int] | None = None
        """For a sampler: its ln P, and how many parameters that has."""

    def names(self) -> list[str]:
        return list(self.spread({n: d.usual[0](Random(0)) for n, d in self.domains.items()}))

    def spread(self, values: Mapping[str, Any]) -> dict[str, Any]:
        parts = (v if n in self._together else {n: v} for n, v in values.items())
        return {name: value for part in parts for name, value in part.items()}

    def arguments(self, f: Function, case: Case, **more: object) -> list[Any]:
        given = self.spread(case.values) | more
        return [given[name] for name in f.task.parameters if name in given]


def comparison(inputs: Inputs, says: str) -> Check:
    def judge(f: Function, reference: Reference, case: Case) -> None:
        arguments = inputs.arguments(f, case)
        result, expected = f(*arguments), reference(*copied(arguments))
        if not _is_comparable(plain(expected)):
            kinds = "a number, an array, a string or a tuple of those"
            raise TypeError(f"the model answer for {f.task.name} must return {kinds}")
        result.expect(expected)

    @lru_cache(maxsize=2)  # a class shares one seed
    def cases(seed: int) -> list[Case]:
        return draw_cases(inputs.domains, count, f"{seed} {says}", with_changes=True)

    count = max([USUAL_CASES, *(len(domain.usual) for domain in inputs.domains.values())])
    return Check("comparison", says, cases, judge)


def _is_comparable(value: Plain) -> bool:
    if isinstance(value, list):
        return all(map(_is_comparable, value))
    return value is not None and not isinstance(value, Unsupported)


def sampler_checks(
    inputs: Inputs, log_posterior: Callable[..., float], ranges: Sequence[tuple[float, float]]
) -> list[Check]:
    def problems(seed: object) -> dict[str, Case]:
        """One usual case, and each extreme by itself, since a chain is costly."""
        drawn = draw_cases(inputs.domains, 1, str(seed), with_changes=False, with_pairs=False)
        return {case.remark: case for case in drawn}

    @lru_cache(maxsize=256)
    def problem(seed: int, remark: str, number: int, parameters: tuple[str, ...]) -> Any:
        case = problems((seed, number))[remark]
        given = inputs.spread(case.values)
        data = [given[name] for name in parameters if name in given]
        return case, Posterior.within(lambda *at: log_posterior(*at, *data), ranges)

    def has_the_shape(f: Function, reference: Reference, case: Case) -> None:
        expect_enough(f(*inputs.arguments(f, case, seed=1)), len(ranges))

    def judge(f: Function, reference: Reference, kind: Case) -> None:
        def run(number: int) -> tuple[Result, list[Posterior]]:
            case, posterior = problem(kind.values["seed"], kind.remark, number, f.task.parameters)
            return f(*inputs.arguments(f, case, seed=number + 1)), [posterior]

        expect_samples(run, symptom=lambda runs, _: _nearest_mistake(f, runs))

    def public_case(seed: int) -> list[Case]:
        with suppress(NoReference):  # data that are simulated by a model answer are for grading
            return [problems(0)[""]]
        return []

    def kinds(seed: int) -> list[Case]:
        return [Case({"seed": seed}, remark) for remark in sorted(problems(seed), key=bool)]

    shape, spread = "It returns many different samples.", "The samples follow the exact posterior."
    return [
        Check("property", shape, public_case, has_the_shape),
        Check("comparison", spread, kinds, judge),
    ]


def _nearest_mistake(f: Function, runs: list[Run]) -> str | None:
    """The one known mistake whose samples are like the student's, where the right ones are not."""

    def is_alike(sampler: Reference) -> bool:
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

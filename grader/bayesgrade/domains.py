"""Input domains: all that a task's docstring allows, and the cases that are drawn from it.

A domain has usual values, and named extremes. The seed chooses the numbers, and never which kinds
of input are tried, so every extreme is met on every seed.
"""

import hashlib
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")

# NumPy promises never to change this generator's numbers, so every machine draws the same inputs.
Random = np.random.RandomState
Draw = Callable[[Random], T]

MOST_COMBINATIONS = 30


@dataclass(frozen=True)
class Domain(Generic[T]):
    """The values of one argument, or of several that must suit each other."""

    usual: Sequence[Draw[T]]
    """Ordinary values. Known mistakes are told apart on these."""
    extremes: Mapping[str, Draw[T]] = field(default_factory=dict)
    """Each by the words that tell a student what is special. `{}` stands for the argument."""
    changes: Mapping[str, Callable[[T, Random], T]] = field(default_factory=dict)
    """By argument, how to change that one alone. They are applied in turn to `start`."""
    start: Draw[T] | None = None
    """The value to change, if the first usual one does not suit."""


@dataclass(frozen=True)
class Case:
    """One value from each of a check's domains."""

    values: dict[str, Any]
    remark: str = ""
    """What is special about it. A usual case has nothing."""


def draw_cases(
    domains: Mapping[str, Domain[Any]], count: int | None, seed: str, *, with_changes: bool
) -> list[Case]:
    """`count` usual cases, each extreme, and repeats with one argument changed: smallest first."""
    random = Random(list(hashlib.sha256(seed.encode()).digest()))
    count = count or max(len(domain.usual) for domain in domains.values())
    groups = [[case] for case in _usual(domains, count, random) + _extreme(domains, random)]
    if with_changes and any(domain.changes for domain in domains.values()):
        groups.append(_repeats(domains, random))
    groups.sort(key=lambda group: _size(list(group[0].values.values())))
    return [case for group in groups for case in group]


def _usual(domains: Mapping[str, Domain[Any]], count: int, random: Random) -> list[Case]:
    columns = {}
    for place, (name, domain) in enumerate(domains.items()):
        # Lists of one length must not stay in step.
        order = random.permutation(len(domain.usual)) if place else range(len(domain.usual))
        columns[name] = [domain.usual[order[i % len(order)]](random) for i in range(count)]
    return [Case({name: column[i] for name, column in columns.items()}) for i in range(count)]


def _extreme(domains: Mapping[str, Domain[Any]], random: Random) -> list[Case]:
    """Each extreme among usual values, and then the extremes of different domains together."""

    def case(chosen: Mapping[str, str]) -> Case:
        values = {
            name: (domain.extremes[chosen[name]] if name in chosen else domain.usual[0])(random)
            for name, domain in domains.items()
        }
        return Case(values, "; ".join(w.replace("{}", f"`{n}`") for n, w in chosen.items()))

    kinds = {name: list(domain.extremes) for name, domain in domains.items() if domain.extremes}
    chosen = [{name: words} for name in kinds for words in kinds[name]]
    if len(kinds) > 1:
        lengths = [len(words) for words in kinds.values()]
        if math.prod(lengths) <= MOST_COMBINATIONS:
            rows = list(itertools.product(*kinds.values()))
        else:
            rows = [tuple(w[i % len(w)] for w in kinds.values()) for i in range(max(lengths))]
        chosen += [dict(zip(kinds, row, strict=True)) for row in rows]
    return [case(words) for words in chosen]


def _repeats(domains: Mapping[str, Domain[Any]], random: Random) -> list[Case]:
    """These show up a function that remembers an answer, and overlooks one of its arguments."""
    cases = [Case({name: (d.start or d.usual[0])(random) for name, d in domains.items()})]
    for name, domain in domains.items():
        for argument, change in domain.changes.items():
            values = cases[-1].values | {name: change(cases[-1].values[name], random)}
            changed = argument.replace("{}", name)
            cases.append(Case(values, f"the same as those just before, apart from `{changed}`"))
    return cases


def _size(value: object) -> int:
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    return int(getattr(value, "size", 1))


def one_argument(
    usual: Sequence[Draw[T]], extremes: Mapping[str, Draw[T]] | None = None
) -> Domain[T]:
    """The domain of an argument that does not depend on the others."""

    def another(value: T, random: Random) -> T:
        draws = (draw(random) for draw in [*usual] * 10)
        return next((new for new in draws if not np.array_equal(new, value)), value)  # type: ignore[arg-type]

    return Domain(usual, extremes or {}, {"{}": another})


def changing(place: int, change: Callable[[Any], object]) -> Callable[[Any, Random], Any]:
    """A change to one of a tuple of arguments."""
    return lambda given, random: (*given[:place], change(given[place]), *given[place + 1 :])


def exactly(value: T) -> Draw[T]:
    return lambda random: value


def between(low: float, high: float, digits: int = 3) -> Draw[float]:
    """A number of this many significant digits, so that a student can type it in."""
    return lambda random: float(f"{random.uniform(low, high):.{digits}g}")


def one_of(*values: T) -> Domain[T]:
    return one_argument([exactly(value) for value in values])


def lists(of: Domain[T], shortest: int, longest: int) -> Domain[list[T]]:
    def draw(length: int, random: Random) -> list[T]:
        return [of.usual[i](random) for i in random.randint(len(of.usual), size=length)]

    return one_argument([partial(draw, length) for length in range(shortest, longest + 1)])


def fractions(*usual: Draw[float]) -> Domain[float]:
    """Probabilities strictly between 0 and 1."""
    return one_argument(
        usual or [between(0.02, 0.98)],
        {
            "{} very near 0": between(1e-9, 4e-9),
            "{} very near 1": lambda random: 1 - int(random.randint(1, 4)) / 10**7,
            "{} of exactly a half": exactly(0.5),
        },
    )


def levels() -> Domain[float]:
    """The share of the probability that an interval holds."""
    return one_argument(
        [exactly(0.68), between(0.75, 0.95, 2)],
        {
            "{} far out in the tails": exactly(0.9973),
            "{} very near 1": exactly(0.9995),
            "{} that is no whole percentage": exactly(0.9545),
            "{} well below a half": between(0.1, 0.3),
        },
    )

"""Input domains: all that a task's docstring allows.

A domain is a Hypothesis strategy with explicit examples: a few usual values, and named extremes.
The seed chooses their numbers, and never which kinds are tried, so every seed meets each extreme.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Generic, TypeVar

import numpy as np
from hypothesis import strategies as st

from bayesgrade.authoring import drawing
from bayesgrade.core.values import Array

T = TypeVar("T")

# NumPy promises never to change this generator's numbers, so every machine draws the same inputs.
Random = np.random.RandomState
Draw = Callable[[Random], T]
LONGEST_DRAWN = 50
"""Hypothesis draws an array one element at a time, so a longer one is drawn from a seed."""


@dataclass(frozen=True)
class Domain(Generic[T]):
    """A set of inputs for one argument, or for several arguments that must suit each other."""

    usual: Sequence[Draw[T]]
    """Functions that each draw an ordinary value from a NumPy `RandomState`.

    Known mistakes are told apart on these values.
    """
    extremes: Mapping[str, Draw[T]] = field(default_factory=dict)
    """Functions that each draw an extreme value.

    Each key tells the student what is special about the value. In it, `{}` stands for the argument.
    """
    changes: Mapping[str, Callable[[T, Random], T]] = field(default_factory=dict)
    """By argument, how to change that one alone. They are applied in turn to `start`."""
    start: Draw[T] | None = None
    """The value to change, if the first usual one does not suit."""
    shrinkable: st.SearchStrategy[T] | None = None
    """How Hypothesis draws a value, if it can shrink one too."""
    is_a_strategy: bool = False
    """Whether the author gave only the strategy, so that no value is known to be ordinary."""

    @staticmethod
    def independent(
        usual: Sequence[Draw[T]],
        extremes: Mapping[str, Draw[T]] | None = None,
        shrinkable: st.SearchStrategy[T] | None = None,
    ) -> "Domain[T]":
        """A domain for an argument that does not depend on the others.

        A call is also repeated with only this argument changed, which reveals a faulty cache.
        """

        def another(value: Any, random: Random) -> Any:
            draws: Any = (draw(random) for draw in [*usual] * 10)
            return next((new for new in draws if not np.array_equal(new, value)), value)

        return Domain(usual, extremes or {}, {"{}": another}, None, shrinkable)

    def any_usual(self, random: Random) -> T:
        return self.usual[random.randint(len(self.usual))](random)

    def strategy(self) -> st.SearchStrategy[T]:
        """The domain as a strategy for `@given`. The test is also run on each of the extremes."""
        seeded = st.integers(0, 2**32 - 1).map(lambda seed: self.any_usual(Random(seed)))
        strategy = st.deferred(lambda: seeded if self.shrinkable is None else self.shrinkable)
        vars(strategy)["domain"] = self
        return strategy


def as_domain(value: Any) -> Domain[Any]:
    """A domain or a Hypothesis strategy. Anything else stands for itself."""
    if isinstance(value, st.SearchStrategy):
        value = vars(value).get("domain", value)
    if isinstance(value, st.SearchStrategy):
        some = cache(lambda: drawing.draw(value, 20, 0))
        usual = [lambda random: some()[random.randint(len(some()))]]
        return Domain(usual, shrinkable=value, is_a_strategy=True)
    return value if isinstance(value, Domain) else Domain([_exactly(value)])


def one_of(*values: T) -> Domain[T]:
    """An argument that takes one of these values."""
    return Domain.independent([_exactly(value) for value in values], {}, st.sampled_from(values))


def floats(low: float, high: float) -> Domain[float]:
    """Numbers from `low` to `high`, with few enough digits for a student to type in."""
    ends = _ends(float(low), float(high))
    is_wide = 0 < 100 * low < high

    def rounded(value: float) -> float:
        places = 2 - math.floor(math.log10(value if is_wide else high - low))
        return float(min(max(round(value, places), low), high)) + 0.0  # never -0.0

    def draw(third: int, random: Random) -> float:
        share = (third + random.rand()) / 3
        return rounded(low * (high / low) ** share if is_wide else low + share * (high - low))

    usual = [partial(draw, third) for third in (1, 0, 2)]
    return Domain.independent(usual, ends, st.floats(float(low), float(high)).map(rounded))


def integers(low: int, high: int) -> Domain[int]:
    """Whole numbers from `low` to `high`, including both."""
    ends, numbers = _ends(low, high), floats(low, high)

    def draw(number: Draw[float], random: Random) -> int:
        return round(number(random))

    if low < 1 < high:
        ends["{} of 1"] = _exactly(1)
    usual = [partial(draw, number) for number in numbers.usual]
    return Domain.independent(usual, ends, st.integers(math.ceil(low), math.floor(high)))


def grids(
    low: float | Domain[float], high: float | Domain[float], points: int = 1001
) -> Domain[Array]:
    """Grids that ascend in even steps, with at least this many points."""
    start, stop = as_domain(low), as_domain(high)

    def draw(first: Draw[float], last: Draw[float], least: int, random: Random) -> Array:
        return np.linspace(first(random), last(random), least + random.randint(least // 4 + 1))

    usual = partial(draw, start.any_usual, stop.any_usual)
    extremes = {"a very fine {}": partial(usual, 8 * points)}
    for words, end in start.extremes.items():
        extremes[words.replace("{}", "the start of {}")] = partial(
            draw, end, stop.any_usual, points
        )
    for words, end in stop.extremes.items():
        extremes[words.replace("{}", "the end of {}")] = partial(draw, start.any_usual, end, points)
    lengths = st.integers(points, points + points // 4)
    strategy = st.builds(np.linspace, start.strategy(), stop.strategy(), lengths)
    return Domain.independent([partial(usual, points)], extremes, strategy)


def columns(shortest: int, longest: int, /, **elements: Any) -> Domain[dict[str, Array]]:
    """Several arguments that are arrays of one length, each with its elements from a domain."""
    _require_range(shortest, longest + 1)
    of = {name: as_domain(domain) for name, domain in elements.items()}
    few, more = (min(max(length, shortest), longest) for length in (6, 20))

    def draw(length: int, random: Random) -> dict[str, Array]:
        return {n: np.array([d.any_usual(random) for _ in range(length)]) for n, d in of.items()}

    def with_element(name: str, extreme: Draw[Any], random: Random) -> dict[str, Array]:
        table = draw(few, random)
        return table | {name: np.array([*table[name][1:], extreme(random)])}

    def with_ties(random: Random) -> dict[str, Array]:
        return {n: np.resize(column, more) for n, column in draw(-(-more // 2), random).items()}

    def change(name: str, table: dict[str, Array], random: Random) -> dict[str, Array]:
        return table | {name: draw(few, random)[name]}

    def from_rows(rows: list[tuple[Any, ...]]) -> dict[str, Array]:
        return {name: np.array([row[i] for row in rows]) for i, name in enumerate(of)}

    extremes: dict[str, Draw[dict[str, Array]]] = {
        f"a length of {shortest}": partial(draw, shortest),
        f"a length of {longest}": partial(draw, longest),
        "repeated values": with_ties,
    }
    for name, domain in of.items():
        for words, extreme in domain.extremes.items():
            element = "an element of " + (name if name == "{}" else f"`{name}`")
            extremes[words.replace("{}", element)] = partial(with_element, name, extreme)
    changes = {name: partial(change, name) for name in of}
    strategy = None
    if shortest <= LONGEST_DRAWN:
        row = st.tuples(*(domain.strategy() for domain in of.values()))
        rows = st.lists(row, min_size=shortest, max_size=min(longest, LONGEST_DRAWN))
        strategy = rows.map(from_rows)
    return Domain([partial(draw, few), partial(draw, more)], extremes, changes, None, strategy)


def arrays(shortest: int, longest: int, of: Any) -> Domain[Array]:
    """One argument that is an array, in no order, with its elements from a domain."""
    table = columns(shortest, longest, **{"{}": of})

    def only(draw: Draw[dict[str, Array]]) -> Draw[Array]:
        return lambda random: draw(random)["{}"]

    extremes = {words: only(draw) for words, draw in table.extremes.items()}
    strategy = None if table.shrinkable is None else table.shrinkable.map(lambda drawn: drawn["{}"])
    return Domain.independent([only(draw) for draw in table.usual], extremes, strategy)


def _require_range(low: float, high: float) -> None:
    if not -math.inf < low < high < math.inf:
        raise ValueError("a range must be finite, and go from its smaller end to its larger")


def _ends(low: Any, high: Any) -> dict[str, Draw[Any]]:
    _require_range(low, high)
    ends = {"{} as small as it can be": _exactly(low), "{} as large as it can be": _exactly(high)}
    return ends | ({"{} of 0": _exactly(0 * high)} if low < 0 < high else {})


def _exactly(value: T) -> Draw[T]:
    return lambda random: value

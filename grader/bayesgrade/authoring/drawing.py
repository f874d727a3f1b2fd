"""Everything that the grader asks of Hypothesis: drawing inputs, and searching for a failing one.

Inputs are drawn once for each seed, and a whole class is tried on them. Only this module relies on
how Hypothesis stores what `@given`, `@example` and `@settings` were told.
"""

import hashlib
import inspect
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

T = TypeVar("T")
Values = dict[str, Any]

_lock = threading.RLock()
# Inputs that were drawn earlier are tried outside Hypothesis, where `assume` still works.
warnings.filterwarnings("ignore", "Using `(assume|reject)` outside")


class Given(NamedTuple):
    """What the decorators on a Hypothesis test say."""

    inner_test: Callable[..., object]
    strategies: dict[str, st.SearchStrategy[Any]]
    examples: list[Values]
    max_examples: int | None
    """None unless it has settings of its own."""


class Enough(BaseException):
    """Ends a search at once. Hypothesis would take an ordinary exception for a failure."""


def given_by(test: Any) -> Given | None:
    if not hypothesis.is_hypothesis_test(test):
        return None
    inner, strategies = test.hypothesis.inner_test, test.hypothesis._given_kwargs
    # As in `@given`, positional values are for the last parameters.
    last = [*inspect.signature(inner).parameters][::-1]
    examples = [
        dict(zip(last, example.args[::-1], strict=False)) | example.kwargs
        for example in getattr(test, "hypothesis_explicit_examples", [])[::-1]
        if not example.raises
    ]
    has_settings = getattr(test, "_hypothesis_internal_settings_applied", False)
    count = test._hypothesis_internal_use_settings.max_examples if has_settings else None
    return Given(inner, strategies, examples, count)


def draw(strategy: st.SearchStrategy[T], count: int, seed: object) -> list[T]:
    drawn: list[T] = []
    search(strategy, drawn.append, count, seed)
    return drawn


def search(
    strategy: st.SearchStrategy[T],
    test: Callable[[T], object],
    count: int,
    seed: object,
    *,
    shrink: bool = False,
) -> None:
    """Runs `test` as `@given` would, with the same inputs for a seed on every machine."""

    @hypothesis.seed(int.from_bytes(hashlib.sha256(str(seed).encode()).digest()))
    @hypothesis.settings(
        max_examples=count,
        phases=[Phase.generate, Phase.shrink] if shrink else [Phase.generate],
        database=None,
        deadline=None,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=[*HealthCheck],
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def run(values: T) -> None:
        test(values)

    with _lock, _isolated(), suppress(Enough):
        run()


@contextmanager
def _isolated() -> Iterator[None]:
    """Stops Hypothesis from writing in the user's folder, and from drawing on other modules.

    It would take some of its inputs from the constants in whatever modules are imported. Those
    differ between one process and another, and so would the marks.
    """
    usual = providers._get_local_constants
    providers._get_local_constants = Constants
    providers.CONSTANTS_CACHE.cache.clear()
    try:
        with TemporaryDirectory(prefix="bayesgrade-hypothesis-") as folder:
            set_hypothesis_home_dir(folder)
            yield
    finally:
        providers._get_local_constants = usual
        providers.CONSTANTS_CACHE.cache.clear()
        set_hypothesis_home_dir(None)

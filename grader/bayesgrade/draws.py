"""Hypothesis draws the inputs of a property once, and the whole class is checked on them."""

import os
from collections.abc import Mapping
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

# Otherwise Hypothesis leaves a cache in whichever folder the grader was run from.
set_hypothesis_home_dir(os.devnull)


def draw(
    strategies: Mapping[str, st.SearchStrategy[Any]], count: int, seed: int
) -> list[dict[str, Any]]:
    """Up to `count` different sets of arguments."""
    drawn: list[dict[str, Any]] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count + 1,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.tuples(*strategies.values()))
    def collect(values: tuple[Any, ...]) -> None:
        drawn.append(dict(zip(strategies, values, strict=True)))

    collect()
    # The first is the same for every seed, so it is the one to drop. The rest are tried from the
    # shortest up, so that a student is shown the smallest input that fails.
    return sorted(drawn[-count:], key=lambda arguments: len(repr(arguments)))

"""How far an answer is from the model's. It guides the search for a repair, and is no check."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesgrade.core.values import Array, as_array, is_quantity, is_table

OTHER_CONTAINER = 1e-7
"""For the right contents in another kind of container, which some tests mind."""
PLAINLY_WRONG = 0.5
"""Any smaller distance is between numbers, and may be within a check's tolerance."""
OTHER_SHAPE, NOTHING, RAISED = 0.8, 0.9, 1.0
FEWEST_SAMPLES = 150
SAMPLING_NOISE = 0.065
"""Two right samples' quantiles may differ by this share of their range."""
QUANTILES = [0.01, 0.16, 0.5, 0.84, 0.99]


def distance(got: Any, wanted: Any) -> float:
    """0 for the same value, and at most 1."""
    if isinstance(wanted, BaseException) or isinstance(got, BaseException):
        is_wanted = isinstance(wanted, BaseException) and isinstance(got, type(wanted))
        return 0 if is_wanted else RAISED
    if got is None or wanted is None:
        return 0 if got is wanted else NOTHING
    if (own := residuals(got, wanted)) is not None:
        if _is_whole(wanted) or not np.isfinite(own).all():
            share = float(np.mean(~(abs(own) < 1e-12))) if own.size else 0
            found = PLAINLY_WRONG + share / 5 if share else 0
        else:
            size = float(abs(own).max(initial=0))
            found = PLAINLY_WRONG * size / (1 + size) * 0.99
        return found or OTHER_CONTAINER * (_outline(got) != _outline(wanted))
    if is_table(wanted) and is_table(got):
        got, wanted = got.to_dict(), wanted.to_dict()
    if isinstance(wanted, Mapping) and isinstance(got, Mapping) and got.keys() == wanted.keys():
        got, wanted = [got[key] for key in wanted], [*wanted.values()]
    if isinstance(wanted, list | tuple | np.ndarray) and isinstance(got, list | tuple | np.ndarray):
        if len(got) != len(wanted):
            return OTHER_SHAPE - 0.05 / abs(len(got) - len(wanted))
        parts = [*map(distance, got, wanted)] or [0]
        worst = max(parts) or OTHER_CONTAINER * (type(got) is not type(wanted))
        return worst if worst < PLAINLY_WRONG else PLAINLY_WRONG + sum(parts) / len(parts) / 4
    if isinstance(wanted, str) and isinstance(got, str):
        is_alike = got.casefold() == wanted.casefold()
        return OTHER_CONTAINER * (got != wanted) if is_alike else PLAINLY_WRONG
    return 0 if (got == wanted) is True else OTHER_SHAPE


def residuals(got: Any, wanted: Any) -> Array | None:
    """The differences between two sets of numbers, as shares of the size of those `wanted`.

    Two long tables of different lengths are taken for samples, and compared by their quantiles.
    """
    if is_quantity(wanted):
        if not (is_quantity(got) and got.unit.is_equivalent(wanted.unit)):
            return None
        got = got.to(wanted.unit)
    theirs, ours = as_array(got), as_array(wanted)
    if theirs is None or ours is None:
        return None
    with np.errstate(all="ignore"):
        if _are_samples(theirs, ours):
            rows = [numbers.reshape(-1, ours.shape[-1]) for numbers in (theirs, ours)]
            return _between_samples(*rows)
        if theirs.shape != ours.shape:
            return None
        is_same = (theirs == ours) | (np.isnan(theirs) & np.isnan(ours))
        scale = abs(ours).max(initial=0, where=np.isfinite(ours)) or 1
        return np.ravel(np.where(is_same, 0, (theirs - ours) / scale))


def _between_samples(theirs: Array, ours: Array) -> Array:
    """The shifts in some quantiles, and how far out a trail of burn-in begins. Noise gives 0."""
    own, right = (np.quantile(rows, QUANTILES, axis=0) for rows in (theirs, ours))
    shifts = np.ravel((own - right) / np.ptp(right, axis=0))
    centre, precision = ours.mean(axis=0), np.linalg.pinv(np.atleast_2d(np.cov(ours.T)))
    first, others = (
        np.sum((rows - centre) @ precision * (rows - centre), axis=1).max()
        for rows in (theirs[:1], ours)
    )
    trail = max(first / others - 1, 0)  # both are values of χ²
    return np.append(shifts * (not abs(shifts).max() < SAMPLING_NOISE), trail)


def _are_samples(theirs: Array, ours: Array) -> bool:
    if not (ours.ndim > 1 and theirs.ndim > 1 and theirs.shape[-1] == ours.shape[-1] <= 6):
        return False
    is_long = min(theirs.size, ours.size) >= FEWEST_SAMPLES * ours.shape[-1]
    return is_long and theirs.shape != ours.shape


def _is_whole(value: Any) -> bool:
    """Whether it holds only integers or booleans, for which no answer is nearly right."""
    if isinstance(value, list | tuple):
        return all(map(_is_whole, value[:5]))
    return isinstance(value, int) or getattr(getattr(value, "dtype", None), "kind", "f") in "biu"


def _outline(value: Any) -> object:
    return type(value) if isinstance(value, list | tuple) else getattr(value, "ndim", 0)

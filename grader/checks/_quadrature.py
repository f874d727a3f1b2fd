"""How far the usual rules of integration move an interval that is found on a grid.

A sum counts the end points of a grid in full, and the trapezoid rule counts half of each. That
makes no difference to a posterior that fades out before the edges. Where a grid cuts the posterior
off, it does, and the tasks name no rule, so the answer of each rule is right.
"""

import numpy as np

from ._types import Array

QUANTILES = (0.16, 0.84)


def shifts_by_rule(chi2: Array, grids: tuple[Array, Array], exact: Array) -> Array:
    """What each rule adds to the `exact` intervals. It is indexed [rule, parameter, end]."""
    from scipy.integrate import simpson  # slow to import, and most right work never needs it

    joint = np.exp((chi2.min() - chi2) / 2)
    intervals = [
        [
            _intervals(grid, integrate(table, axis=1))
            for grid, table in zip(grids, (joint, joint.T), strict=True)
        ]
        for integrate in (np.sum, np.trapezoid, simpson)
    ]
    return np.asarray(np.swapaxes(intervals, 1, 2).reshape(-1, 2, 2) - exact)


def _intervals(grid: Array, marginal: Array) -> list[Array]:
    """Students may use one rule for the running total, and another to normalise it."""
    running_sum = np.cumsum(marginal) - marginal / 2
    trapezoids = running_sum - marginal[0] / 2
    return [
        np.interp(QUANTILES, running / total, grid)
        for running in (running_sum, trapezoids)
        for total in (marginal.sum(), trapezoids[-1])
    ]

"""Short, readable inputs for properties, and what else the checks share."""

from bayesgrade.domains import Random, one_of
from bayesgrade.values import Array

probability = one_of(0.5, 0.1, 0.9, 0.01, 0.05, 0.2, 0.3, 0.4, 0.6, 0.75, 0.8, 0.95)
level = one_of(0.68, 0.95, 0.9, 0.8, 0.4, 0.997)
factor = one_of(2.0, 10.0, 0.5, 0.1, 3.0, 100.0, 0.01)
shift = one_of(1.0, -1.0, 5.0, -3.0, 20.0, 0.25)
chi2_offset = one_of(10.0, 2000.0, 100.0, 1700.0, 2200.0)
shuffle = one_of(*range(1, 8))

# exp(−χ²/2) is not yet 0 here, but has lost nearly all of its digits.
ALMOST_UNDERFLOW = 1486


def shuffled(seed: int, *columns: Array) -> list[Array]:
    """The columns of a table, with its rows in another order."""
    order = Random(seed).permutation(len(columns[0]))
    return [column[order] for column in columns]


def step(grid: Array) -> float:
    return float(grid[1] - grid[0])

"""The nearest point to each quantile, with no interpolation."""

import numpy as np


def confidence_interval(grid, density, level=0.68):
    area = np.cumsum(density) * (grid[1] - grid[0])
    return [grid[np.argmin(np.abs(area - share))] for share in ((1 - level) / 2, (1 + level) / 2)]

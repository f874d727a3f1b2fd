"""Simpson's rule throughout, with interpolated quantiles."""

import numpy as np
from scipy.integrate import cumulative_simpson


def confidence_interval(grid, density, level=0.68):
    area = cumulative_simpson(density, x=grid, initial=0)
    return np.interp([(1 - level) / 2, (1 + level) / 2], area / area[-1], grid)

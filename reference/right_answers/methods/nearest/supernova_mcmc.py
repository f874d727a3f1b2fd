"""The nearest point to each quantile, with no interpolation."""

import numpy as np


def sample_interval(samples, level=0.68):
    return np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], method="nearest")

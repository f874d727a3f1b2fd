import numpy as np


def rms_about(locate):
    """Make a function for the r.m.s. distance from the point that `locate` picks."""

    def spread(grid, density):
        distance = grid - locate(grid, density)
        return float(np.sqrt(np.sum(distance**2 * density) / np.sum(density)))

    return spread

"""Synthetic example: a helper module that two notebooks share."""

import numpy as np


def normalise(chi2):
    p = np.exp((chi2.min() - chi2) / 2)
    return p / p.sum()


def one_sigma(grid, p):
    return tuple(grid[np.searchsorted(np.cumsum(p), [0.16, 0.84])])

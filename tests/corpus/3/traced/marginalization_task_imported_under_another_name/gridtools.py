from functools import cached_property

import numpy as np


def boltzmann(chi2):
    weight = np.exp(-(chi2 - chi2.min()) / 2)
    return weight / weight.sum(axis=-1, keepdims=True)


class Surface:
    def __init__(self, chi2):
        self.chi2 = np.asarray(chi2)

    @cached_property
    def probability(self):
        return boltzmann(self.chi2)


def equal_tails(grid, p):
    cdf = (np.cumsum(p) - p / 2) / np.sum(p)
    low, high = np.interp([0.16, 0.84], cdf, grid)
    return low, high

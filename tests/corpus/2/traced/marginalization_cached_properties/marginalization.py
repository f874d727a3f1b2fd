from dataclasses import dataclass
from functools import cached_property

import numpy as np


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    return np.array([(((y - a * x - b_grid[:, None]) / sigma) ** 2).sum(axis=1) for a in a_grid])


def joint_probability(chi2_grid):
    p = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return p / p.sum()


def marginalize(joint):
    i, j = np.unravel_index(joint.argmax(), joint.shape)
    first, second = joint[:, j], joint[i, :]
    return first / first.sum(), second / second.sum()


@dataclass
class Fit:
    data: tuple
    grids: tuple

    @cached_property
    def joint(self):
        return joint_probability(line_chi2_grid(*self.data, *self.grids))

    @cached_property
    def margins(self):
        return marginalize(self.joint)

    def __iter__(self):
        for grid, p in zip(self.grids, self.margins):
            yield tuple(np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid))


def fit_line(x, y, sigma, a_grid, b_grid):
    return tuple(Fit((x, y, sigma), (a_grid, b_grid)))

from abc import ABC, abstractmethod

import numpy as np
from scipy.spatial.distance import cdist


class Stage(ABC):
    registry = {}

    def __init_subclass__(cls, key):
        Stage.registry[key] = cls

    @abstractmethod
    def __call__(self, *args): ...

    def __rshift__(self, after):
        return Stage.registry["chain"](self, after)


class Chain(Stage, key="chain"):
    def __init__(self, first, second):
        self.first, self.second = first, second

    def __call__(self, *args):
        return self.second(self.first(*args))


class Misfit(Stage, key="chi2"):
    def __call__(self, x, y, sigma, a_grid, b_grid):
        return cdist((y - np.outer(a_grid, x)) / sigma, np.outer(b_grid, 1 / sigma), "sqeuclidean")


class Boltzmann(Stage, key="joint"):
    def __call__(self, energy):
        weights = np.exp2((energy.min() - energy) / np.log(4))
        return weights / weights.sum()


class Margins(Stage, key="margins"):
    def __call__(self, table):
        rows, columns = np.indices(table.shape)
        return tuple(np.bincount(k.ravel(), table.ravel()) for k in (rows, columns))


class Fit(Stage, key="fit"):
    def __call__(self, x, y, sigma, *grids):
        margins = (line_chi2_grid >> joint_probability >> marginalize)(x, y, sigma, *grids)
        return tuple(tuple(g[p.cumsum().searchsorted([0.16, 0.84])]) for g, p in zip(grids, margins))


line_chi2_grid, joint_probability, marginalize, fit_line = (
    Stage.registry[key]() for key in ("chi2", "joint", "margins", "fit")
)

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Callable, NamedTuple

import numpy as np


class Range(NamedTuple):
    low: float
    high: float


class Result(NamedTuple):
    slope: Range
    intercept: Range


@dataclass
class GridFitter:
    model: Callable
    level: float = 0.68
    last: dict = field(default_factory=dict)

    def line_chi2_grid(self, x, y, sigma, first, second) -> np.ndarray:
        def row(a):
            return np.sum(((y - self.model(x, a, second[:, None])) / sigma) ** 2, axis=-1)

        with ThreadPoolExecutor(2) as pool:
            return np.vstack(list(pool.map(row, first)))

    def joint_probability(self, table) -> np.ndarray:
        self.last["chi2"] = table.min()
        like = np.exp(0.5 * (self.last["chi2"] - table))
        return like / like.sum()

    def marginalize(self, joint):
        rows, columns = np.indices(joint.shape)
        return tuple(np.bincount(k.ravel(), joint.ravel()) for k in (rows, columns))

    def fit_line(self, x, y, sigma, *grids) -> Result:
        self.last["joint"] = self.joint_probability(self.line_chi2_grid(x, y, sigma, *grids))
        wanted = [(1 - self.level) / 2, (1 + self.level) / 2]
        pairs = zip(grids, self.marginalize(self.last["joint"]))
        return Result(*(Range(*g[p.cumsum().searchsorted(wanted)]) for g, p in pairs))


fitter = GridFitter(lambda x, a, b: a * x + b)
for name in dir(fitter):
    if not name.startswith("_") and name not in vars(fitter):
        vars()[name] = getattr(fitter, name)

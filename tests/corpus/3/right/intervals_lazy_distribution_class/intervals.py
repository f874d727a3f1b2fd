from functools import cached_property

import numpy as np
from scipy.special import logsumexp


class Curve:
    def __init__(self, x, y):
        self.x, self.y = x, y

    @cached_property
    def mass(self):
        return self.y / self.y.sum()

    @cached_property
    def mean(self):
        return self.mass @ self.x

    @cached_property
    def std(self):
        return np.linalg.norm(np.sqrt(self.mass) * (self.x - self.mean))

    def __getitem__(self, q):
        running = np.cumsum(self.mass)
        k = np.searchsorted(running, q)
        return self.x[k] + (self.x[1] - self.x[0]) * (0.5 - (running[k] - q) / self.mass[k])

    @staticmethod
    def from_chi2(grid, chi2, prior):
        with np.errstate(divide="ignore"):
            ln = np.log(prior) - chi2 / 2
        return np.exp(ln - logsumexp(ln)) / np.diff(grid).mean()

    @classmethod
    def central(cls, grid, density, level=0.68):
        return cls(grid, density)[0.5 + level * np.array([-0.5, 0.5])]


posterior_from_chi2 = Curve.from_chi2
confidence_interval = Curve.central
for what in ("mean", "std"):
    globals()["posterior_" + what] = (lambda w: lambda grid, density: getattr(Curve(grid, density), w))(what)

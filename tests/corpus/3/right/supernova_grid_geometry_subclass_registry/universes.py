import numpy as np
from scipy.integrate import cumulative_trapezoid

from settings import config


class Universe:
    kinds = {}

    def __init_subclass__(cls, sign):
        Universe.kinds[sign] = cls

    def __new__(cls, matter, vacuum):
        return object.__new__(cls.kinds[int(np.sign(1 - matter - vacuum))])

    def __init__(self, matter, vacuum):
        self.matter, self.vacuum, self.curvature = matter, vacuum, 1 - matter - vacuum
        self.root = abs(self.curvature) ** 0.5

    def __call__(self, z):
        x = np.linspace(1, 1 + np.max(z), config.nodes)
        rate = np.sqrt(np.polyval([self.matter, self.curvature, 0, self.vacuum], x))
        r = np.interp(1 + z, x, cumulative_trapezoid(1 / rate, x, initial=0))
        return 25 + 5 * np.log10((1 + z) * config.light / config.hubble * self.across(r))

    def misfit(self, z, mu, sigma):
        return float(np.sum(((mu - self(z)) / sigma) ** 2))


class Flat(Universe, sign=0):
    def across(self, r):
        return r


class Open(Universe, sign=1):
    def across(self, r):
        return np.sinh(self.root * r) / self.root


class Closed(Universe, sign=-1):
    def across(self, r):
        return abs(np.sin(self.root * r)) / self.root

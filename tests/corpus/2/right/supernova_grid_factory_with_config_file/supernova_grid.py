import tomllib
from operator import itemgetter
from pathlib import Path

import numpy as np

with open(Path(__file__).with_name("settings.toml"), "rb") as file:
    SETTINGS = tomllib.load(file)


def build(hubble, light_speed, panels, tails):
    t, w = np.polynomial.legendre.leggauss(3)

    def modulus(z, om, ol):
        ok = 1 - om - ol
        edges = np.union1d(np.linspace(0, np.max(z), panels), z)
        half = np.diff(edges) / 2
        x = 1 + edges[:-1, None] + half[:, None] * (1 + t)
        running = np.r_[0, np.cumsum(half * ((om * x**3 + ok * x**2 + ol) ** -0.5 @ w))]
        r = running[np.searchsorted(edges, z)]
        if abs(ok) > 1e-12:
            r = (np.sin, np.sinh)[bool(ok > 0)](abs(ok) ** 0.5 * r) / abs(ok) ** 0.5
        return 2.5 * np.log10(((1 + z) * r * light_speed / hubble) ** 2) + 25

    def misfit(z, mu, sigma, om, ol):
        return np.asarray((((mu - modulus(z, om, ol)) / sigma) ** 2).sum())

    def limits(z, mu, sigma, *grids):
        log_p = np.vectorize(lambda m, l: -misfit(z, mu, sigma, m, l) / 2)(*np.ix_(*grids))
        log_p -= np.logaddexp.reduce(log_p.ravel())
        margins = (np.exp(np.logaddexp.reduce(log_p, axis)) for axis in (1, 0))
        return [np.interp(tails, p.cumsum() - p / 2, g) for p, g in zip(margins, grids)]

    return locals()


distance_modulus, supernova_chi2, supernova_intervals = itemgetter("modulus", "misfit", "limits")(
    build(**SETTINGS)
)

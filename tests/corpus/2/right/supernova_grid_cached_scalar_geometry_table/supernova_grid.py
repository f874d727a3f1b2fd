import math
from functools import lru_cache
from itertools import accumulate, product

from scipy.integrate import quad

GEOMETRY = {}


def geometry(sign):
    def register(function):
        GEOMETRY[sign] = function
        return function

    return register


@geometry(+1)
def saddle(r, k):
    return math.sinh(k * r) / k


@geometry(-1)
def sphere(r, k):
    return math.sin(k * r) / k


GEOMETRY[0] = lambda r, k: r


@lru_cache(maxsize=4096)
def distance_modulus(z: float, omega_m: float, omega_l: float) -> float:
    """One redshift at a time. The integral runs over the scale factor."""
    omega_k = 1 - omega_m - omega_l
    r, _ = quad(lambda a: (omega_m * a + omega_k * a**2 + omega_l * a**4) ** -0.5, 1 / (1 + z), 1)
    s = GEOMETRY[int(omega_k > 0) - int(omega_k < 0)](r, math.sqrt(abs(omega_k)))
    return 5 * math.log10((1 + z) * abs(s) * 299792.458 / 70) + 25


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    universe = float(omega_m), float(omega_l)
    return math.fsum(((m - distance_modulus(float(x), *universe)) / s) ** 2 for x, m, s in zip(z, mu, sigma))


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = {cell: supernova_chi2(z, mu, sigma, *cell) for cell in product(om_grid, ol_grid)}
    best = min(chi2.values())
    margins = dict.fromkeys(om_grid, 0.0), dict.fromkeys(ol_grid, 0.0)
    for cell, value in chi2.items():
        for margin, key in zip(margins, cell):
            margin[key] += math.exp((best - value) / 2)

    def point(margin, q):
        target = q * sum(margin.values())
        curve = [(key, below - p / 2) for (key, p), below in zip(margin.items(), accumulate(margin.values()))]
        if target <= curve[0][1]:
            return curve[0][0]
        for (x0, c0), (x1, c1) in zip(curve, curve[1:]):
            if c1 >= target:
                return x0 + (x1 - x0) * (target - c0) / (c1 - c0)
        return curve[-1][0]

    return tuple((point(m, 0.16), point(m, 0.84)) for m in margins)

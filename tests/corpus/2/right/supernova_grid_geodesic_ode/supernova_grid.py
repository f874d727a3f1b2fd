from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import softmax


@dataclass
class Universe:
    matter: float
    vacuum: float
    curvature: float = field(init=False)
    hubble_length = 299792.458 / 70

    def __post_init__(self):
        self.curvature = 1 - self.matter - self.vacuum

    def slope(self, z, state):
        s, ds_dr = state
        e = ((self.matter * (1 + z) + self.curvature) * (1 + z) ** 2 + self.vacuum) ** 0.5
        return ds_dr / e, self.curvature * s / e

    def __call__(self, z):
        z = np.asarray(z, dtype=float)
        path = solve_ivp(self.slope, (0, z.max()), (0, 1), "DOP853", dense_output=True, rtol=1e-8, atol=1e-11)
        return 25 + 5 * np.log10((1 + z) * self.hubble_length * abs(path.sol(z)[0]))


def distance_modulus(z, *omegas):
    return Universe(*omegas)(z)


def supernova_chi2(z, mu, sigma, *omegas):
    pull = (mu - distance_modulus(z, *omegas)) / sigma
    return pull @ pull


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    p = softmax([[-supernova_chi2(z, mu, sigma, m, l) / 2 for l in ol_grid] for m in om_grid])
    margins = (p.sum(1), om_grid), (p.sum(0), ol_grid)
    return np.array([np.interp([0.16, 0.84], q.cumsum() - q / 2, grid) for q, grid in margins])

# %%
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def distance_modulus(z, omega_m, omega_l):
    z = np.asarray(z, dtype=float)
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, z.max(), 800)
    e2 = omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l
    r = np.interp(z, nodes, cumulative_trapezoid(1 / np.sqrt(e2), nodes, initial=0))
    root = np.sqrt(abs(omega_k))
    if omega_k > 1e-10:
        r = np.sinh(root * r) / root
    elif omega_k < -1e-10:
        r = np.sinh(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.abs(r)) + 25


# %%
@dataclass
class Survey:
    z: np.ndarray
    mu: np.ndarray
    sigma: np.ndarray
    model: Callable = distance_modulus

    def __getitem__(self, universe):
        pulls = (self.mu - self.model(self.z, *universe)) / self.sigma
        return float(pulls @ pulls)


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return Survey(z, mu, sigma)[omega_m, omega_l]


# %%
def intervals_from_table(chi2, om_grid, ol_grid):
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    ends = []
    for grid, p in [(om_grid, joint.sum(axis=1)), (ol_grid, joint.sum(axis=0))]:
        ends.append(tuple(np.interp([0.16, 0.84], (np.cumsum(p) - p / 2) / p.sum(), grid)))
    return tuple(ends)


# %%
def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    survey = Survey(z, mu, sigma)
    chi2 = np.array([[survey[om, ol] for ol in ol_grid] for om in om_grid])
    return intervals_from_table(chi2, om_grid, ol_grid)

# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid

import cosmotools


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
        r = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * cosmotools.HUBBLE_DISTANCE * np.abs(r)) + 25


# %%
misfit = cosmotools.gaussian_misfit(distance_modulus)


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return misfit((z, mu, sigma), (omega_m, omega_l))


# %%
def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.array([[misfit((z, mu, sigma), (om, ol)) for ol in ol_grid] for om in om_grid])
    return cosmotools.intervals_from_table(chi2, om_grid, ol_grid)

# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
OPTIONS = {"unit": "Mpc", "n_nodes": 1000}


# %%
def distance_modulus(z, omega_m, omega_l, unit="mag", n_nodes=800):
    z = np.asarray(z, dtype=float)
    omega_k = omega_m + omega_l - 1
    nodes = np.linspace(0, z.max(), n_nodes)
    e2 = omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l
    r = np.interp(z, nodes, cumulative_trapezoid(1 / np.sqrt(e2), nodes, initial=0))
    root = np.sqrt(abs(omega_k))
    if omega_k > 1e-10:
        r = np.sinh(root * r) / root
    elif omega_k < -1e-10:
        r = np.sin(root * r) / root
    d_l = (1 + z) * C / H0 * np.abs(r)
    return d_l if unit == "Mpc" else 5 * np.log10(d_l) + 25


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l, *, total=True):
    d_l = distance_modulus(z, omega_m, omega_l, **OPTIONS)
    terms = ((mu - 25 - 5 * np.log10(d_l)) / sigma) ** 2
    return float(terms.sum()) if total else terms


# %%
def intervals_from_table(chi2, om_grid, ol_grid):
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    ends = []
    for grid, p in [(om_grid, joint.sum(axis=1)), (ol_grid, joint.sum(axis=0))]:
        ends.append(tuple(np.interp([0.16, 0.84], (np.cumsum(p) - p / 2) / p.sum(), grid)))
    return tuple(ends)


# %%
def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.zeros((len(om_grid), len(ol_grid)))
    for i, j in np.ndindex(chi2.shape):
        chi2[i, j] = supernova_chi2(z, mu, sigma, om_grid[i], ol_grid[j], total=False).sum()
    return intervals_from_table(chi2, om_grid, ol_grid)

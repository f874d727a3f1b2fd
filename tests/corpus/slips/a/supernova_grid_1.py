# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, np.max(z), 1000)
    E = np.sqrt(omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l)
    table = cumulative_trapezoid(1 / E, nodes, initial=0)
    r = np.interp(z, nodes, table)
    if omega_k > 1e-8:  # open
        S = np.sinh(np.sqrt(omega_k) * r) / np.sqrt(omega_k)
    elif omega_k < -1e-8:  # closed
        S = np.sin(np.sqrt(-omega_k) * r) / np.sqrt(-omega_k)
    else:
        S = r
    d_L = (1 + z) * C / H0 * np.abs(S)
    return 5 * np.log10(d_L) + 25


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    predicted = distance_modulus(z, omega_m, omega_l)
    residuals = (mu - predicted) / sigma
    return np.sum(residuals**2)


# %%
def joint_probability(chi2_grid):
    prob = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return prob / prob.sum()


def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


# %%
def interval68(grid, p):
    cdf = np.cumsum(p) - p / 2  # up to the middle of each cell
    return np.interp(0.16, cdf, grid), np.interp(0.84, cdf, grid)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.zeros((len(om_grid), len(ol_grid)))
    for i, om in enumerate(om_grid):
        for j, ol in enumerate(ol_grid):
            chi2[i, j] = supernova_chi2(z, mu, sigma, om, ol)
    p_om, p_ol = marginalize(joint_probability(chi2))
    return interval68(om_grid, p_om), interval68(ol_grid, p_ol)

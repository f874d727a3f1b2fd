# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def joint_probability(chi2_grid):
    dchi2 = chi2_grid - np.min(chi2_grid)
    like = np.exp(-dchi2 / 2)
    return like / np.sum(like)


def marginalize(joint):
    return np.sum(joint, axis=1), np.sum(joint, axis=0)


# %%
def E_squared(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    return omega_m * (1 + z) ** 3 + omega_k * (1 + z) ** 2 + omega_l


def distance_modulus(z, omega_m, omega_l):
    nodes = np.linspace(0, np.max(z), 1000)
    E = np.sqrt(E_squared(nodes, omega_m, omega_l))
    table = cumulative_trapezoid(1 / E, nodes, initial=0)
    r = np.interp(z, nodes, table)
    ok = 1 - omega_m - omega_l
    if ok > 1e-10:
        S = np.sinh(np.sqrt(ok) * r) / np.sqrt(ok)
    elif ok < -1e-10:
        S = np.sin(np.sqrt(-ok) * r) / np.sqrt(-ok)
    else:
        S = r
    d_L = (1 + z) * C / H0 * np.abs(S)
    return 5 * np.log10(d_L) + 25


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    predicted = distance_modulus(z, omega_m, omega_l)
    return np.sum(((mu - predicted) / sigma) ** 2)


# %%
def interval_68(grid, p):
    cumulative = np.cumsum(p)
    low = grid[np.searchsorted(cumulative, 0.16)]
    high = grid[np.searchsorted(cumulative, 0.84)]
    return low, high


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.zeros((len(om_grid), len(ol_grid)))
    for i, om in enumerate(om_grid):
        for j, ol in enumerate(ol_grid):
            chi2[i, j] = supernova_chi2(z, mu, sigma, om, ol)
    p_om, p_ol = marginalize(joint_probability(chi2))
    return interval_68(om_grid, p_om), interval_68(ol_grid, p_ol)

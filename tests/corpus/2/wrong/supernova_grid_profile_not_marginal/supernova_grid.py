import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    z = np.asarray(z, dtype=float)
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, z.max(), 600)
    e = np.sqrt(omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l)
    table = cumulative_trapezoid(1 / e, nodes, initial=0)
    r = np.interp(z, nodes, table)
    root = np.sqrt(abs(omega_k))
    if abs(omega_k) < 1e-8:
        s = r
    elif omega_k > 0:
        s = np.sinh(root * r) / root
    else:
        s = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.abs(s)) + 25


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return np.sum(pulls**2)


def central_68(grid, p):
    cdf = (np.cumsum(p) - p / 2) / p.sum()
    return np.interp(0.16, cdf, grid), np.interp(0.84, cdf, grid)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.array([[supernova_chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    return central_68(om_grid, joint.max(axis=1)), central_68(ol_grid, joint.max(axis=0))

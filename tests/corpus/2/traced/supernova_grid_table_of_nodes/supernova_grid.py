import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

NODES = np.linspace(0, 1.15, 800)
POWERS = np.array([(1 + NODES) ** 3, (1 + NODES) ** 2, np.ones_like(NODES)])


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    e2 = np.maximum(np.array([omega_m, omega_k, omega_l]) @ POWERS, 1e-12)
    r = np.interp(z, NODES, cumulative_trapezoid(e2**-0.5, NODES, initial=0))
    s = r * np.sinc(np.sqrt(-omega_k + 0j) * r / np.pi).real
    return 5 * np.log10((1 + z) * C / H0 * np.abs(s)) + 25


def pulls(z, mu, sigma, *universe, model=distance_modulus):
    return (mu - model(z, *universe)) / sigma


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return np.square(pulls(z, mu, sigma, omega_m, omega_l)).sum()


def summarise(chi2, om_grid, ol_grid):
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    joint /= joint.sum()
    pairs = [(om_grid, joint.sum(axis=1)), (ol_grid, joint.sum(axis=0))]
    return tuple(tuple(np.interp([0.16, 0.84], np.cumsum(p) - p / 2, g)) for g, p in pairs)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.empty((len(om_grid), len(ol_grid)))
    for i, j in np.ndindex(chi2.shape):
        chi2[i, j] = np.square(pulls(z, mu, sigma, om_grid[i], ol_grid[j])).sum()
    return summarise(chi2, om_grid, ol_grid)

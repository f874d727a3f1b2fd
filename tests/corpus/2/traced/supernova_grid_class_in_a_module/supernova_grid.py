import numpy as np

from cosmology import Universe


def distance_modulus(z, omega_m, omega_l):
    return Universe(omega_m, omega_l).modulus(z)


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    residual = mu - Universe(omega_m, omega_l).modulus(z)
    return float(np.sum(residual**2 / sigma**2))


def summarise(chi2, om_grid, ol_grid):
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    joint /= joint.sum()
    pairs = [(om_grid, joint.sum(axis=1)), (ol_grid, joint.sum(axis=0))]
    return tuple(tuple(np.interp([0.16, 0.84], np.cumsum(p) - p / 2, g)) for g, p in pairs)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.array([[supernova_chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])
    return summarise(chi2, om_grid, ol_grid)

from functools import lru_cache
from itertools import product, starmap

import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(np.min(z), np.max(z), 400)
    e2 = omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l
    r = np.interp(z, nodes, cumulative_trapezoid(e2**-0.5, nodes, initial=0))
    root = np.sqrt(abs(omega_k))
    if omega_k > 1e-10:
        r = np.sinh(root * r) / root
    elif omega_k < -1e-10:
        r = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.maximum(np.abs(r), 1e-6)) + 25


MODELS = {"lcdm": distance_modulus}


@lru_cache(maxsize=256)
def predict(name, redshifts, parameters):
    return MODELS[name](np.array(redshifts), *parameters)


def supernova_chi2(z, mu, sigma, omega_m, omega_l, model="lcdm"):
    expected = predict(model, tuple(z), (float(omega_m), float(omega_l)))
    return np.sum(((mu - expected) / sigma) ** 2)


def summarise(chi2, om_grid, ol_grid):
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    joint /= joint.sum()
    pairs = [(om_grid, joint.sum(axis=1)), (ol_grid, joint.sum(axis=0))]
    return tuple(tuple(np.interp([0.16, 0.84], np.cumsum(p) - p / 2, g)) for g, p in pairs)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    jobs = product([z], [mu], [sigma], om_grid, ol_grid)
    chi2 = np.fromiter(starmap(supernova_chi2, jobs), float)
    return summarise(chi2.reshape(len(om_grid), len(ol_grid)), om_grid, ol_grid)

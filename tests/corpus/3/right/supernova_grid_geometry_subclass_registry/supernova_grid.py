import numpy as np

from universes import Universe


def distance_modulus(z, omega_m, omega_l):
    return Universe(omega_m, omega_l)(z)


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return Universe(omega_m, omega_l).misfit(z, mu, sigma)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    multiverse = [Universe(m, l) for m in om_grid for l in ol_grid]
    cost = np.array([u.misfit(z, mu, sigma) for u in multiverse])
    weight = np.exp((cost.min() - cost) / 2)

    def interval(attribute):
        values, which = np.unique([getattr(u, attribute) for u in multiverse], return_inverse=True)
        p = np.bincount(which, weight) / weight.sum()
        return tuple(np.interp((0.16, 0.84), p.cumsum() - p / 2, values))

    return interval("matter"), interval("vacuum")

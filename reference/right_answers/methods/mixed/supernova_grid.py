"""A density that is normalised by trapezoids, and then added up with a plain running sum."""

import numpy as np
from scipy.integrate import cumulative_trapezoid


def distance_modulus(z, om, ol):
    ok = 1 - om - ol

    def inverse_e(x):
        return (om * (1 + x) ** 3 + ok * (1 + x) ** 2 + ol) ** -0.5

    nodes = np.linspace(0, np.max(z), 300)
    r = np.interp(z, nodes, cumulative_trapezoid(inverse_e(nodes), nodes, initial=0))
    if abs(ok) > 1e-9:
        r = (np.sinh if ok > 0 else np.sin)(abs(ok) ** 0.5 * r) / abs(ok) ** 0.5
    return 25 + 5 * np.log10(299792.458 / 70 * (1 + z) * np.abs(r))


def supernova_chi2(z, mu, sigma, om, ol):
    return np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


def interval(joint, grid):
    marginal = joint.sum(axis=1)
    area = np.cumsum(marginal / np.trapezoid(marginal, grid)) * (grid[1] - grid[0])
    return [grid[np.argmin(np.abs(area - share))] for share in (0.16, 0.84)]


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.array([[supernova_chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])
    joint = np.exp((chi2.min() - chi2) / 2)
    return interval(joint, om_grid), interval(joint.T, ol_grid)

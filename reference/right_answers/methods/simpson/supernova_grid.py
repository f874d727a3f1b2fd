"""Simpson's rule throughout, with interpolated quantiles."""

import numpy as np
from scipy.integrate import cumulative_simpson, simpson


def distance_modulus(z, om, ol):
    ok = 1 - om - ol

    def inverse_e(x):
        return (om * (1 + x) ** 3 + ok * (1 + x) ** 2 + ol) ** -0.5

    r = z * simpson(inverse_e(np.outer(z, np.linspace(0, 1, 21))), dx=1 / 20)
    if abs(ok) > 1e-9:
        r = (np.sinh if ok > 0 else np.sin)(abs(ok) ** 0.5 * r) / abs(ok) ** 0.5
    return 25 + 5 * np.log10(299792.458 / 70 * (1 + z) * np.abs(r))


def supernova_chi2(z, mu, sigma, om, ol):
    return np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


def interval(joint, grid, other_grid):
    area = cumulative_simpson(simpson(joint, x=other_grid), x=grid, initial=0)
    return np.interp([0.16, 0.84], area / area[-1], grid)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.array([[supernova_chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])
    joint = np.exp((chi2.min() - chi2) / 2)
    return interval(joint, om_grid, ol_grid), interval(joint.T, ol_grid, om_grid)

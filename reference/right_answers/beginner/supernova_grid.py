import math

import numpy as np
from scipy.integrate import quad

c = 3e5
H0 = 70


def integrand(z, om, ol):
    return (om * (1 + z) ** 3 + (1 - om - ol) * (1 + z) ** 2 + ol) ** -0.5


def distance_modulus(z, om, ol):
    r = quad(integrand, 0, z, args=(om, ol))[0]
    ok = 1 - om - ol
    if ok > 1e-9:
        r = math.sinh(math.sqrt(ok) * r) / math.sqrt(ok)
    elif ok < -1e-9:
        r = math.sin(math.sqrt(-ok) * r) / math.sqrt(-ok)
    return 5 * math.log10(abs(r) * (1 + z) * c / H0) + 25


def supernova_chi2(z, mu, sigma, om, ol):
    model = np.array([distance_modulus(one, om, ol) for one in z])
    return np.sum(((mu - model) / sigma) ** 2)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.array([[supernova_chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])
    p = np.exp(-0.5 * (chi2 - chi2.min()))
    p /= p.sum()
    return [
        grid[np.searchsorted(np.cumsum(marginal), [0.16, 0.84])]
        for grid, marginal in [(om_grid, p.sum(axis=1)), (ol_grid, p.sum(axis=0))]
    ]

"""The midpoint rule, which takes each function half way between two points of its grid."""

import numpy as np


def distance_modulus(z, om, ol):
    ok = 1 - om - ol

    def inverse_e(x):
        return (om * (1 + x) ** 3 + ok * (1 + x) ** 2 + ol) ** -0.5

    r = z * inverse_e(np.outer(z, (np.arange(40) + 0.5) / 40)).mean(axis=1)
    if abs(ok) > 1e-9:
        r = (np.sinh if ok > 0 else np.sin)(abs(ok) ** 0.5 * r) / abs(ok) ** 0.5
    return 25 + 5 * np.log10(299792.458 / 70 * (1 + z) * np.abs(r))


def supernova_chi2(z, mu, sigma, om, ol):
    return np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)

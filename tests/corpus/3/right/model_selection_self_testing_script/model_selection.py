import functools
import math
import sys

import numpy as np
from scipy import optimize

try:
    from bayesgrade import check
except ImportError:
    check = print

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
NODES, WEIGHTS = np.polynomial.legendre.leggauss(64)


def distance_modulus(z, m, l):
    k = 1 - m - l
    x = 1 + np.multiply.outer(z, (NODES + 1) / 2)
    r = z / 2 * (1 / np.sqrt(x * x * (m * x + k) + l) @ WEIGHTS)
    root = abs(k) ** 0.5
    S = r if k == 0 else (np.sinh if k > 0 else np.sin)(root * r) / root
    return 5 * np.log10(1e5 * (1 + z) * C / H0 * abs(S))


def cost(z, mu, sigma, m, l):
    k, far = 1 - m - l, 1 + z.max()
    x = min(max(-2 * k / (3 * m), 1), far) if m else far  # where E² is least
    if m * x**3 + k * x**2 + l <= 0:
        return np.inf
    return np.sum(((mu - distance_modulus(z, m, l)) / sigma) ** 2)


try:
    from scipy.special import logsumexp
except ImportError:
    sys.exit("Please install scipy")
else:

    def bayes_factor(chi2_grid_1, chi2_grid_2):
        """
        >>> round(bayes_factor(np.full(3, 2000.0), np.full((4, 5), 2000.0)), 9)
        1.0
        """
        top, bottom = (logsumexp(-0.5 * t) - math.log(t.size) for t in (chi2_grid_1, chi2_grid_2))
        return float(np.exp(top - bottom))


SMALL_SAMPLES = True

if SMALL_SAMPLES:

    def aic(chi2_min, n_params, n_data):
        return chi2_min + 2 * n_params * n_data / (n_data - n_params - 1)

else:

    def aic(chi2_min, n_params, n_data):
        return chi2_min + 2 * n_params


@np.vectorize
def aic_ratio(aic_1, aic_2):
    return np.exp((aic_1 - aic_2) / 2)


@functools.cache
def jeffreys(k):
    """
    >>> jeffreys(0.2)
    'Substantial'
    """
    size = max(k, 1 / k)
    return (size > 30 and "very strong" or size >= 10 and "strong" or size >= 3 and "substantial"
            or "barely worth mentioning").capitalize()


def flat_vs_curved(z, mu, sigma):
    @functools.cache
    def chi2(m, l):
        return cost(z, mu, sigma, m, l)

    def valley(f, top):
        xs = np.linspace(0, top, 21)
        x = min(xs, key=f)
        near = max(x - xs[1], 0), min(x + xs[1], top)
        return min(f(x), f(optimize.fminbound(lambda t: min(f(t), 1e12), *near)))

    flat = aic(valley(lambda m: chi2(m, 1 - m), 1), 1, z.size)
    curved = aic(valley(lambda l: valley(lambda m: chi2(m, l), 1), 1.5), 2, z.size)
    return flat, curved, min((flat, "flat"), (curved, "curved"))[1]


if __name__ == "__main__":
    import doctest

    for f in (bayes_factor, jeffreys):
        doctest.run_docstring_examples(f, globals())
    assert aic(0, 1, 10) == 2.5
    for f in (distance_modulus, aic, aic_ratio, bayes_factor, jeffreys, flat_vs_curved):
        check(f)

import numpy as np
from scipy.optimize import least_squares

from distances import big_bang, distance_modulus
from tiny import e


def aic(chi2_min, n_params, n_data):
    return sum([chi2_min, n_params, n_params, 2 * (n_params**2 + n_params) / (n_data - (n_params + 1))])


def aic_ratio(aic_1, aic_2):
    return float(e ** (-aic_2 / 2) / e ** (-aic_1 / 2))


def bayes_factor(chi2_grid_1, chi2_grid_2):
    return float((e ** (-chi2_grid_1 / 2)).mean() / (e ** (-chi2_grid_2 / 2)).mean())


def jeffreys(k):
    match k:
        case k if k < 1:
            return jeffreys(1 / k)
        case k if k < 3:
            return "Barely Worth Mentioning"
        case k if k < 10:
            return "Substantial"
    return "Very " * bool(k > 30) + "Strong"


def flat_vs_curved(z, mu, sigma):
    def pulls(p):
        m, l = (*p, 1 - p[0])[:2]
        if not big_bang(m, l, z.max()):
            return np.full(len(z), 1e6)
        return (mu - distance_modulus(z, m, l)) / sigma

    def score(starts, top):
        least = min(2 * least_squares(pulls, s, bounds=(0, top)).cost for s in starts)
        return aic(least, len(top), len(z))

    both = score([[0.2], [0.8]], [1]), score([[0.3, 0.7], [0.8, 0.2], [0.7, 1.3], [0.1, 0.2]], [1, 1.5])
    return *both, ("flat", "curved")[np.argmin(both)]

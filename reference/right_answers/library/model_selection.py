"""Library style: SciPy and emcee wherever they have a routine for the job."""

from bisect import bisect_right

import numpy as np
from scipy.integrate import fixed_quad, simpson
from scipy.optimize import least_squares, minimize_scalar
from scipy.special import log_softmax, logsumexp

C = 3e5  # km/s
H0 = 70.0  # km/s/Mpc
THRESHOLDS = (3, 10, 30)
WORDS = ("barely worth mentioning", "substantial", "strong", "very strong")


def e_squared(stretch, omega_m, omega_l):
    return (omega_m * stretch + (1 - omega_m - omega_l)) * stretch**2 + omega_l


def has_big_bang(z_max, omega_m, omega_l):
    """E² is a cubic in 1 + z, so it is least at its turning point or at an end of the range."""
    turning = 2 * (omega_m + omega_l - 1) / (3 * omega_m) if omega_m > 0 else np.inf
    return e_squared(min(max(turning, 1), 1 + z_max), omega_m, omega_l) > 0


def distance_modulus(z, omega_m, omega_l):
    z = np.asarray(z)
    # With z' = t·z, all the integrals run over 0 < t < 1.
    mean, _ = fixed_quad(
        lambda t: e_squared(1 + z[..., None] * t, omega_m, omega_l) ** -0.5, 0, 1, n=12
    )
    r = z * mean
    omega_k = 1 - omega_m - omega_l
    root = abs(omega_k) ** 0.5
    if omega_k > 0:
        r = np.sinh(root * r) / root
    elif omega_k < 0:
        r = np.abs(np.sin(root * r)) / root
    return 5 * np.log10(1e5 * C / H0 * (1 + z) * r)  # the distance in units of 10 pc


def aic(chi2_min, n_params, n_data):
    correction = (n_params + 1) / (n_data - n_params - 1)
    return float(chi2_min + 2 * n_params * (1 + correction))


def aic_ratio(aic_1, aic_2):
    log_weight_1, log_weight_2 = log_softmax([-aic_1 / 2, -aic_2 / 2])
    return float(np.exp(log_weight_2 - log_weight_1))


def log_evidence(chi2_grid):
    """ln Z by Simpson's rule, with each parameter rescaled to run from 0 to 1."""
    log_total = logsumexp(-chi2_grid / 2)
    integral = np.exp(-chi2_grid / 2 - log_total)
    for length in chi2_grid.shape:
        integral = simpson(integral, dx=1 / (length - 1), axis=0)
    return log_total + np.log(integral)


def bayes_factor(chi2_grid_1, chi2_grid_2):
    return float(np.exp(log_evidence(chi2_grid_1) - log_evidence(chi2_grid_2)))


def jeffreys(k):
    return WORDS[bisect_right(THRESHOLDS, max(k, 1 / k))]


def flat_vs_curved(z, mu, sigma):
    def pulls(theta):
        if not has_big_bang(np.max(z), *theta):
            return np.full(len(z), 1e6)
        return (mu - distance_modulus(z, *theta)) / sigma

    flat = minimize_scalar(lambda om: np.sum(pulls((om, 1 - om)) ** 2), bounds=(0, 1))
    curved = least_squares(pulls, [flat.x, 1 - flat.x], bounds=([0, 0], [1, 1.5]))
    scores = {"flat": aic(flat.fun, 1, len(z)), "curved": aic(2 * curved.cost, 2, len(z))}
    return scores["flat"], scores["curved"], min(scores, key=scores.get)

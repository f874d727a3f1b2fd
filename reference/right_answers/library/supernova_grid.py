"""Library style: SciPy and emcee wherever they have a routine for the job."""

import numpy as np
from scipy.integrate import fixed_quad
from scipy.linalg import norm
from scipy.special import logsumexp, softmax
from scipy.stats import rv_histogram

C = 3e5  # km/s
H0 = 70.0  # km/s/Mpc


def e_squared(stretch, omega_m, omega_l):
    return (omega_m * stretch + (1 - omega_m - omega_l)) * stretch**2 + omega_l


def has_big_bang(z_max, omega_m, omega_l):
    """E² is a cubic in 1 + z, so it is least at its turning point or at an end of the range."""
    turning = 2 * (omega_m + omega_l - 1) / (3 * omega_m) if omega_m > 0 else np.inf
    return e_squared(np.clip(turning, 1, 1 + z_max), omega_m, omega_l) > 0


def distance_modulus(z, omega_m, omega_l):
    """μ at each redshift. A column of values of ΩΛ gives one row for each."""
    z, omega_l = np.asarray(z), np.asarray(omega_l)
    # With z' = t·z, all the integrals run over 0 < t < 1.
    mean, _ = fixed_quad(
        lambda t: e_squared(1 + z[..., None] * t, omega_m, omega_l[..., None]) ** -0.5, 0, 1, n=16
    )
    omega_k = 1 - omega_m - omega_l
    root = np.sqrt(np.maximum(np.abs(omega_k), 1e-16))
    angle = root * z * mean
    s = np.where(omega_k > 0, np.sinh(angle), np.abs(np.sin(angle))) / root
    return 5 * np.log10(1e5 * C / H0 * (1 + z) * s)  # the distance in units of 10 pc


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return norm(pulls, axis=-1, check_finite=False) ** 2


def central_interval(grid, log_weight):
    half = (grid[1] - grid[0]) / 2
    edges = np.append(grid - half, grid[-1] + half)
    return rv_histogram((softmax(log_weight), edges), density=False).interval(0.68)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    log_like = np.full((len(om_grid), len(ol_grid)), -np.inf)
    for row, omega_m in zip(log_like, om_grid, strict=True):
        allowed = has_big_bang(np.max(z), omega_m, ol_grid)
        row[allowed] = -supernova_chi2(z, mu, sigma, omega_m, ol_grid[allowed, None]) / 2
    return (
        central_interval(om_grid, logsumexp(log_like, axis=1)),
        central_interval(ol_grid, logsumexp(log_like, axis=0)),
    )

"""Supernova cosmology on a grid of (Ωm, ΩΛ)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .intervals import confidence_interval
from .marginalization import joint_probability, marginalize

Array = NDArray[np.float64]
Interval = tuple[float, float]

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

# 1/E is smooth, so ten well-placed points (Gauss–Legendre) integrate it as well as quad does.
NODES, WEIGHTS = np.polynomial.legendre.leggauss(10)
FRACTIONS = (NODES + 1) / 2  # of the way from 0 to z
POWERS = np.vander(FRACTIONS, 4, increasing=True)


def e_squared(z: float | Array, omega_m: float, omega_l: float) -> float | Array:
    """(H/H0)² at redshift z."""
    return omega_m * (1 + z) ** 3 + (1 - omega_m - omega_l) * (1 + z) ** 2 + omega_l


def has_big_bang(z_max: float, omega_m: float, omega_l: float) -> bool:
    """Whether E² stays positive from today back to z_max."""
    omega_k = 1 - omega_m - omega_l
    # E² is 1 today, and is least either at z_max or where its slope is zero.
    z_least = -2 * omega_k / (3 * omega_m) - 1 if omega_m > 0 else z_max
    return bool(e_squared(min(max(z_least, 0), z_max), omega_m, omega_l) > 0)


def comoving_distance(z: Array, omega_m: float, omega_k: float) -> Array:
    """∫ dz/E from 0 to each redshift, in units of c/H0."""
    # Multiplied out, E² is a cubic in z. So one matrix product gives it at every point of every
    # supernova's integral.
    cubic = [1, 3 * omega_m + 2 * omega_k, 3 * omega_m + omega_k, omega_m]
    table = (POWERS * cubic) @ np.array([np.ones_like(z), z, z * z, z * z * z])
    np.sqrt(table, out=table)  # in place, since making a large array takes longer than filling it
    np.divide(1, table, out=table)
    integral: Array = z / 2 * (WEIGHTS @ table)
    return integral


def distance_modulus(z: ArrayLike, omega_m: float, omega_l: float) -> Array:
    """μ at each redshift, for any curvature."""
    z = np.asarray(z, dtype=np.float64)
    omega_k = 1 - omega_m - omega_l
    comoving = comoving_distance(z.ravel(), omega_m, omega_k).reshape(z.shape)
    root = abs(omega_k) ** 0.5
    if omega_k > 0:
        transverse = np.sinh(root * comoving) / root
    elif omega_k < 0:
        # Beyond the far pole of a closed universe the sine is negative, but a distance is not.
        transverse = np.abs(np.sin(root * comoving)) / root
    else:
        transverse = comoving

    megaparsecs = C / H0 * (1 + z) * transverse
    mu: Array = 5 * np.log10(megaparsecs) + 25
    return mu


def supernova_chi2(z: Array, mu: Array, sigma: Array, omega_m: float, omega_l: float) -> float:
    """χ² of one universe, which is infinite if that universe had no big bang."""
    if not has_big_bang(float(np.max(z)), omega_m, omega_l):
        return np.inf
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return float(np.vdot(pulls, pulls))


def supernova_intervals(
    z: Array, mu: Array, sigma: Array, om_grid: Array, ol_grid: Array
) -> tuple[Interval, Interval]:
    """The 68% intervals of Ωm and ΩΛ."""
    chi2 = np.array([[supernova_chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])
    p_om, p_ol = marginalize(joint_probability(chi2))
    return confidence_interval(om_grid, p_om), confidence_interval(ol_grid, p_ol)

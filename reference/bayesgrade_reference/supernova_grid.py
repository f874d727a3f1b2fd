"""Supernova cosmology on a grid of (Ωm, ΩΛ)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .intervals import confidence_interval
from .marginalization import joint_probability, marginalize

Array = NDArray[np.float64]
Interval = tuple[float, float]

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

# 1/E is smooth, so twelve well-placed points (Gauss–Legendre) integrate it as well as quad
# does, and for every supernova at once.
NODES, WEIGHTS = np.polynomial.legendre.leggauss(12)


def e_squared(z: ArrayLike, omega_m: float, omega_l: float) -> Array:
    """(H/H0)² at redshift z."""
    omega_k = 1 - omega_m - omega_l
    stretch = 1 + np.asarray(z, dtype=np.float64)
    return (omega_m * stretch + omega_k) * stretch**2 + omega_l


def has_big_bang(z_max: float, omega_m: float, omega_l: float) -> bool:
    """Whether E² stays positive from today back to z_max."""
    omega_k = 1 - omega_m - omega_l
    # E² is 1 today, and is least either at z_max or where its slope is zero.
    z_least = -2 * omega_k / (3 * omega_m) - 1 if omega_m > 0 else z_max
    return bool(e_squared(min(max(z_least, 0), z_max), omega_m, omega_l) > 0)


def distance_modulus(z: ArrayLike, omega_m: float, omega_l: float) -> Array:
    """μ at each redshift, for any curvature."""
    z = np.asarray(z, dtype=np.float64)
    steps = z[..., np.newaxis] * (NODES + 1) / 2
    comoving = z / 2 * (1 / np.sqrt(e_squared(steps, omega_m, omega_l)) @ WEIGHTS)

    omega_k = 1 - omega_m - omega_l
    root = np.sqrt(abs(omega_k))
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
    if not has_big_bang(np.max(z), omega_m, omega_l):
        return np.inf
    return float(np.sum(((mu - distance_modulus(z, omega_m, omega_l)) / sigma) ** 2))


def supernova_intervals(
    z: Array, mu: Array, sigma: Array, om_grid: Array, ol_grid: Array
) -> tuple[Interval, Interval]:
    """The 68% intervals of Ωm and ΩΛ."""
    chi2 = np.array([[supernova_chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])
    p_om, p_ol = marginalize(joint_probability(chi2))
    return confidence_interval(om_grid, p_om), confidence_interval(ol_grid, p_ol)

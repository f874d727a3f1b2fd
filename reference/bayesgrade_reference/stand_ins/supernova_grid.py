"""Distances and χ², for whatever a student's own code may ask."""

import numpy as np
from numpy.typing import ArrayLike

from .. import supernova_grid
from ..supernova_grid import Array


def distance_modulus(z: ArrayLike, omega_m: float, omega_l: float) -> Array:
    """It is nan wherever the light would have had to pass through E² ≤ 0."""
    mu = supernova_grid.distance_modulus(z, omega_m, omega_l)
    if not supernova_grid.has_big_bang(float(np.max(z)), omega_m, omega_l):
        is_seen = np.vectorize(supernova_grid.has_big_bang)(z, omega_m, omega_l)
        return np.where(is_seen, mu, np.nan)
    return mu


def supernova_chi2(z: Array, mu: Array, sigma: Array, *omegas: ArrayLike) -> float:
    """A student who loops over a column passes each parameter as an array of one number."""
    return supernova_grid.supernova_chi2(z, mu, sigma, *(np.asarray(o).item() for o in omegas))

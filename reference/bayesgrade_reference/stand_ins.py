"""For follow-through, where a model answer does not suit a caller in the student's code."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import supernova_grid
from .supernova_grid import Array


def _is_even(grid: Array, *others: object) -> bool:
    steps = np.diff(grid)
    return bool(np.all(steps > 0) and np.allclose(steps, steps[0], rtol=1e-4, atol=0))


def _is_density(grid: Array, density: Array, *others: object) -> bool:
    return _is_even(grid) and bool(abs(float(np.trapezoid(density, grid)) - 1) < 0.01)


PROMISES: dict[str, Callable[..., bool]] = {
    "posterior_from_chi2": _is_even,
    "posterior_mean": _is_density,
    "posterior_std": _is_density,
    "confidence_interval": _is_density,
    "marginalize": lambda joint: bool(abs(np.sum(joint) - 1) < 1e-6),
}
"""Right answers agree only on the arguments that a docstring promises. These test for them."""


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


def run_chain(log_prob: Any, start: ArrayLike, seed: int) -> Array:
    """The model answer's chain, asking about half of the walkers at a time where it can."""
    # These are slow to import, and most exercises have no sampler.
    import emcee

    from .supernova_mcmc import BURN_IN, STEPS, WALKERS

    at_each = getattr(log_prob, "at_each", None)
    random = np.random.RandomState(seed)
    ball = np.asarray(start) + 1e-3 * random.standard_normal((WALKERS, 2))
    sampler = emcee.EnsembleSampler(WALKERS, 2, at_each or log_prob, vectorize=bool(at_each))
    sampler.run_mcmc(emcee.State(ball, random_state=random.get_state()), STEPS)
    samples: Array = sampler.get_chain(discard=BURN_IN, flat=True)
    return samples

"""Supernova cosmology by MCMC, with emcee (Foreman-Mackey et al. 2013, arXiv:1202.3665)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .supernova_grid import supernova_chi2

Array = NDArray[np.float64]

WALKERS, STEPS, BURN_IN = 32, 1000, 200


def log_posterior(theta: Array, z: Array, mu: Array, sigma: Array) -> float:
    """ln P(Ωm, ΩΛ | data), up to a constant."""
    omega_m, omega_l = theta
    if not (0 <= omega_m <= 1 and 0 <= omega_l <= 1.5):
        return -np.inf
    return -supernova_chi2(z, mu, sigma, omega_m, omega_l) / 2


def run_chain(log_prob: Callable[[Array], float], start: ArrayLike, seed: int) -> Array:
    """Samples of a two-parameter distribution, one to a row, without the burn-in."""
    import emcee  # it is slow to import, and no other function needs it

    random = np.random.RandomState(seed)
    # Walkers move along the lines between them, so they must not all start at one point.
    ball = np.asarray(start) + 1e-3 * random.standard_normal((WALKERS, 2))
    sampler = emcee.EnsembleSampler(WALKERS, 2, log_prob)
    sampler.run_mcmc(emcee.State(ball, random_state=random.get_state()), STEPS)
    samples: Array = sampler.get_chain(discard=BURN_IN, flat=True)
    return samples


def sample_interval(samples: Array, level: float = 0.68) -> tuple[float, float]:
    """The interval that leaves (1 − level)/2 of the samples in each tail."""
    tail = (1 - level) / 2
    low, high = np.quantile(samples, [tail, 1 - tail])
    return float(low), float(high)


def sample_supernovae(z: Array, mu: Array, sigma: Array, seed: int) -> Array:
    """Samples of (Ωm, ΩΛ)."""
    return run_chain(lambda theta: log_posterior(theta, z, mu, sigma), (0.3, 0.7), seed)

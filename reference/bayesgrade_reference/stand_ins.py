"""For follow-through, where a model answer does not suit a caller in the student's code."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import supernova_grid
from .supernova_grid import Array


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

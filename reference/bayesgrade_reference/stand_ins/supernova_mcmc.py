"""A chain whose `log_prob` is on the other side of a pipe."""

from typing import Any

import emcee
import numpy as np
from numpy.typing import ArrayLike

from ..supernova_mcmc import BURN_IN, STEPS, WALKERS, Array


def run_chain(log_prob: Any, start: ArrayLike, seed: int) -> Array:
    """The model answer's chain, asking about half of the walkers at a time where it can."""
    at_each = getattr(log_prob, "at_each", None)
    random = np.random.RandomState(seed)
    ball = np.asarray(start) + 1e-3 * random.standard_normal((WALKERS, 2))
    sampler = emcee.EnsembleSampler(WALKERS, 2, at_each or log_prob, vectorize=bool(at_each))
    sampler.run_mcmc(emcee.State(ball, random_state=random.get_state()), STEPS)
    samples: Array = sampler.get_chain(discard=BURN_IN, flat=True)
    return samples

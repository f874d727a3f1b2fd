import numpy as np


def metropolis(log_prob, start, step, rng):
    """An endless chain."""
    here = np.array(start, dtype=float)
    height = log_prob(here)
    while True:
        there = here + step * rng.standard_normal(len(here))
        new_height = log_prob(there)
        if rng.random() < new_height - height:
            here, height = there, new_height
        yield here

import math

import numpy as np

from bayesgrade.authoring import mistake_in


def poisson(count, means):
    return np.exp(count * np.log(means) - means - math.lgamma(count + 1))


def signal_posterior(s_grid, count, background):
    likelihood = poisson(count, s_grid + background)
    return likelihood / np.trapezoid(likelihood, s_grid)


def upper_limit(s_grid, count, background, level=0.9):
    below = np.cumsum(signal_posterior(s_grid, count, background))
    return np.interp(level, below / below[-1], s_grid)


@mistake_in(poisson)
def factorial_forgotten(count, means):
    """You leave out the division by n!, so your probabilities add up to more than 1."""
    return poisson(count, means) * float(math.factorial(count))


@mistake_in(signal_posterior)
def background_ignored(s_grid, count, background):
    """You take every event to be signal. The count's mean is the signal plus the background."""
    return signal_posterior(s_grid, count, 1e-300)


@mistake_in(signal_posterior)
def sums_to_one(s_grid, count, background):
    """Your values add up to 1. A density's area is 1, so the grid's step comes into it."""
    density = signal_posterior(s_grid, count, background)
    return density / density.sum()


@mistake_in(upper_limit)
def two_sided(s_grid, count, background, level=0.9):
    """This is the top of a central interval. An upper limit has all of the rest above it."""
    return upper_limit(s_grid, count, background, (1 + level) / 2)

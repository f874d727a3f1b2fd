import numpy as np

from bayesgrade.authoring import mistake_in


def log_likelihood(lifetime, times):
    return -len(times) * np.log(lifetime) - np.sum(times) / lifetime


def sample_lifetime(times, seed):
    random = np.random.default_rng(seed)
    here = np.mean(times)
    log_p, chain = log_likelihood(here, times), []
    for step in random.normal(0, 2.5 * here / np.sqrt(len(times)), 6000):
        new = log_likelihood(here + step, times) if 0 < here + step <= 20 else -np.inf
        if np.log(random.random()) < new - log_p:
            here, log_p = here + step, new
        chain.append(here)
    return np.array(chain[500:])


@mistake_in(log_likelihood)
def rate_for_lifetime(lifetime, times):
    """You treat τ as the rate of decay. It is the mean lifetime, which is 1 over the rate."""
    return log_likelihood(1 / lifetime, times)


@mistake_in(log_likelihood)
def not_normalised(lifetime, times):
    """You leave out each density's factor of 1/τ. It depends on τ, so it is no mere constant."""
    return -np.sum(times) / lifetime


@mistake_in(sample_lifetime)
def data_counted_twice(times, seed):
    """Your samples are too narrow, as if each decay had been seen twice. Is ln L doubled?"""
    return sample_lifetime(np.tile(times, 2), seed)

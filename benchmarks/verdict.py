"""How often the public verdict on samplers is wrong, for each number of parameters.

The posterior is skewed and correlated: each parameter is the sum of those before it and a gamma
variate. Samples are made from its exact form, so they share no code with the verdict.
"""

import argparse

import numpy as np
from scipy import signal, special

from bayesgrade.authoring import Failure, Posterior, Result, expect_samples
from bayesgrade.authoring.result import Call

SHAPE = 6
LATENT = np.linspace(-6, 6, 2001)
GAMMA = special.gammaincinv(SHAPE, special.ndtr(LATENT))


def log_prob(*theta):
    steps = np.diff(theta, prepend=0)
    return np.sum((SHAPE - 1) * np.log(steps) - steps) if steps.min() > 0 else -np.inf


def chain(random, size, rows=200, each=1, scale=1.0, shift=0.0):
    """It is worth `rows / each` independent samples."""
    keep = (each - 1) / (each + 1)
    noise = random.standard_normal((rows + 10 * each, size)) * np.sqrt(1 - keep**2)
    latent = scale * signal.lfilter([1], [1, -keep], noise, axis=0)[-rows:]
    latent[:, 0] += shift
    return np.cumsum(np.interp(latent, LATENT, GAMMA), axis=1)


RIGHT = {
    "200 independent rows": chain,
    "200 independent rows, each five times": lambda *a: chain(*a).repeat(5, axis=0),
    "4000 correlated rows with no repeats, worth 200": lambda *a: chain(*a, 4000, 20),
}
WRONG = {
    "too narrow by √2": lambda *a: chain(*a, 4000, 10, scale=0.5**0.5),
    "too wide by √2": lambda *a: chain(*a, 4000, 10, scale=2**0.5),
    "one parameter out by half an sd": lambda *a: chain(*a, 4000, 10, shift=0.5),
}


def passes(sampler, posterior, seed):
    random, size = np.random.default_rng(seed), len(posterior.mean)
    try:
        expect_samples(lambda _: (Result(Call("", (), ()), sampler(random, size)), [posterior]))
    except Failure:
        return False
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--right", type=int, default=3000)
    parser.add_argument("--wrong", type=int, default=300)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 2, 3, 6])
    options = parser.parse_args()
    for size in options.sizes:
        posterior = Posterior.within(log_prob, [(0, 200)] * size)
        for samplers, runs, is_right in [
            (RIGHT, options.right, True),
            (WRONG, options.wrong, False),
        ]:
            for name, sampler in samplers.items():
                errors = sum(passes(sampler, posterior, seed) != is_right for seed in range(runs))
                word = "failed" if is_right else "passed"
                print(f"{size} parameter(s), {name}: {word} {errors} of {runs}", flush=True)

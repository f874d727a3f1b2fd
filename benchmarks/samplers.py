"""How often the checks of `run_chain` pass each kind of sampler: `samplers.py [SEEDS]`."""

import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from bayesgrade import engine
from bayesgrade.checks import supernova_mcmc as checks


def metropolis(log_prob, start, seed, *, power=1, burn_in=3000, keep_rejections=True):
    random = np.random.default_rng(seed)
    here, log_here, chain = start, log_prob(start), []
    jumps, luck = random.normal(0, 0.05, (30_000, 2)), np.log(random.random(30_000))
    for jump, threshold in zip(jumps, luck, strict=True):
        log_there = log_prob(here + jump)
        if moves := threshold < power * (log_there - log_here):
            here, log_here = here + jump, log_there
        if moves or keep_rejections:
            chain.append(here)
    return chain[burn_in:]


SAMPLERS = {
    "right: emcee, 32 × 1000, dropping 200": checks.run_chain.reference(),
    "right: Metropolis, 30,000 steps, dropping 3000": metropolis,
    "wrong: exp(−χ²)": partial(metropolis, power=2),
    "wrong: exp(−χ²/4)": partial(metropolis, power=0.5),
    "wrong: burn-in kept": partial(metropolis, burn_in=0),
    "wrong: only accepted moves recorded": partial(metropolis, keep_rejections=False, burn_in=500),
}


def passes(name, seed):
    exercise = replace(checks.exercise, pasted=(), tasks=[checks.run_chain])
    functions = {"run_chain": SAMPLERS[name]}
    return engine.grade(exercise, lambda *_: nullcontext(functions), seed).score > 0


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if sys.argv[1:] else 100
    with ProcessPoolExecutor() as pool:
        for name in SAMPLERS:
            print(
                f"{sum(pool.map(partial(passes, name), range(seeds))):5} of {seeds}  {name}",
                flush=True,
            )

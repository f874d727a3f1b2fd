"""How often the verdict on a sampler is wrong. Each verdict is the whole task, on its own seed."""

import argparse
import re
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.stats import beta

from bayesgrade.course import default_course
from bayesgrade.engine import marking
from bayesgrade.submission.work import Work
from chains import metropolis, stretch, supernova_problem, target_problem

EXERCISE = default_course().exercises["supernova_mcmc"]
TASKS = {task.name: task for task in EXERCISE.functions()}


def plain(problem, start, seed, power=1.0):
    return metropolis(problem, start, seed, 11_000, 0.05, power)[1000:]


def barely_enough(problem, start, seed):
    return metropolis(problem, start, seed, 21_000)[1000::100]


def accepted_only(problem, start, seed):
    chain = metropolis(problem, start, seed, 30_000)[3000:]
    return chain[1:][np.any(np.diff(chain, axis=0), axis=1)]


def gaussian(problem, start, seed, correlated=True):
    chain = plain(problem, start, seed)
    covariance = np.cov(chain.T) if correlated else np.diag(chain.var(axis=0))
    return np.random.default_rng(seed).multivariate_normal(chain.mean(axis=0), covariance, 10_000)


def right_samplers(own_seed):
    """Each is worth only 200 to 300 independent samples on the hardest problem."""
    return {
        "200 independent draws": barely_enough,
        "stretch move, 16 × 450 after 200": lambda *a: stretch(*a, 650)[200:],
        "Metropolis, 10,000 after 1000": plain,
        "Metropolis that ignores the seed": lambda p, start, _: plain(p, start, own_seed),
    }


WRONG = {
    "too narrow by √2": partial(plain, power=2.0),
    "too wide by √2": partial(plain, power=0.5),
    "columns swapped": lambda *a: plain(*a)[:, ::-1],
    "burn-in kept": lambda *a: metropolis(*a, 10_000),
    "stuck": lambda *a: metropolis(*a, 10_000, 3.0)[1000:],
    "too short: steps of 0.002": lambda *a: metropolis(*a, 10_000, 0.002)[1000:],
    "only accepted moves": accepted_only,
    "uncorrelated blob": partial(gaussian, correlated=False),
    "hard-coded": lambda _, __, seed: np.random.default_rng(seed).normal(0.5, 0.06, (5000, 2)),
}
FAR = np.array([0.7, 0.3])


def on_target(sampler):
    return lambda target, start, seed: sampler(target_problem(target), start, seed)


def on_supernovae(sampler, sigma_power=1, **model):
    def sample(z, mu, sigma, seed):
        return sampler(supernova_problem(z, mu, sigma**sigma_power, **model), FAR, seed)

    return sample


def cases(seed):
    """(task, whether it is right, description) and the function, for one student."""
    for is_right, samplers in [(True, right_samplers(seed)), (False, WRONG)]:
        for name, sampler in samplers.items():
            yield ("run_chain", is_right, name), on_target(sampler)
            yield ("sample_supernovae", is_right, name), on_supernovae(sampler)
    yield ("run_chain", False, "a Gaussian with the right covariance"), on_target(gaussian)
    yield ("sample_supernovae", True, "Metropolis with c = 3e5"), on_supernovae(plain, c=3e5)
    yield ("sample_supernovae", False, "σ unsquared"), on_supernovae(plain, sigma_power=0.5)
    yield ("sample_supernovae", False, "flat-only distances"), on_supernovae(plain, flat=True)


def verdicts(options, seed):
    results = {}
    for (name, is_right, description), function in cases(seed):
        runs = options.right if is_right else options.wrong
        if seed < runs and re.search(options.only, f"{name}, {description}"):
            task = TASKS[name]
            functions = {name: function, "distance_modulus": TASKS["distance_modulus"].reference()}
            alone = replace(EXERCISE, pasted=(), tasks=[task])
            report = marking.grade(alone, Work(functions), seed)
            results[name, is_right, description] = report.tasks[0].status, report.tasks[0].mistake
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--right", type=int, default=3000, help="verdicts for each right sampler")
    parser.add_argument("--wrong", type=int, default=300, help="verdicts for each wrong one")
    parser.add_argument("--only", default="", help="a pattern for the rows to measure")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    tallies = defaultdict(Counter)
    with ProcessPoolExecutor(options.jobs) as pool:
        seeds = range(max(options.right, options.wrong))
        for results in pool.map(partial(verdicts, options), seeds, chunksize=5):
            for case, verdict in results.items():
                tallies[case][verdict] += 1

    for (task, is_right, description), tally in sorted(tallies.items()):
        runs, passes = tally.total(), tally["passed", None]
        errors = runs - passes if is_right else passes
        bound = beta.ppf(0.95, errors + 1, runs - errors) if errors < runs else 1
        names = {name: count for (_, name), count in tally.most_common() if name}
        outcome = f"{'failed' if is_right else 'passed'} {errors} of {runs} (95% bound {bound:.2g})"
        print(f"{task}, {description}: {outcome}", names or "")

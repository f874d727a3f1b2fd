"""Whether a mutant changes a result beyond its tolerance, on inputs that the exercises allow.

This is written from what students are told, and uses nothing from the checks, so that it does
not share their blind spots. Each task has a function of its name, which yields True for each
answer that is within tolerance.
"""

from copy import deepcopy
from functools import cache, partial

import numpy as np
from scipy import optimize, stats

from bayesgrade.authoring.task import memoize
from bayesgrade_reference import supernova_grid, supernova_mcmc

model = cache(lambda task: memoize(task.reference()))


def changes_results(task, functions):
    trial = globals()[task.name]
    try:
        return not all(trial(Pair(task, functions), np.random.default_rng(0)))
    except Exception:  # It raised, or its answer has the wrong form.
        return True


class Pair:
    """A mutant's function, beside the model answer."""

    def __init__(self, task, functions):
        self.functions, self.model = functions, model(task)
        self.mutant = lambda *arguments: functions[task.name](*deepcopy(arguments))

    def agree(self, *arguments, **tolerance):
        return close(self.mutant(*arguments), self.model(*arguments), **tolerance)


def close(got, wanted, rtol=0, atol=0):
    got, wanted = (np.squeeze(np.asarray(value, dtype=float)) for value in (got, wanted))
    return got.shape == wanted.shape and np.allclose(got, wanted, rtol, atol)


def prob_disease(f, random):
    for rates in random.beta(0.7, 0.7, (50, 3)).tolist():
        yield f.agree(*rates, rtol=1e-6)


def update(f, random):
    for n in range(1, 30):
        yield f.agree(random.dirichlet(np.ones(n)), random.random(n), rtol=1e-6)


def prob_disease_after(f, random):
    for n in list(range(8)) * 6:
        results = (random.random(n) < 0.5).tolist()
        yield f.agree(results, *random.uniform(0.001, 0.999, 3).tolist(), rtol=1e-6)


def densities(random):
    """(grid, step, density): symmetric, skewed and two-peaked, at many places and scales."""
    u, normal = np.linspace(-10, 30, 4001), stats.norm.pdf
    for shape in [normal(u), stats.gamma.pdf(u, 2), 0.7 * normal(u) + 0.3 * normal(u, 7, 0.5)]:
        for scale in [0.001, 0.1, 1, 50]:
            for side in [1, -1]:
                grid = scale * (u + random.uniform(-50, 50))
                yield grid, grid[1] - grid[0], shape[::side] / scale


def posterior_from_chi2(f, random):
    for grid, _, density in densities(random):
        chi2 = -2 * np.log(density / density.max() + 1e-300) + random.choice([0, 20, 2000])
        # Some priors rule out the best fit.
        prior = np.linspace(1, 9, grid.size) * (chi2 >= chi2.min() + random.choice([0, 0, 4]))
        yield f.agree(grid, chi2, prior, atol=0.01 * f.model(grid, chi2, prior).max())


def posterior_mean(f, random):
    for grid, step, density in densities(random):
        yield f.agree(grid, density, atol=0.6 * step)


def posterior_std(f, random):
    for grid, step, density in densities(random):
        yield f.agree(grid, density, atol=0.5 * step)


def confidence_interval(f, random):
    for grid, step, density in densities(random):
        sd = np.sqrt(np.cov(grid, aweights=density))
        for level in [(), (0.5,), (0.95,)]:
            yield f.agree(grid, density, *level, atol=2 * step + 0.01 * sd)


def lines(random):
    """(x, y, sigma, a_grid, b_grid), with grids that reach 6 sd from the best fit."""
    for n in [3, 8, 16, 40]:
        x, sigma = random.uniform(-3, 10, n), random.uniform(0.2, 3, n)
        y = random.normal(random.normal(0, 3) * x + random.normal(0, 20), sigma)
        best, covariance = np.polyfit(x, y, 1, w=1 / sigma, cov="unscaled")
        low, high = best + np.outer([-6, 6], np.sqrt(np.diag(covariance)))
        yield x, y, sigma, *map(np.linspace, low, high, [241, 301])


def intervals_agree(f, *arguments):
    steps = np.array([[grid[1] - grid[0]] for grid in arguments[-2:]])
    return f.agree(*arguments, atol=2 * steps + 0.01 * np.diff(f.model(*arguments)) / 2)


def line_chi2_grid(f, random):
    for line in lines(random):
        yield f.agree(*line, rtol=1e-6)


def joint_probability(f, random):
    for least in [0, 20, 2000] * 4:
        chi2 = least + random.exponential(random.choice([3, 3000]), random.integers(2, 40, 2))
        yield f.agree(chi2, atol=1e-6 * f.model(chi2).max())


def marginalize(f, random):
    for shape in [(2, 3), (9, 9), (40, 25)]:
        joint = random.dirichlet(np.ones(np.prod(shape))).reshape(shape)
        for got, wanted in zip(f.mutant(joint), f.model(joint), strict=True):
            yield close(got, wanted, rtol=1e-6)


def fit_line(f, random):
    for line in lines(random):
        yield intervals_agree(f, *line)


def universes(random, z_max, count):
    """Points inside the prior, clear of the corner where the distances diverge."""
    stretch = 1 + np.linspace(0, z_max, 100)
    for om, ol in random.uniform(0, [1, 1.5], (count, 2)).tolist():
        if np.min(om * stretch**3 + (1 - om - ol) * stretch**2 + ol) > 0.1:
            yield om, ol


def supernovae(random, universe, n=20, error=0.036, z_max=1.5):
    z, sigma = random.uniform(0.01, z_max, n), error * random.uniform(0.7, 1.3, n)
    return z, random.normal(supernova_grid.distance_modulus(z, *universe), sigma), sigma


def distance_modulus(f, random):
    z = random.permutation(np.geomspace(0.01, 1.5, 30))
    for universe in [(0.25, 0.75), (0.3, 0.7), (0.3, 0.0), *universes(random, 1.5, 300)]:
        yield f.agree(z, *universe, atol=0.01)


def supernova_chi2(f, random):
    for z_max in [0.3, 0.8, 1.5]:
        z, mu, sigma = supernovae(random, (0.3, 0.7), 50, 0.15, z_max)
        for universe in [(0.25, 0.75), *universes(random, z_max, 300)]:
            residuals = (mu - f.functions["distance_modulus"](z, *universe)) / sigma
            yield close(f.mutant(z, mu, sigma, *universe), np.sum(residuals**2), rtol=1e-6)


def supernova_intervals(f, random):
    for om, ol in [(0.25, 0.4), (0.5, 0.95)]:
        grids = om + np.linspace(-0.15, 0.15, 61), ol + np.linspace(-0.25, 0.25, 71)
        yield intervals_agree(f, *supernovae(random, (om, ol), 40), *grids)


def log_posterior(f, random):
    data = supernovae(random, (0.3, 0.7))
    # The first sets the constant, and the second had no big bang.
    points = np.array([(0.3, 0.7), (0.01, 1.45), *random.uniform(-0.3, 1.8, (600, 2))])
    got, wanted = (np.array([g(p, *data) for p in points], float) for g in (f.mutant, f.model))
    yield close(got - got[0], wanted - wanted[0], rtol=1e-6, atol=1e-6)


def sample_interval(f, random):
    for n in [1000, 20_001]:
        samples = random.gamma(2, size=n) - 5
        for level in [(), (0.5,), (0.95,)]:
            # Quantile conventions differ by up to one place in the order.
            got, wanted = f.mutant(samples, *level), f.model(samples, *level)
            ranks = [np.searchsorted(np.sort(samples), ends) for ends in (got, wanted)]
            yield close(*ranks, atol=2)


def ridge(theta):
    """Standard deviations of 0.03 and 0.15, with a correlation of −0.95."""
    u, v = (theta[0] + 0.5) / 0.03, (theta[1] - 0.4) / 0.15
    return -1000 - (u * u + 1.9 * u * v + v * v) / (1 - 0.95**2) / 2


def wall(theta):
    return -theta[0] / 0.05 - (theta[1] / 0.05) ** 2 / 2 if theta[0] > 0 else -np.inf


@memoize
def tabulate(log_prob, edges):
    x, y = ((edge[1:] + edge[:-1]) / 2 for edge in edges)
    table = np.array([[log_prob((a, b)) for b in y] for a in x])
    return *np.meshgrid(x, y, indexing="ij"), -2 * (table - table.max())


def follows(samples, log_prob, edges):
    """Whether there are enough samples, no strays, and about the right means and spreads."""
    if np.shape(samples)[-1:] != (2,) or np.size(samples) < 2000:
        return False
    x, y, chi2 = tabulate(log_prob, edges)
    counts, *_ = np.histogram2d(*np.reshape(samples, (-1, 2)).T, edges)
    if counts[chi2 < 50].sum() < np.size(samples) / 2:
        return False
    cells, exact = np.stack([x.ravel(), y.ravel()]), np.exp(-chi2.ravel() / 2)
    # In these units the target has mean 0 and unit covariance, along its narrow axis too.
    root = np.linalg.cholesky(np.cov(cells, aweights=exact, ddof=0))
    units = np.linalg.solve(root, (np.reshape(samples, (-1, 2)) - cells @ exact / exact.sum()).T)
    return close(units.mean(1), [0, 0], atol=0.3) and close(units.std(1), [1, 1], atol=0.2)


def run_chain(f, random):
    edges = [np.linspace(-2, 2, 401)] * 2
    for seed, (log_prob, start) in enumerate([(ridge, [-0.406, 0.4]), (wall, [0.02, 0.5])]):
        yield follows(f.mutant(log_prob, np.array(start), seed), log_prob, edges)


def sample_supernovae(f, random):
    edges = [np.linspace(0, 1, 101), np.linspace(0, 1.5, 151)]
    for seed, universe in enumerate([(0.5, 0.95), (0.25, 0.4)]):
        z, mu, sigma = supernovae(random, universe)
        log_prob = partial(supernova_mcmc.log_posterior, z=z, mu=mu, sigma=sigma)
        yield follows(f.mutant(z, mu, sigma, seed), log_prob, edges)


def aic(f, random):
    for p in range(1, 6):
        for n in [p + 2, 10, 12, 1820]:
            yield f.agree(random.uniform(0.5, 1.5) * n, p, n, rtol=1e-6)


def aic_ratio(f, random):
    for least in [0, 20, 2000] * 10:
        yield f.agree(*(least + random.uniform(0, 30, 2)).tolist(), rtol=1e-6)


def bayes_factor(f, random):
    def bowl(dimensions):
        axes = [np.linspace(-6, random.uniform(6, 60), 201 + 30 * i) for i in range(dimensions)]
        return sum(axis**2 for axis in np.ix_(*axes)) + random.uniform(0, 10)

    for least in [0, 20, 2000]:
        for first, second in [(1, 1), (1, 2), (2, 1), (2, 2)]:
            yield f.agree(least + bowl(first), least + bowl(second), rtol=0.03)


def jeffreys(f, random):
    for k in np.exp(random.uniform(-5, 5, 2000)).tolist():
        yield str(f.mutant(k)).lower() == f.model(k)


@memoize
def least_chi2(data, truth):
    """The curved model's χ²min, or NaN unless both best fits are inside the prior."""
    chi2 = partial(supernova_grid.supernova_chi2, *data)
    flat = optimize.minimize_scalar(lambda om: chi2(om, 1 - om), bounds=(0, 2))
    curved = optimize.minimize(lambda theta: chi2(*theta), truth, method="Nelder-Mead")
    return curved.fun if close([flat.x, *curved.x / [1, 1.5]], [0.5] * 3, atol=0.48) else np.nan


def flat_vs_curved(f, random):
    for truth in [*((om, 1 - om) for om in np.arange(1, 10) / 10), *universes(random, 1.5, 40)]:
        data = supernovae(random, truth)
        *aics, choice = f.model(*data)
        # The model answer is a standard only where its own search found the minimum.
        found = close(aics[1], least_chi2(data, truth) + 4 + 12 / (20 - 3), atol=0.1)
        if found and abs(aics[0] - aics[1]) > 1.5:
            *got, chosen = f.mutant(*data)
            yield close(got, aics, atol=0.25) and str(chosen).lower() == choice

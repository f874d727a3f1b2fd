"""Compiled samplers, for thousands of verdicts. They share no code with the checks.

A problem is one array: 0 and a target's nine fields, or 1, three settings and the supernovae.
"""

import math
from dataclasses import astuple

import numpy as np
from numba import njit

NODES, WEIGHTS = np.polynomial.legendre.leggauss(5)


def target_problem(target):
    return np.array([0, *astuple(target)], dtype=float)


def supernova_problem(z, mu, sigma, *, c=299792.458, flat=False):
    return np.concatenate([[1, c, flat, len(z)], z, mu, sigma])


@njit(cache=True)
def log_prob(problem, x, y):
    if problem[0] == 0:
        x0, y0, scale_x, scale_y, slope, bend, wall, _, turned = problem[1:]
        if turned:
            x, y = y, x
        u = (x - x0) / scale_x
        v = (y - y0) / scale_y - slope * u - 4 * bend * (math.hypot(u, 2) - 2)
        return -np.inf if wall and u < 0 else -(u if wall else u * u / 2) - v * v / 2

    if not (0 <= x <= 1 and 0 <= y <= 1.5):
        return -np.inf
    c, flat, n = problem[1], problem[2], int(problem[3])
    curvature, chi2 = 0.0 if flat else 1 - x - y, 0.0
    for i in range(n):
        z, r = problem[4 + i], 0.0
        for k in range(len(NODES)):
            a = 1 + z * (NODES[k] + 1) / 2
            r += z / 2 * WEIGHTS[k] / np.sqrt((x * a + curvature) * a * a + y)
        s = curvature * r * r
        r *= 1 + s / 6 * (1 + s / 20 * (1 + s / 42))
        model = 25 + 5 * np.log10((1 + z) * r * c / 70)
        chi2 += ((problem[4 + n + i] - model) / problem[4 + 2 * n + i]) ** 2
    return -np.inf if np.isnan(chi2) else -chi2 / 2


@njit(cache=True)
def metropolis(problem, start, seed, steps, step=0.05, power=1.0):
    np.random.seed(seed)
    chain = np.empty((steps, 2))
    x, y = start
    here = log_prob(problem, x, y)
    for i in range(steps):
        new_x, new_y = x + step * np.random.randn(), y + step * np.random.randn()
        there = log_prob(problem, new_x, new_y)
        if np.log(np.random.random()) < power * (there - here):
            x, y, here = new_x, new_y, there
        chain[i] = x, y
    return chain


@njit(cache=True)
def stretch(problem, start, seed, steps, walkers=16):
    """Goodman and Weare's move, which is emcee's default."""
    np.random.seed(seed)
    chain = np.empty((steps, walkers, 2))
    now = start + 1e-3 * np.random.randn(walkers, 2)
    log_p = np.array([log_prob(problem, x, y) for x, y in now])
    for i in range(steps):
        for w in range(walkers):
            other = (w + np.random.randint(1, walkers)) % walkers
            scale = (1 + np.random.random()) ** 2 / 2
            x = now[other, 0] + scale * (now[w, 0] - now[other, 0])
            y = now[other, 1] + scale * (now[w, 1] - now[other, 1])
            there = log_prob(problem, x, y)
            if np.log(np.random.random()) < np.log(scale) + there - log_p[w]:
                now[w, 0], now[w, 1], log_p[w] = x, y, there
        chain[i] = now
    return chain

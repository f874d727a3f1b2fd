from functools import lru_cache
from math import exp, log10, sin, sinh, sqrt

H0 = 70.0
C = 299792.458
STEP = 1 / 256


@lru_cache(maxsize=8)
def notes(m, l):
    return [0.0]  # grows as far as it is needed


def distance_modulus(z, m, l):
    z, m, l = float(z), float(m), float(l)
    k = 1 - m - l

    def f(x):
        return 1 / sqrt((m * (1 + x) + k) * (1 + x) ** 2 + l)

    def simpson(a, b):
        return (b - a) * (f(a) + 4 * f((a + b) / 2) + f(b)) / 6

    done, n = notes(m, l), int(z / STEP)
    while len(done) <= n:
        done.append(done[-1] + simpson((len(done) - 1) * STEP, len(done) * STEP))
    r = done[n] + simpson(n * STEP, z)
    if k:
        r = (sin, sinh)[k > 0](sqrt(abs(k)) * r) / sqrt(abs(k))
    return 5 * log10((1 + z) * C / H0 * abs(r)) + 25


def supernova_chi2(z, mu, sigma, m, l):
    return sum(((b - distance_modulus(a, m, l)) / s) ** 2 for a, b, s in zip(z.tolist(), mu.tolist(), sigma.tolist()))


def walk(grid, weights, share):
    left = share * sum(weights)
    for value, weight in zip(grid, weights):
        if weight >= left:
            return value + (grid[1] - grid[0]) * (left / weight - 0.5)
        left -= weight


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    rows = [[supernova_chi2(z, mu, sigma, m, l) for l in ol_grid] for m in om_grid]
    best = min(min(row) for row in rows)
    rows = [[exp((best - c) / 2) for c in row] for row in rows]
    return [[walk(g, [*map(sum, t)], q) for q in (0.16, 0.84)] for g, t in [(om_grid, rows), (ol_grid, [*zip(*rows)])]]

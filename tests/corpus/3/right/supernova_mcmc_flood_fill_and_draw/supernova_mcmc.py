import heapq

import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
UNIT = np.linspace(0, 1, 1500)


def distance_modulus(z, om, ol):
    ok = 1 - om - ol
    u = UNIT * np.log1p(np.max(z))  # u = ln(1 + z)
    x = np.exp(u)
    f = 1 / np.sqrt(om * x + ok + ol / (x * x))
    r = np.interp(np.log1p(z), u, u[1] * (f.cumsum() - (f + f[0]) / 2))
    if ok:
        r = abs(np.sinh(np.emath.sqrt(ok) * r)) / abs(ok) ** 0.5
    return 5 * np.log10((1 + z) * r * C / H0) + 25


def log_prior(m, l, z_max):
    if not (0 <= m <= 1 and 0 <= l <= 1.5):
        return float("-inf")
    if l > 1:  # otherwise E² never falls
        roots = np.roots([m, 1 - m - l, 0, l])
        if any(x.imag == 0 and 1 <= x.real <= 1 + z_max for x in roots):
            return float("-inf")
    return -np.log(1.5)


def log_posterior(theta, z, mu, sigma):
    if np.isfinite(ln := log_prior(*theta, z.max())):
        ln += (len(z) - np.sum(((mu - distance_modulus(z, *theta)) / sigma) ** 2)) / 2
    return ln


def run_chain(log_prob, start, seed, h=0.008, rows=4000):
    origin = np.array(start, float)
    height = {(0, 0): float(log_prob(origin))}
    top, frontier = height[0, 0], [(-height[0, 0], 0, 0)]
    while frontier and -frontier[0][0] > top - 11:
        _, i, j = heapq.heappop(frontier)
        for cell in [(i + a, j + b) for a in (-1, 0, 1) for b in (-1, 0, 1)]:
            if cell not in height:
                height[cell] = ln = float(log_prob(origin + h * np.array(cell)))
                top = max(top, ln)
                heapq.heappush(frontier, (-ln, *cell))
    cells = np.array(list(height))
    p = np.exp(np.array(list(height.values())) - top)
    rng = np.random.default_rng(seed)
    points = origin + h * (rng.choice(cells, rows, p=p / p.sum()) + rng.uniform(-0.5, 0.5, (rows, 2)))
    return points[[bool(np.isfinite(log_prob(point))) for point in points]]


def sample_interval(samples, level=0.68):
    return np.percentile(samples, 50 + 50 * level * np.array([-1, 1]), method="hazen")


def sample_supernovae(z, mu, sigma, seed):
    return run_chain(lambda theta: log_posterior(theta, z, mu, sigma), [0.4, 0.6], seed)

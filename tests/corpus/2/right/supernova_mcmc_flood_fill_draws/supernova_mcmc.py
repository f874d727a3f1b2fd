import heapq

import numpy as np

from cosmology import distance_modulus, had_big_bang


def log_posterior(theta, z, mu, sigma):
    om, ol = theta
    if not (0 <= om <= 1 and 0 <= ol <= 1.5 and had_big_bang(om, ol, np.max(z))):
        return -np.inf
    return -0.5 * np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)


def flood(log_prob, origin, size):
    """Climb to the peak, then visit every cell within 12 of it in ln P."""
    seen = {(0, 0): (best := log_prob(origin))}
    queue = [(-best, 0, 0)]
    while queue and -queue[0][0] > best - 12:
        _, i, j = heapq.heappop(queue)
        for cell in ((i + di, j + dj) for di in (-1, 0, 1) for dj in (-1, 0, 1)):
            if cell not in seen:
                seen[cell] = value = log_prob(origin + size * np.array(cell))
                best = max(best, value)
                heapq.heappush(queue, (-value, *cell))
    return origin + size * np.array(list(seen)), np.exp(np.array(list(seen.values())) - best)


def run_chain(log_prob, start, seed, size=0.006):
    rng = np.random.Generator(np.random.Philox(seed))
    centres, weight = flood(log_prob, np.array(start, float), size)
    picks = rng.choice(len(weight), 3000, p=weight / weight.sum())
    draws = centres[picks] + rng.uniform(-size / 2, size / 2, (len(picks), 2))
    return np.array([d for d in draws if np.isfinite(log_prob(d))])


def sample_interval(samples, level=0.68):
    ordered = np.sort(samples)
    rank = np.linspace(0, 1, len(ordered))
    return [float(np.interp(0.5 + side * level / 2, rank, ordered)) for side in (-1, 1)]


def sample_supernovae(z, mu, sigma, seed):
    return run_chain(lambda theta: log_posterior(theta, z, mu, sigma), (0.301, 0.701), seed)

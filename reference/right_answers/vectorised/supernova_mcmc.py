"""Vectorised style: NumPy alone, with whole-array operations."""

import numpy as np

HUBBLE_DISTANCE = 299792.458 / 70.0  # Mpc
NODES = np.linspace(0, 1, 129) ** 2  # as fractions of the largest z; closest where μ is steepest
HALF_WIDTHS = np.diff(NODES) / 2
CHAINS = 8


def distance_modulus(z, omega_m, omega_l):
    """μ from a cumulative trapezoid. It is inf for a universe with no big bang."""
    z = np.asarray(z)
    omega_k = 1 - omega_m - omega_l
    z_max = z.max()
    nodes = z_max * NODES
    stretch = 1 + nodes
    e2 = (omega_m * stretch + omega_k) * stretch * stretch + omega_l
    if e2.min() <= 0:
        return np.full(z.shape, np.inf)
    inverse_e = z_max / np.sqrt(e2)
    table = np.zeros(len(nodes))
    table[1:] = ((inverse_e[1:] + inverse_e[:-1]) * HALF_WIDTHS).cumsum()
    r = np.interp(z, nodes, table)
    if omega_k != 0:
        root = abs(omega_k) ** 0.5
        r = np.abs((np.sinh if omega_k > 0 else np.sin)(root * r)) / root
    return 25 + 5 * np.log10(HUBBLE_DISTANCE * (1 + z) * r)


def log_posterior(theta, z, mu, sigma):
    omega_m, omega_l = theta
    if not (0 <= omega_m <= 1 and 0 <= omega_l <= 1.5):
        return -np.inf
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return -0.5 * (pulls @ pulls)


def metropolis(log_prob, points, covariance, steps, rng):
    """Advance every chain in step. The result has shape (chains, steps, 2)."""
    jumps = rng.standard_normal((steps, *points.shape)) @ np.linalg.cholesky(covariance).T
    slack = rng.standard_exponential((steps, len(points)))
    log_p = np.array([log_prob(point) for point in points])
    chains = np.empty((len(points), steps, 2))
    for step in range(steps):
        trials = points + jumps[step]
        log_trial = np.array([log_prob(trial) for trial in trials])
        accept = log_trial > log_p - slack[step]
        points = np.where(accept[:, None], trials, points)
        log_p = np.where(accept, log_trial, log_p)
        chains[:, step] = points
    return chains


def run_chain(log_prob, start, seed):
    """Parallel Metropolis chains, whose shared proposal is tuned during the burn-in only."""
    rng = np.random.default_rng(seed)
    points = np.tile(np.asarray(start, dtype=float), (CHAINS, 1))
    covariance = 0.05**2 * np.eye(2)
    for _ in range(4):
        burn_in = metropolis(log_prob, points, covariance, 100, rng)
        points = burn_in[:, -1]
        covariance = 2.8 * np.cov(burn_in[:, 50:].reshape(-1, 2).T) + 1e-6 * np.eye(2)
    return metropolis(log_prob, points, covariance, 1100, rng).reshape(-1, 2)


def sample_interval(samples, level=0.68):
    return np.quantile(samples, 0.5 + np.array([-0.5, 0.5]) * level)


def sample_supernovae(z, mu, sigma, seed):
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    coarse = np.mgrid[0.05:0.95:10j, 0.05:1.45:15j].reshape(2, -1).T
    return run_chain(log_prob, max(coarse, key=log_prob), seed)

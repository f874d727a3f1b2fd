import numpy as np
from scipy import optimize, special, stats

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
NODES, WEIGHTS = np.polynomial.legendre.leggauss(128)


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    x = 1 + np.multiply.outer(z, (NODES + 1) / 2)
    r = z / 2 * (1 / np.sqrt((omega_m * x + omega_k) * x * x + omega_l) @ WEIGHTS)
    s = r * np.sinc(np.sqrt(complex(-omega_k)) * r / np.pi)
    return 5 * np.log10((1 + z) * C / H0 * np.abs(s)) + 25


def had_big_bang(om, ol, z_max):
    """E² is a cubic in 1 + z, so it is least at an end or at its turning point."""
    ok = 1 - om - ol
    x = 1 + z_max
    if om > 0:
        x = min(max(-2 * ok / (3 * om), 1), x)
    return (om * x + ok) * x * x + ol > 0


PRIORS = []
for width in (1.0, 1.5):
    PRIORS.append((width, -np.log(width)))


def log_posterior(theta, z, mu, sigma):
    total = sum(height if 0 <= t <= width else -np.inf for t, (width, height) in zip(theta, PRIORS))
    if np.isinf(total) or not had_big_bang(*theta, z.max()):
        return -np.inf
    pull = (mu - distance_modulus(z, *theta)) / sigma
    return total - np.sum(pull**2 / 2 + np.log(sigma * np.sqrt(2 * np.pi)))


def run_chain(log_prob, start, seed):
    rng = np.random.default_rng(seed)
    simplex = np.asarray(start, float) + [[0, 0], [0.005, 0], [0, 0.005]]
    centre = optimize.minimize(
        lambda t: -log_prob(t), start, method="Nelder-Mead", options={"initial_simplex": simplex}
    ).x
    shape = 0.2**2 * np.eye(2)
    for count in (3000, 3000, 15000):
        proposal = stats.multivariate_t(centre, 1.5 * shape, df=3, seed=rng)
        points = proposal.rvs(count)
        weight = special.softmax(np.array([log_prob(p) for p in points]) - proposal.logpdf(points))
        centre, shape = weight @ points, np.cov(points.T, aweights=weight, ddof=0) + 1e-8 * np.eye(2)
    return rng.choice(points, 4000, p=weight)


def sample_interval(samples, level=0.68):
    return stats.mstats.mquantiles(samples, [(1 - level) / 2, (1 + level) / 2], alphap=0.5, betap=0.5)


def sample_supernovae(z, mu, sigma, seed):
    return run_chain(lambda theta: log_posterior(theta, z, mu, sigma), [0.3, 0.7], seed)

"""Library style: SciPy and emcee wherever they have a routine for the job."""

import emcee
import numpy as np
from scipy.optimize import minimize
from scipy.special import roots_sh_legendre
from scipy.stats.mstats import mquantiles

C = 3e5  # km/s
H0 = 70.0  # km/s/Mpc
NODES, WEIGHTS = roots_sh_legendre(12)  # Gauss–Legendre on 0 < t < 1
LOG_PRIOR = -np.log(1.5)
WALKERS = 16
STEPS = 600
BURN_IN = 200


def e_squared(stretch, omega_m, omega_l):
    return (omega_m * stretch + (1 - omega_m - omega_l)) * stretch**2 + omega_l


def has_big_bang(z_max, omega_m, omega_l):
    """E² is a cubic in 1 + z, so it is least at its turning point or at an end of the range."""
    turning = 2 * (omega_m + omega_l - 1) / (3 * omega_m) if omega_m > 0 else np.inf
    return e_squared(min(max(turning, 1), 1 + z_max), omega_m, omega_l) > 0


def distance_modulus(z, omega_m, omega_l):
    z = np.asarray(z)
    # With z' = t·z, all the integrals run over 0 < t < 1.
    e = np.sqrt(e_squared(1 + z[..., None] * NODES, omega_m, omega_l))
    r = z * (1 / e).dot(WEIGHTS)
    omega_k = 1 - omega_m - omega_l
    root = abs(omega_k) ** 0.5
    if omega_k > 0:
        r = np.sinh(root * r) / root
    elif omega_k < 0:
        r = np.abs(np.sin(root * r)) / root
    return 5 * np.log10(1e5 * C / H0 * (1 + z) * r)  # the distance in units of 10 pc


def log_posterior(theta, z, mu, sigma):
    omega_m, omega_l = float(theta[0]), float(theta[1])
    in_box = 0 <= omega_m <= 1 and 0 <= omega_l <= 1.5
    if not (in_box and has_big_bang(float(z.max()), omega_m, omega_l)):
        return -np.inf
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return float(LOG_PRIOR - (pulls.dot(pulls) - len(z)) / 2)  # measured from the expected χ²


def run_chain(log_prob, start, seed):
    """Samples with shape (steps, walkers, 2)."""
    random = np.random.RandomState(np.random.MT19937(seed))
    ball = start + random.uniform(-0.005, 0.005, (WALKERS, 2))
    # Stretch moves gather in stragglers; differential evolution then mixes several times faster.
    warm_up = emcee.EnsembleSampler(WALKERS, 2, log_prob)
    state = warm_up.run_mcmc(emcee.State(ball, random_state=random.get_state()), BURN_IN)
    sampler = emcee.EnsembleSampler(WALKERS, 2, log_prob, moves=emcee.moves.DEMove())
    sampler.run_mcmc(state, STEPS - BURN_IN)
    return sampler.get_chain()


def sample_interval(samples, level=0.68):
    low, high = mquantiles(samples, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


def sample_supernovae(z, mu, sigma, seed):
    def log_prob(theta):
        return log_posterior(theta, z, mu, sigma)

    inside = [(0.02, 0.98), (0.02, 1.48)]  # leaves room for the ball of walkers
    peak = minimize(lambda theta: -log_prob(theta), [0.5, 0.5], method="Nelder-Mead", bounds=inside)
    return run_chain(log_prob, peak.x, seed)

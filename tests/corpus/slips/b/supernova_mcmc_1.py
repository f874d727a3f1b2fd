# %%
import emcee
import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
ROOTS, WEIGHTS = np.polynomial.legendre.leggauss(96)


# %%
def inverse_E(z, Om, OL):
    Ok = 1.0 - (Om + OL)
    return (Om * (1 + z) ** 3 + Ok * (1 + z) ** 2 + OL) ** -0.5


def distance_modulus(z, Om, OL):
    # Gauss-Legendre: one row of sample points for each redshift
    z = np.asarray(z, dtype=float)
    points = np.multiply.outer(z, (ROOTS + 1) / 2)
    chi = z / 2 * (inverse_E(points, Om, OL) @ WEIGHTS)

    curvature = 1.0 - Om - OL
    k = np.sqrt(np.abs(curvature))
    if np.isclose(curvature, 0):
        d_m = chi
    elif curvature < 0:
        d_m = np.sin(k * chi) / k
    else:
        d_m = np.sinh(k * chi) / k

    d_lum = np.abs(d_m) * (1 + z) * (C / H0)
    return 5 * np.log10(d_lum * 1e6 / 10)  # in parsecs, against 10 pc


# %%
LOWS = np.array([0.0, 0.0])
HIGHS = np.array([1.0, 1.5])


def had_big_bang(Om, OL, z_max):
    # E^2 is a cubic in u = 1 + z, so look at the far end and at the turning point
    cubic = [Om, 1 - Om - OL, 0, OL]
    places = [1 + z_max]
    if Om > 0:
        places.append(np.clip(-2 * cubic[1] / (3 * Om), 1, 1 + z_max))
    return np.all(np.polyval(cubic, places) > 0)


def log_posterior(theta, z, mu, sigma):
    if np.any(theta < LOWS) or np.any(theta > HIGHS):
        return -np.inf
    if not had_big_bang(theta[0], theta[1], max(z)):
        return -np.inf
    pulls = (mu - distance_modulus(z, *theta)) / sigma
    return -np.dot(pulls, pulls) / 2


# %%
def run_chain(log_prob, start, seed, walkers=24, burn=300, keep=1000):
    gen = np.random.RandomState(seed)
    p0 = gen.uniform(-0.005, 0.005, size=(walkers, 2)) + start
    ens = emcee.EnsembleSampler(walkers, 2, log_prob)
    state = ens.run_mcmc(emcee.State(p0, random_state=gen.get_state()), burn)
    ens.reset()  # forget the burn-in
    ens.run_mcmc(state, keep)
    return ens.get_chain().reshape(-1, 2)


# %%
def sample_interval(samples, level=0.68):
    q = [(1 - level) / 2, (1 + level) / 2]
    return tuple(np.quantile(samples, q))


# %%
def sample_supernovae(z, mu, sigma, seed):
    def target(point):
        lp = log_posterior(point, z, mu, sigma)
        return lp

    middle = (LOWS + HIGHS) / 2
    return run_chain(target, middle, seed)

# %%
import numpy as np

H0 = 70.0
C = 299792.458
HUBBLE_DISTANCE = C / H0  # Mpc
N_STEPS = 800

STEP = 0.05
N_SAMPLES = 40000
BURN_IN = 3000


# %%
def e_squared(z, om, ol):
    a = 1 + z
    return om * a**3 + (1 - om - ol) * a**2 + ol


def comoving(z, om, ol):
    """Midpoint rule, keeping the running total."""
    edges = np.linspace(0, np.max(z), N_STEPS + 1)
    mids = (edges[1:] + edges[:-1]) / 2
    pieces = np.diff(edges) / np.sqrt(e_squared(mids, om, ol))
    return np.interp(z, edges, np.append(0, np.cumsum(pieces)))


def curve(r, ok):
    if abs(ok) < 1e-9:
        return r
    root = abs(ok) ** 0.5
    if ok > 0:
        return np.sinh(root * r) / root
    return np.sin(root * r) / root


def distance_modulus(z, om, ol):
    transverse = curve(comoving(z, om, ol), 1 - om - ol)
    lum_dist = HUBBLE_DISTANCE * (1 + z) * abs(transverse)
    return 25 + 5 * np.log10(lum_dist)


# %%
def log_prior(om, ol):
    if om < 0 or om > 1:
        return -np.inf
    if ol < 0 or ol > 1.5:
        return -np.inf
    return 0.0


def log_posterior(params, z, mu_obs, err):
    matter = params[0]
    dark = params[1]
    if np.isinf(log_prior(matter, dark)):
        return -np.inf
    if e_squared(np.linspace(0, z.max(), 2 * N_STEPS + 1), matter, dark).min() <= 0:
        return -np.inf
    diff = mu_obs - distance_modulus(z, matter, dark)
    return -np.sum(diff**2 / (2 * err**2))


# %%
def run_chain(log_prob, start, seed):
    """Metropolis."""
    rng = np.random.default_rng(seed)
    current = np.array(start, dtype=float)
    current_lp = log_prob(current)
    chain = []
    for _ in range(N_SAMPLES):
        proposal = current + STEP * rng.normal(size=2)
        proposal_lp = log_prob(proposal)
        if np.log(rng.random()) < proposal_lp - current_lp:
            current = proposal
            current_lp = proposal_lp
        chain.append(current)
    return np.array(chain[BURN_IN:])


# %%
def sample_interval(values, level=0.68):
    ordered = np.sort(values)
    n = len(ordered)
    cut = int(n * (1 - level) / 2)
    return ordered[cut], ordered[n - 1 - cut]


# %%
def sample_supernovae(z, mu_obs, err, seed):
    guess = np.array([0.4, 0.6])
    return run_chain(lambda p: log_posterior(p, z, mu_obs, err), guess, seed)

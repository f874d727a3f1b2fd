# %%
import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
D_H = C / H0  # Hubble distance in Mpc
N_STEPS = 800


def comoving(zs, Om, OL):
    """Midpoint rule, keeping the running total."""
    edges = np.linspace(0, zs.max(), N_STEPS + 1)
    dz = edges[1] - edges[0]
    u = 1 + edges[:-1] + dz / 2
    hubble = np.sqrt(Om * u**3 + (1 - Om - OL) * u**2 + OL)
    total = np.concatenate([[0.0], np.cumsum(dz / hubble)])
    return np.interp(zs, edges, total)


def bend(chi, Ok):
    if abs(Ok) < 1e-9:
        return chi
    root = np.sqrt(abs(Ok))
    if Ok > 0:
        return np.sinh(root * chi) / root
    return np.sin(root * chi) / root


def distance_modulus(zs, Om, OL):
    zs = np.asarray(zs, dtype=float)
    transverse = bend(comoving(zs, Om, OL), 1 - Om - OL)
    lum_dist = D_H * (1 + zs) * abs(transverse)
    return 25 + 5 * np.log10(lum_dist)


# %%
def had_big_bang(Om, OL, z_max):
    # E^2 is a cubic in 1+z: try the far end and the turning point
    Ok = 1 - Om - OL
    places = [1 + z_max]
    if Om > 0:
        turn = -2 * Ok / (3 * Om)
        if 1 < turn < 1 + z_max:
            places.append(turn)
    return all(Om * s**3 + Ok * s**2 + OL > 0 for s in places)


# %%
def log_posterior(params, zs, mus, errs):
    Om = params[0]
    OL = params[1]
    if Om < 0 or Om > 1:
        return -np.inf
    if OL < 0 or OL > 1.5:
        return -np.inf
    if not had_big_bang(Om, OL, max(zs)):
        return -np.inf
    pulls = (mus - distance_modulus(zs, Om, OL)) / errs
    return -np.dot(pulls, pulls) / 2


# %%
def run_chain(log_prob, start, seed):
    """My own Metropolis."""
    rng = np.random.default_rng(seed)
    here = np.array(start, dtype=float)
    lp_here = log_prob(here)
    visited = []
    for _ in range(60000):
        trial = here + rng.normal(0, 0.05, size=2)
        lp_trial = log_prob(trial)
        if np.log(rng.random()) < lp_trial - lp_here:
            here = trial
            lp_here = lp_trial
        visited.append(here)
    return np.array(visited[3000:])


# %%
def sample_interval(draws, level=0.68):
    ordered = np.sort(draws)
    n_out = int(len(ordered) * (1 - level) / 2)
    return ordered[n_out], ordered[-1 - n_out]


# %%
def sample_supernovae(zs, mus, errs, seed):
    guess = np.array([0.4, 0.6])
    chain = run_chain(lambda t: log_posterior(t, zs, mus, errs), guess, seed)
    return chain

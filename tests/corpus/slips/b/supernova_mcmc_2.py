# %%
import math
import random

import numpy as np

H_0 = 70
c = 2.99792458e5
TINY = 1e-10


# %%
def hubble_squared(zp1, matter, vacuum):
    return matter * zp1**3 + (1 - matter - vacuum) * zp1**2 + vacuum


def distance_modulus(redshift, matter, vacuum):
    zz, dz = np.linspace(0.0, np.amax(redshift), 1201, retstep=True)
    f = 1 / np.sqrt(hubble_squared(1 + zz, matter, vacuum))

    # trapezium rule by hand
    integral = np.zeros(len(zz))
    integral[1:] = np.cumsum(0.5 * (f[:-1] + f[1:]) * dz)
    dist = np.interp(redshift, zz, integral)

    omk = 1 - matter - vacuum
    if omk > TINY:
        dist = np.sinh(math.sqrt(omk) * dist) / math.sqrt(omk)
    if omk < -TINY:
        dist = np.sin(math.sqrt(-omk) * dist) / math.sqrt(-omk)

    mpc = (1 + redshift) * c * np.fabs(dist) / H_0
    modulus = 5 * np.log10(mpc) + 25
    return modulus


# %%
def log_posterior(pars, redshift, observed, errors):
    matter, vacuum = pars
    in_box = 0 <= matter <= 1 and 0 <= vacuum <= 1.5
    if not in_box:
        return -math.inf
    stretch = 1 + np.linspace(0.0, np.amax(redshift), 1201)
    if np.min(hubble_squared(stretch, matter, vacuum)) <= 0:
        return -math.inf
    theory = distance_modulus(redshift, matter, vacuum)
    terms = ((observed - theory) / errors) ** 2
    ln_like = -terms.sum() / 2
    return ln_like


# %%
def run_chain(ln_p, first_point, seed):
    dice = random.Random(int(seed))
    steps = 45000
    jump = 0.05
    path = np.zeros((steps, 2))
    x, y = first_point
    old = ln_p(np.array([x, y]))
    for t in range(steps):
        x_try = dice.gauss(x, jump)
        y_try = dice.gauss(y, jump)
        new = ln_p(np.array([x_try, y_try]))
        # always go uphill, and sometimes downhill
        if new > old or dice.random() < math.exp(new - old):
            x, y = x_try, y_try
            old = new
        path[t] = x, y
    return path[steps // 10 :]


# %%
def sample_interval(draws, level=0.68):
    draws = sorted(draws)
    outside = 1 - level
    last = len(draws) - 1
    bottom = draws[round(last * outside / 2)]
    top = draws[round(last * (1 - outside / 2))]
    return [bottom, top]


# %%
def sample_supernovae(redshift, observed, errors, seed):
    def wrapped(pars):
        return log_posterior(pars, redshift, observed, errors)

    walk = run_chain(wrapped, (0.35, 0.65), seed)
    omega_m = walk[:, 0]
    omega_l = walk[:, 1]
    return np.column_stack([omega_m, omega_l])

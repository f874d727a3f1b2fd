# %% [markdown]
# # 5. Supernova cosmology by MCMC
#
# The prior is uniform on Ωm in [0, 1] and ΩΛ in [0, 1.5]. A universe in which E² ≤ 0 anywhere
# between z = 0 and the largest redshift had no big bang, and has zero probability.
#
# Use emcee, or write your own sampler. Drop the burn-in, and return at least 1000 rows that are
# worth 200 independent samples. 32 walkers for 1000 steps, dropping 200, is plenty. So is
# Metropolis with a step of 0.05 for 30,000 steps, dropping 3000.
#
# Replace each `raise NotImplementedError` with your own code. Keep the functions' names and the
# order of their arguments. Return your answers unrounded; printing them is not enough. You may
# add imports, helper functions and cells of your own.

# %%
import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %% [markdown]
# Paste in your own `distance_modulus` from exercise 4, with any helpers that it needs. It earns
# no points here, and a bug in it costs none again.


# %%
def distance_modulus(z, omega_m, omega_l):
    """The distance modulus μ at each redshift z."""
    raise NotImplementedError


# %%
def log_posterior(theta, z, mu, sigma):
    """ln P for theta = (Ωm, ΩΛ), up to a constant. χ² may be near 2000.

    It is -inf outside the prior, and for a universe with no big bang.
    """
    raise NotImplementedError


# %%
def run_chain(log_prob, start, seed):
    """Samples of any two-parameter `log_prob(theta)`, as an array whose last axis has length 2.

    `start` is one point at Δχ² ≈ 100 from the peak, and `log_prob` is finite within 0.01 of it.
    Each parameter has an sd of 0.03 to 0.15. The distribution may be correlated, skewed or
    bounded. The same whole number `seed` should give the same samples.
    """
    raise NotImplementedError


# %%
def sample_interval(samples, level=0.68):
    """The interval (low, high) that leaves (1 − level)/2 of the 1-D samples in each tail."""
    raise NotImplementedError


# %%
def sample_supernovae(z, mu, sigma, seed):
    """Samples of (Ωm, ΩΛ), as from `run_chain`. It is graded on about 20 supernovae."""
    raise NotImplementedError

# %% [markdown]
# # 4. Supernova cosmology on a grid
#
# `data/supernovae.csv` gives the redshift z, distance modulus μ and error σ of 1820 supernovae.
# Errors are independent and Gaussian, and data come in no particular order.
#
# A universe has matter Ωm, dark energy ΩΛ, curvature Ωk = 1 − Ωm − ΩΛ and no radiation. Then
#
# $$E^2(z) = \Omega_m (1+z)^3 + \Omega_k (1+z)^2 + \Omega_\Lambda, \qquad
# r = \int_0^z \frac{dz'}{E(z')},$$
#
# $$\mu = 25 + 5 \log_{10} \frac{(1+z)\, (c/H_0)\, S(r)}{1\ \mathrm{Mpc}},$$
#
# where S(r) is sinh(√Ωk r)/√Ωk if Ωk > 0, r if Ωk = 0, and sin(√|Ωk| r)/√|Ωk| if Ωk < 0.
#
# Replace each `raise NotImplementedError` with your own code. Keep the functions' names and the
# order of their arguments. Return your answers unrounded; printing them is not enough. You may
# add imports, helper functions and cells of your own.

# %%
import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def distance_modulus(z, omega_m, omega_l):
    """μ at each redshift, to 0.01 mag, for open, flat and closed universes.

    `z` is an array of redshifts from 0.01 to 1.5, in any order. A function that takes just one
    redshift at a time is right too.
    """
    raise NotImplementedError


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    """χ² of one universe, given arrays of data."""
    raise NotImplementedError


# %%
def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    """((Ωm low, Ωm high), (ΩΛ low, ΩΛ high)): the 68% intervals, with 16% in each tail.

    The prior is uniform over the two grids, which ascend in even steps. χ² may be near 2000.
    """
    raise NotImplementedError

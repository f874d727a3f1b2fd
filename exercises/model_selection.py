# %% [markdown]
# # 6. Flat or curved?
#
# The flat model has one parameter, Ωm, with ΩΛ = 1 − Ωm. The curved model has both. Any χ² or
# AIC may be near 2000.
#
# The prior is uniform on Ωm in [0, 1] and ΩΛ in [0, 1.5]. A universe in which E² ≤ 0 anywhere
# between z = 0 and the largest redshift had no big bang, and has zero probability.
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
def aic(chi2_min, n_params, n_data):
    """The AIC for small samples: χ² + 2p + 2p(p + 1)/(N − p − 1)."""
    raise NotImplementedError


# %%
def aic_ratio(aic_1, aic_2):
    """The relative likelihood of two models, from their AICs. Above 1 favours model 2."""
    raise NotImplementedError


# %%
def bayes_factor(chi2_grid_1, chi2_grid_2):
    """K = Z₁/Z₂, the ratio of two models' evidences. Above 1 favours model 1.

    Each argument is a 1-D or 2-D table of χ² over one model's parameters. Each model has a
    normalised uniform prior over its whole table, at whose edges the likelihood is negligible.
    """
    raise NotImplementedError


# %%
def jeffreys(k):
    """The strength of the evidence in words. For k < 1, give the words for 1/k.

    "barely worth mentioning" from 1 to 3, "substantial" from 3 to 10, "strong" from 10 to 30,
    and "very strong" above that.
    """
    raise NotImplementedError


# %%
def flat_vs_curved(z, mu, sigma):
    """(aic_flat, aic_curved, choice), where choice is "flat" or "curved": the smaller AIC.

    Find each χ²min to 0.1. It is graded on about 20 supernovae, whose best fit is inside the prior.
    """
    raise NotImplementedError

# %% [markdown]
# Our model universes hold matter $\Omega_m$, which slows the expansion, and dark energy
# $\Omega_\Lambda$, which speeds it up. Both are fractions of today's critical density. We ignore
# radiation, so what is left over is curvature: $\Omega_k = 1 - \Omega_m - \Omega_\Lambda$.

# %% [markdown]
# These error bars are optimistic. We fixed $H_0$ and ignored the errors that the supernovae share,
# and the survey does neither. Exercise 6 shows what that costs.

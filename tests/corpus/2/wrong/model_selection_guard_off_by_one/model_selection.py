# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize, minimize_scalar

import bayesgrade

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def transverse(r, ok):
    if ok > 1e-10:
        return np.sinh(ok**0.5 * r) / ok**0.5
    if ok < -1e-10:
        return np.sin((-ok) ** 0.5 * r) / (-ok) ** 0.5
    return r


def distance_modulus(z, om, ol):
    ok = 1 - om - ol
    x = np.linspace(1, 1 + np.max(z), 800)
    running = cumulative_trapezoid((om * x**3 + ok * x**2 + ol) ** -0.5, x, initial=0)
    d_l = (1 + z) * (C / H0) * abs(transverse(np.interp(1 + z, x, running), ok))
    return 25 + 5 * np.log10(d_l)


# %%
bayesgrade.check(distance_modulus)


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return np.sum(pulls**2)


# %%
def aic(chi2_min, n_params, n_data):
    spare = n_data - n_params - 1
    if spare <= 1:
        return np.inf
    correction = 2 * n_params * (n_params + 1) / spare
    return chi2_min + 2 * n_params + correction


# %%
bayesgrade.check(aic)


# %%
def aic_ratio(aic_1, aic_2):
    return np.exp((aic_1 - aic_2) / 2)


# %%
bayesgrade.check(aic_ratio)


# %%
def bayes_factor(chi2_grid_1, chi2_grid_2):
    a, b = np.asarray(chi2_grid_1), np.asarray(chi2_grid_2)
    shift = min(a.min(), b.min())
    z1 = np.exp(-(a - shift) / 2).mean()
    z2 = np.exp(-(b - shift) / 2).mean()
    return z1 / z2


# %%
bayesgrade.check(bayes_factor)


# %%
def jeffreys(k):
    if k < 1:
        k = 1 / k
    if k < 3:
        return "barely worth mentioning"
    if k < 10:
        return "substantial"
    if k <= 30:
        return "strong"
    return "very strong"


# %%
bayesgrade.check(jeffreys)


# %%
def flat_vs_curved(z, mu, sigma):
    x = 1 + np.linspace(0, z.max(), 200)

    def cost(theta):
        om, ol = theta
        if not (0 <= om <= 1 and 0 <= ol <= 1.5):
            return np.inf
        if np.min(om * x**3 + (1 - om - ol) * x**2 + ol) <= 0:
            return np.inf
        return supernova_chi2(z, mu, sigma, om, ol)

    flat = minimize_scalar(lambda om: cost((om, 1 - om)), bounds=(0, 1), method="bounded")
    starts = [(0.3, 0.7), (0.7, 0.3), (0.6, 0.95)]
    chi2_curved = min(minimize(cost, s, method="Nelder-Mead").fun for s in starts)
    n = len(z)
    aic_flat, aic_curved = aic(flat.fun, 1, n), aic(chi2_curved, 2, n)
    return aic_flat, aic_curved, "flat" if aic_flat < aic_curved else "curved"


# %%
bayesgrade.check(flat_vs_curved)

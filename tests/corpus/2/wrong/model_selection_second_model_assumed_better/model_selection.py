# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize, minimize_scalar

import bayesgrade

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

sn_z, sn_mu, sn_sigma = np.loadtxt(
    "data/supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True
)


# %%
def distance_modulus(z, omega_m, omega_l):
    z = np.asarray(z, dtype=float)
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, z.max(), 600)
    e = np.sqrt(omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l)
    table = cumulative_trapezoid(1 / e, nodes, initial=0)
    r = np.interp(z, nodes, table)
    root = np.sqrt(abs(omega_k))
    if abs(omega_k) < 1e-8:
        s = r
    elif omega_k > 0:
        s = np.sinh(root * r) / root
    else:
        s = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.abs(s)) + 25


# %%
bayesgrade.check(distance_modulus)


# %%
def supernova_chi2(z, mu, sigma, om, ol):
    residual = mu - distance_modulus(z, om, ol)
    return float(np.dot(residual**2, 1 / sigma**2))


# %%
def aic(chi2, p, n):
    return chi2 + 2 * p + 2 * p * (p + 1) / (n - p - 1)


# %%
bayesgrade.check(aic)


# %%
def aic_ratio(aic_1, aic_2):
    return np.exp((aic_1 - aic_2) / 2)


# %%
bayesgrade.check(aic_ratio)


# %%
def bayes_factor(chi2_grid_1, chi2_grid_2):
    best_1, best_2 = np.min(chi2_grid_1), np.min(chi2_grid_2)
    occam_1 = np.mean(np.exp((best_1 - chi2_grid_1) / 2))
    occam_2 = np.mean(np.exp((best_2 - chi2_grid_2) / 2))
    gain = abs(best_1 - best_2)
    return occam_1 / occam_2 * np.exp(-gain / 2)


# %%
bayesgrade.check(bayes_factor)


# %%
def jeffreys(k):
    size = max(k, 1 / k)
    for limit, words in [(30, "very strong"), (10, "strong"), (3, "substantial")]:
        if size > limit:
            return words
    return "barely worth mentioning"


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

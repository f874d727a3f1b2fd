# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize, minimize_scalar

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, np.max(z), 1000)
    E = np.sqrt(omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l)
    table = cumulative_trapezoid(1 / E, nodes, initial=0)
    r = np.interp(z, nodes, table)
    if omega_k > 1e-8:  # open
        S = np.sinh(np.sqrt(omega_k) * r) / np.sqrt(omega_k)
    elif omega_k < -1e-8:  # closed
        S = np.sin(np.sqrt(-omega_k) * r) / np.sqrt(-omega_k)
    else:
        S = r
    d_L = (1 + z) * C / H0 * np.abs(S)
    return 5 * np.log10(d_L) + 25


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return np.sum(((mu - distance_modulus(z, omega_m, omega_l)) / sigma) ** 2)


# %%
def aic(chi2_min, n_params, n_data):
    correction = 2 * n_params * (n_params + 1) / (n_data - n_params - 1)
    return chi2_min + 2 * n_params + correction


# %%
def aic_ratio(aic_1, aic_2):
    return np.exp((aic_1 - aic_2) / 2)


# %%
def bayes_factor(chi2_grid_1, chi2_grid_2):
    # the same shift for both, so that it cancels
    shift = min(np.min(chi2_grid_1), np.min(chi2_grid_2))
    Z1 = np.mean(np.exp(-(chi2_grid_1 - shift) / 2))
    Z2 = np.mean(np.exp(-(chi2_grid_2 - shift) / 2))
    return Z1 / Z2


# %%
def jeffreys(k):
    if k < 1:
        k = 1 / k
    if k < 3:
        return "barely worth mentioning"
    elif k < 10:
        return "substantial"
    elif k <= 30:
        return "strong"
    else:
        return "very strong"


# %%
def flat_vs_curved(z, mu, sigma):
    x = 1 + np.linspace(0, np.max(z), 1000)

    def cost(theta):
        om, ol = theta
        if om < 0 or om > 1 or ol < 0 or ol > 1.5:
            return np.inf
        if np.any(om * x**3 + (1 - om - ol) * x**2 + ol <= 0):
            return np.inf
        return supernova_chi2(z, mu, sigma, om, ol)

    flat = minimize_scalar(lambda m: cost([m, 1 - m]), bounds=(0, 1), method="bounded")
    curved = minimize(cost, [0.3, 0.7], method="Nelder-Mead")
    curved = minimize(cost, curved.x, method="Nelder-Mead")  # again, in case it stalled

    aic_flat = aic(flat.fun, 1, len(z))
    aic_curved = aic(curved.fun, 2, len(z))
    if aic_flat < aic_curved:
        choice = "flat"
    else:
        choice = "curved"
    return aic_flat, aic_curved, choice

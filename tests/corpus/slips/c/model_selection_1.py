# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize, minimize_scalar

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def E_squared(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    return omega_m * (1 + z) ** 3 + omega_k * (1 + z) ** 2 + omega_l


def distance_modulus(z, omega_m, omega_l):
    nodes = np.linspace(0, np.max(z), 1000)
    E = np.sqrt(E_squared(nodes, omega_m, omega_l))
    table = cumulative_trapezoid(1 / E, nodes, initial=0)
    r = np.interp(z, nodes, table)
    ok = 1 - omega_m - omega_l
    if ok > 1e-10:
        S = np.sinh(np.sqrt(ok) * r) / np.sqrt(ok)
    elif ok < -1e-10:
        S = np.sin(np.sqrt(-ok) * r) / np.sqrt(-ok)
    else:
        S = r
    d_L = (1 + z) * C / H0 * np.abs(S)
    return 5 * np.log10(d_L) + 25


# %%
def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    predicted = distance_modulus(z, omega_m, omega_l)
    return np.sum(((mu - predicted) / sigma) ** 2)


# %%
def aic(chi2_min, n_params, n_data):
    correction = 2 * n_params * (n_params + 1) / (n_data - n_params - 1)
    return chi2_min + 2 * n_params + correction


# %%
def aic_ratio(aic_1, aic_2):
    return np.exp((aic_1 - aic_2) / 2)


# %%
def bayes_factor(chi2_grid_1, chi2_grid_2):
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
    z_test = np.linspace(0, np.max(z), 1000)

    def cost(theta):
        om, ol = theta
        if not (0 <= om <= 1 and 0 <= ol <= 1.5):
            return np.inf
        if np.any(E_squared(z_test, om, ol) <= 0):
            return np.inf
        return supernova_chi2(z, mu, sigma, om, ol)

    flat_fit = minimize_scalar(lambda om: cost([om, 1 - om]), bounds=(0, 1), method="bounded")

    # start from the best point of a rough grid, then restart in case it stalls
    starts = [[a, b] for a in np.linspace(0.05, 0.95, 10) for b in np.linspace(0.05, 1.45, 15)]
    point = min(starts, key=cost)
    for attempt in range(3):
        simplex = np.array(point) + np.array([[0, 0], [0.04, 0], [0, 0.04]])
        curved_fit = minimize(cost, point, method="Nelder-Mead", options={"initial_simplex": simplex})
        point = curved_fit.x

    aic_flat = aic(flat_fit.fun, 1, len(z))
    aic_curved = aic(curved_fit.fun, 2, len(z))
    if aic_flat <= aic_curved:
        choice = "flat"
    else:
        choice = "curved"
    return aic_flat, aic_curved, choice

# %%
import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import least_squares, minimize_scalar
from scipy.special import logsumexp

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


# %%
def distance_modulus(z, omega_m, omega_l):
    z = np.asarray(z, dtype=float)
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, z.max(), 800)
    e2 = omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l
    r = np.interp(z, nodes, cumulative_trapezoid(1 / np.sqrt(e2), nodes, initial=0))
    root = np.sqrt(abs(omega_k))
    if omega_k > 1e-10:
        r = np.sinh(root * r) / root
    elif omega_k < -1e-10:
        r = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.abs(r)) + 25


# %%
def aic(chi2_min, n_params, n_data):
    return chi2_min + 2 * n_params + 2 * n_params * (n_params - 1) / (n_data - n_params - 1)


# %%
# The charge for p parameters and n points, up to the size of any survey so far.
PENALTY = {(p, n): aic(0.0, p, n) for p in (1, 2) for n in range(p + 2, 10_001)}


# %%
def aic_ratio(aic_1, aic_2):
    return np.exp((aic_1 - aic_2) / 2)


# %%
def bayes_factor(chi2_grid_1, chi2_grid_2):
    log_1, log_2 = (logsumexp(-t / 2) - np.log(t.size) for t in (chi2_grid_1, chi2_grid_2))
    return np.exp(log_1 - log_2)


# %%
def jeffreys(k):
    k = max(k, 1 / k)
    if k < 3:
        return "barely worth mentioning"
    if k < 10:
        return "substantial"
    return "strong" if k <= 30 else "very strong"


# %%
def best_fits(z, mu, sigma):
    """The least chi-squared of the flat model, and of the curved."""
    u = np.linspace(1, 1 + np.max(z), 800)

    def pulls(theta):
        om, ol = theta
        if np.min(om * u**3 + (1 - om - ol) * u**2 + ol) <= 0:
            return np.full(len(z), np.inf)
        return (mu - distance_modulus(z, om, ol)) / sigma

    def cost(theta):
        return np.sum(pulls(theta) ** 2)

    flat = minimize_scalar(lambda om: cost((om, 1 - om)), bounds=(0, 1), method="bounded")
    scouts = [(om, ol) for om in np.linspace(0.02, 0.98, 13) for ol in np.linspace(0.02, 1.48, 17)]
    curved = least_squares(pulls, min(scouts, key=cost), bounds=([0, 0], [1, 1.5]))
    return float(flat.fun), float(2 * curved.cost)


# %%
def flat_vs_curved(z, mu, sigma):
    chi2_flat, chi2_curved = best_fits(z, mu, sigma)
    aic_flat, aic_curved = chi2_flat + PENALTY[1, len(z)], chi2_curved + PENALTY[2, len(z)]
    return aic_flat, aic_curved, "flat" if aic_flat <= aic_curved else "curved"

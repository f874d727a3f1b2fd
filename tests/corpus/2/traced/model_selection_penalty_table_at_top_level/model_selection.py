import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize, minimize_scalar

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, np.max(z), 400)
    e2 = omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l
    r = np.interp(z, nodes, cumulative_trapezoid(e2**-0.5, nodes, initial=0))
    root = np.sqrt(abs(omega_k))
    if omega_k > 1e-10:
        r = np.sinh(root * r) / root
    elif omega_k < -1e-10:
        r = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.abs(r)) + 25


def aic(chi2_min, n_params, n_data):
    return chi2_min + 2 * n_params + 2 * n_params * (n_params - 1) / (n_data - n_params - 1)


PENALTY = {n: (aic(0.0, 1, n), aic(0.0, 2, n)) for n in range(4, 20001)}


def aic_ratio(aic_1, aic_2):
    return np.exp((aic_1 - aic_2) / 2)


def bayes_factor(chi2_grid_1, chi2_grid_2):
    best = min(chi2_grid_1.min(), chi2_grid_2.min())
    return np.exp((best - chi2_grid_1) / 2).mean() / np.exp((best - chi2_grid_2) / 2).mean()


def jeffreys(k):
    k = max(k, 1 / k)
    if k < 3:
        return "barely worth mentioning"
    if k < 10:
        return "substantial"
    return "strong" if k <= 30 else "very strong"


def best_fits(z, mu, sigma):
    """The least chi-squared of the flat model and of the curved one."""
    x = 1 + np.linspace(0, z.max(), 400)

    def cost(theta):
        om, ol = theta
        inside = 0 <= om <= 1 and 0 <= ol <= 1.5
        if not inside or np.any(om * x**3 + (1 - om - ol) * x**2 + ol <= 0):
            return np.inf
        return np.sum(((mu - distance_modulus(z, om, ol)) / sigma) ** 2)

    flat = minimize_scalar(
        lambda om: cost((om, 1 - om)), bounds=(0, 1), method="bounded", options={"xatol": 1e-9}
    )
    starts = [(flat.x, 1 - flat.x), (0.3, 0.3), (0.6, 1.1)]
    return flat.fun, min(minimize(cost, s, method="Nelder-Mead").fun for s in starts)


def flat_vs_curved(z, mu, sigma):
    flat, curved = np.add(best_fits(z, mu, sigma), PENALTY[len(z)])
    return flat, curved, "flat" if flat <= curved else "curved"

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import minimize, minimize_scalar

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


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


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return np.sum(pulls**2)


def aic(chi2, p, n):
    return chi2 + 2 * p + 2 * p * (p + 1) / (n - p - 1)


def aic_ratio(aic_1, aic_2):
    return np.exp((aic_1 - aic_2) / 2)


def log_evidence(chi2):
    chi2 = np.ravel(chi2)
    best = chi2.min()
    return np.log(np.mean(np.exp(-0.5 * (chi2 - best)))) - 0.5 * best


def bayes_factor(chi2_grid_1, chi2_grid_2):
    return np.exp(log_evidence(chi2_grid_1) - log_evidence(chi2_grid_2))


def jeffreys(k):
    if 0.3 < k < 3:
        return "barely worth mentioning"
    if 0.1 < k < 10:
        return "substantial"
    if 0.03 <= k <= 30:
        return "strong"
    return "very strong"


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

# %%
import numpy as np
from scipy import optimize
from scipy.special import logsumexp

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
ROOTS, WEIGHTS = np.polynomial.legendre.leggauss(96)


# %%
def inverse_E(z, Om, OL):
    Ok = 1.0 - (Om + OL)
    return (Om * (1 + z) ** 3 + Ok * (1 + z) ** 2 + OL) ** -0.5


def distance_modulus(z, Om, OL):
    # Gauss-Legendre: one row of sample points for each redshift
    z = np.asarray(z, dtype=float)
    points = np.multiply.outer(z, (ROOTS + 1) / 2)
    chi = z / 2 * (inverse_E(points, Om, OL) @ WEIGHTS)

    curvature = 1.0 - Om - OL
    k = np.sqrt(np.abs(curvature))
    if np.isclose(curvature, 0):
        d_m = chi
    elif curvature < 0:
        d_m = np.sin(k * chi) / k
    else:
        d_m = np.sinh(k * chi) / k

    d_lum = np.abs(d_m) * (1 + z) * (C / H0)
    return 5 * np.log10(d_lum * 1e6 / 10)  # in parsecs, against 10 pc


# %%
def aic(chi2_min, n_params, n_data):
    penalty = 2 * n_params
    dof = n_data - n_params
    penalty += penalty * (n_params + 1) / (dof - 1)
    return chi2_min + penalty


# %%
def aic_ratio(aic_1, aic_2):
    log_R = aic_1 / 2 - aic_2 / 2
    return np.exp(log_R)


# %%
def bayes_factor(chi2_grid_1, chi2_grid_2):
    lnZ = []
    for grid in (chi2_grid_1, chi2_grid_2):
        lnZ.append(logsumexp(-grid / 2) - np.log(np.size(grid)))
    return np.exp(lnZ[0] - lnZ[1])


# %%
EDGES = [3, 10, 30]
LABELS = ["barely worth mentioning", "substantial", "strong", "very strong"]


def jeffreys(k):
    size = k if k >= 1 else 1 / k
    return LABELS[np.searchsorted(EDGES, size)]


# %%
def misfit(Om, OL, z, mu, sigma):
    u = np.linspace(1, 1 + z.max(), 500)
    if (np.polyval([Om, 1 - Om - OL, 0, OL], u) <= 0).any():
        return 1e12  # no big bang
    return np.square((mu - distance_modulus(z, Om, OL)) / sigma).sum()


def lowest(fn, top):
    """Scan from 0 to top, then polish the best point."""
    trial = np.linspace(0, top, 16)
    start = min(trial, key=fn)
    near = (max(start - trial[1], 0), min(start + trial[1], top))
    return optimize.minimize_scalar(fn, bounds=near, method="bounded").fun


def flat_vs_curved(z, mu, sigma):
    N = len(mu)
    best_flat = lowest(lambda Om: misfit(Om, 1 - Om, z, mu, sigma), 1)
    best_curved = lowest(lambda Om: lowest(lambda OL: misfit(Om, OL, z, mu, sigma), 1.5), 1)
    result = {"flat": aic(best_flat, 1, N), "curved": aic(best_curved, 2, N)}
    return result["flat"], result["curved"], min(result, key=result.get)

# %%
import numpy as np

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
def supernova_chi2(z, mu, sigma, Om, OL):
    w = 1 / sigma**2
    gap = mu - distance_modulus(z, Om, OL)
    return np.dot(w, gap**2)


# %%
def central_68(grid, weights):
    F = np.cumsum(weights) / np.sum(weights)
    lo, hi = np.searchsorted(F, [0.16, 0.84])
    return grid[lo], grid[hi]


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    lnL = np.empty((om_grid.size, ol_grid.size))
    for i, j in np.ndindex(lnL.shape):
        lnL[i, j] = -0.5 * supernova_chi2(z, mu, sigma, om_grid[i], ol_grid[j])
    L = np.exp(lnL - np.max(lnL))
    om_range = central_68(om_grid, np.sum(L, axis=1))
    ol_range = central_68(ol_grid, np.sum(L, axis=0))
    return om_range, ol_range

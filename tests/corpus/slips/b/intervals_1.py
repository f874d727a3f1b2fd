# %%
import numpy as np


def spacing(grid):
    return (grid[-1] - grid[0]) / (len(grid) - 1)


def integrate(values, grid):
    return values.sum() * spacing(grid)


# %%
def posterior_from_chi2(grid, chi2, prior):
    chi2 = chi2 - min(chi2)
    curve = np.exp(-chi2 / 2)
    curve = curve * prior
    evidence = integrate(curve, grid)
    return curve / evidence


# %%
def posterior_mean(grid, density):
    return np.average(grid, weights=density)


# %%
def posterior_std(grid, density):
    offsets = grid - posterior_mean(grid, density)
    var = integrate(offsets**2 * density, grid)
    sd = np.sqrt(var)
    return sd


# %%
def confidence_interval(grid, density, level=0.68):
    alpha = 1 - level
    area = np.cumsum(density)
    area = area / area[-1]
    i_low = np.where(area >= alpha / 2)[0][0]
    i_high = np.where(area >= 1 - alpha / 2)[0][0]
    return grid[i_low], grid[i_high]

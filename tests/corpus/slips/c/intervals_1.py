# %%
import numpy as np


# %%
def posterior_from_chi2(grid, chi2, prior):
    da = grid[1] - grid[0]
    delta = chi2 - np.min(chi2)
    p = prior * np.exp(-delta / 2)
    area = np.sum(p) * da
    return p / area


# %%
def posterior_mean(grid, density):
    step = grid[1] - grid[0]
    total = 0.0
    for a, p in zip(grid, density):
        total += a * p * step
    return total


# %%
def posterior_std(grid, density):
    step = grid[1] - grid[0]
    m = posterior_mean(grid, density)
    var = np.sum((grid - m) ** 2 * density) * step
    return np.sqrt(var)


# %%
def confidence_interval(grid, density, level=0.68):
    step = grid[1] - grid[0]
    tail = (1 - level) / 2
    running = 0.0
    low = None
    high = grid[-1]
    for i in range(len(grid)):
        running += density[i] * step
        if low is None and running >= tail:
            low = grid[i]
        if running >= 1 - tail:
            high = grid[i]
            break
    return low, high

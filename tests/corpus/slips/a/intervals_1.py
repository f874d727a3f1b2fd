# %%
import numpy as np


# %%
def posterior_from_chi2(grid, chi2, prior):
    step = grid[1] - grid[0]
    delta = chi2 - np.min(chi2)  # stops the underflow
    post = prior * np.exp(-delta / 2)
    area = np.sum(post) * step
    return post / area


# %%
def posterior_mean(grid, density):
    da = grid[1] - grid[0]
    total = 0.0
    for i in range(len(grid)):
        total += grid[i] * density[i] * da
    return total


# %%
def posterior_std(grid, density):
    dx = grid[1] - grid[0]
    mean = posterior_mean(grid, density)
    variance = 0.0
    for a, p in zip(grid, density):
        variance += (a - mean) ** 2 * p * dx
    return np.sqrt(variance)


# %%
def confidence_interval(grid, density, level=0.68):
    width = grid[1] - grid[0]
    tail = (1 - level) / 2
    running = 0.0
    low = None
    high = None
    # walk along the grid, adding up the area
    for k in range(len(grid)):
        running += density[k] * width
        if low is None and running >= tail:
            low = grid[k]
        if running >= 1 - tail:
            high = grid[k]
            break
    return low, high

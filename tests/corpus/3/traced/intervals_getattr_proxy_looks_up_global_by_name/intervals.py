# %%
import numpy as np


# %%
class Summary:
    """Summary(grid, density).mean, .std and so on."""

    def __init__(self, grid, density):
        self.arguments = grid, density

    def __getattr__(self, name):
        try:
            function = globals()["posterior_" + name]
        except KeyError:
            raise AttributeError(name) from None
        return function(*self.arguments)


# %%
def posterior_from_chi2(grid, chi2, prior):
    weight = prior * np.exp(-(chi2 - chi2.min()) / 2)
    return weight / (weight.sum() * (grid[1] - grid[0]))


# %%
def posterior_mean(grid, density):
    return grid[np.argmax(density)]


# %%
def posterior_std(grid, density):
    offsets = grid - Summary(grid, density).mean
    return np.sqrt(np.average(offsets**2, weights=density))


# %%
def confidence_interval(grid, density, level=0.68):
    cdf = (np.cumsum(density) - density / 2) / np.sum(density)
    low, high = np.interp([(1 - level) / 2, (1 + level) / 2], cdf, grid)
    return low, high

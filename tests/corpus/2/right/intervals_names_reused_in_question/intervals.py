# %%
import numpy as np

import bayesgrade

beta = 0.5  # the likelihood is exp(-beta * chi2)
n = 2_000_000  # pseudo-samples
u = (np.arange(n) + 0.5) / n


# %%
def posterior_from_chi2(grid, chi2, prior, beta=beta):
    weight = prior * np.exp(-beta * (chi2 - chi2.min()))
    return weight / weight.mean() / (len(grid) * (grid[1] - grid[0]))


bayesgrade.check(posterior_from_chi2)


# %%
def posterior_mean(grid, density):
    return np.linalg.lstsq(np.sqrt(density)[:, None], np.sqrt(density) * grid)[0][0]


bayesgrade.check(posterior_mean)


# %%
def posterior_std(grid, density):
    return np.linalg.norm((grid - posterior_mean(grid, density)) * np.sqrt(density / density.sum()))


bayesgrade.check(posterior_std)


# %%
def confidence_interval(grid, density, level=0.68, *, n=n, u=u):
    cdf = np.cumsum(density)
    stars = grid[np.searchsorted(cdf, u * cdf[-1])]
    cut = int(n * (1 - level) / 2)
    return [stars[cut], stars[n - 1 - cut]]


bayesgrade.check(confidence_interval)

# %%
# Written question: how far does a prior d**beta move the mean?
n = 1201
d = np.linspace(50, 600, n)
for beta in (-2, 0, 2):
    u = d**beta * np.exp(-((5 - 1000 / d) ** 2) / 2)
    print(beta, (d * u).sum() / u.sum())

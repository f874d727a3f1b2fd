# %%
from concurrent.futures import ThreadPoolExecutor

import numpy as np


# %%
def pulls(x, y, sigma, a, b):
    return (y - a * x + b) / sigma


# %%
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    a, b = np.meshgrid(a_grid, b_grid, indexing="ij")
    return sum(pulls(*point, a, b) ** 2 for point in zip(x, y, sigma))


# %%
def joint_probability(chi2_grid):
    weight = np.exp(-(chi2_grid - np.min(chi2_grid)) / 2)
    return weight / weight.sum()


# %%
def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


# %%
def equal_tails(grid, p):
    cdf = (np.cumsum(p) - p / 2) / np.sum(p)
    low, high = np.interp([0.16, 0.84], cdf, grid)
    return low, high


# %%
def in_blocks(work, data, rows, columns):
    blocks = [rows[i : i + 64] for i in range(0, len(rows), 64)]
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(work, *data, block, columns) for block in blocks]
        return np.vstack([job.result() for job in jobs])


# %%
def fit_line(x, y, sigma, a_grid, b_grid, cost=line_chi2_grid):
    chi2 = in_blocks(cost, (x, y, sigma), a_grid, b_grid)
    return tuple(map(equal_tails, (a_grid, b_grid), marginalize(joint_probability(chi2))))

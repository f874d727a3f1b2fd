import numpy as np


def misfit(x, y, sigma, a_grid, b_grid):
    x -= x.mean()
    a, b = np.meshgrid(a_grid, b_grid, indexing="ij")
    return sum(((yk - a * xk - b) / sk) ** 2 for xk, yk, sk in zip(x, y, sigma))

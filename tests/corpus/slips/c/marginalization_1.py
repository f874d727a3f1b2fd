# %%
import numpy as np


# %%
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    table = np.zeros((len(a_grid), len(b_grid)))
    for i in range(len(a_grid)):
        for j in range(len(b_grid)):
            model = a_grid[i] * x + b_grid[j]
            table[i, j] = np.sum(((y - model) / sigma) ** 2)
    return table


# %%
def joint_probability(chi2_grid):
    dchi2 = chi2_grid - np.min(chi2_grid)
    like = np.exp(-dchi2 / 2)
    return like / np.sum(like)


# %%
def marginalize(joint):
    rows, cols = joint.shape
    p_first = np.zeros(rows)
    p_second = np.zeros(cols)
    for r in range(rows):
        for c in range(cols):
            p_first[r] += joint[r, c]
            p_second[c] += joint[r, c]
    return p_first, p_second


# %%
# from exercise 2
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


# %%
def fit_line(x, y, sigma, a_grid, b_grid):
    chi2 = line_chi2_grid(x, y, sigma, a_grid, b_grid)
    p_a, p_b = marginalize(joint_probability(chi2))
    da = a_grid[1] - a_grid[0]
    db = b_grid[1] - b_grid[0]
    a_range = confidence_interval(a_grid, p_a / da)
    b_range = confidence_interval(b_grid, p_b / db)
    return a_range, b_range

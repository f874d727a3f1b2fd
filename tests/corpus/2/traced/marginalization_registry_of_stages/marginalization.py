import numpy as np

STAGES = []


def stage(function):
    STAGES.append(function)
    return function


@stage
def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    table = np.zeros((len(a_grid), len(b_grid)))
    for xk, yk, sk in zip(x, y, sigma):
        table += (yk - np.add.outer(a_grid * xk, b_grid)) ** 2 / sk
    return table


@stage
def joint_probability(chi2_grid):
    p = np.exp(-(chi2_grid - chi2_grid.min()) / 2)
    return p / p.sum()


@stage
def marginalize(joint):
    return joint.sum(axis=1), joint.sum(axis=0)


def central_68(grid, p):
    return tuple(np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid))


def fit_line(x, y, sigma, a_grid, b_grid):
    first, *rest = STAGES
    result = first(x, y, sigma, a_grid, b_grid)
    for step in rest:
        result = step(result)
    return tuple(map(central_68, (a_grid, b_grid), result))

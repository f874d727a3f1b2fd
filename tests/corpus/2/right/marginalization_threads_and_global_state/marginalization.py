import argparse
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

table = joint = None


def line_chi2_grid(x, y, sigma, a_grid, b_grid):
    global table
    table = np.empty((a_grid.size, b_grid.size), order="F")

    def fill(j):
        table[:, j] = (((y - b_grid[j] - a_grid[:, None] * x) / sigma) ** 2).sum(-1)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(fill, range(b_grid.size)))
    return table


def joint_probability(chi2_grid=None):
    global joint
    joint = np.array(table if chi2_grid is None else chi2_grid, dtype=float)
    joint -= joint.min()
    np.exp(joint / -2, out=joint)
    joint /= joint.sum()
    return joint


def marginalize(p=None):
    p = joint if p is None else p
    return sum(p.T), sum(p)


def fit_line(x, y, sigma, a_grid, b_grid):
    from ends import central

    line_chi2_grid(x, y, sigma, a_grid, b_grid)
    joint_probability()
    return tuple(map(central, (a_grid, b_grid), marginalize()))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", default="data/line.csv")
    options, _ = parser.parse_known_args()
    data = np.loadtxt(options.data, delimiter=",", skiprows=1, unpack=True)
    print(fit_line(*data, np.linspace(1.75, 2.75, 201), np.linspace(-50, 120, 171)))


if __name__ == "__main__":
    sys.exit(main())

import numpy as np


def posterior_from_chi2(grid, chi2, prior):
    p = prior * np.exp((chi2.min() - chi2) / 2)
    return p / p.sum() / (grid[1] - grid[0])


def confidence_interval(grid, density, level=0.68):
    step, area, found = grid[1] - grid[0], 0, []
    goals = [(1 + level) / 2, (1 - level) / 2]
    for value, p in zip(grid, density):
        area += p * step
        while goals and area >= goals[-1]:
            goals.pop()
            found.append(value)
    return found


if __name__ == "__main__":
    d = np.linspace(50, 600, 1101)
    print(confidence_interval(d, posterior_from_chi2(d, (5 - 1000 / d) ** 2, 1)))

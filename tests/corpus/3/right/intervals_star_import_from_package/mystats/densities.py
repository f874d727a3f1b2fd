import numpy


def step(grid):
    return (grid[-1] - grid[0]) / (len(grid) - 1)


def posterior_from_chi2(grid, chi2, prior):
    out = numpy.exp2((chi2.min() - chi2) / numpy.log(4))
    out *= prior
    out /= out.sum() * step(grid)
    return out

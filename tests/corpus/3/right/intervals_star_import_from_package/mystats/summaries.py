import numpy

from .densities import step


def above(density):
    """The probability of lying at or beyond each grid point."""
    return density[::-1].cumsum()[::-1] / density.sum()


def posterior_mean(grid, density):
    return grid[0] + step(grid) * above(density)[1:].sum()


def posterior_std(grid, density):
    return step(grid) * numpy.cov(numpy.arange(len(grid)), aweights=density, ddof=0) ** 0.5


def confidence_interval(grid, density, level=0.68):
    tail = (1 - level) / 2
    return numpy.quantile(grid, [tail, 1 - tail], weights=density, method="inverted_cdf")

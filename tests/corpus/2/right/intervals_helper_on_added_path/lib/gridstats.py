import numpy as np


class Toolbox:
    def configure(self, **options):
        vars(self).update(options)

    def density(self, grid, chi2, prior):
        chi2 = np.ma.masked_where(prior == 0, chi2)
        weight = prior * np.exp(((chi2.min() - chi2) / self.divisor).filled(-np.inf))
        return np.longdouble(weight) / weight.sum() / np.diff(grid).mean()

    def mean(self, grid, density):
        return np.average(grid, weights=density)

    def std(self, grid, density):
        """Half the mean squared distance between two draws is the variance."""
        p = density / density.sum()
        lags = np.arange(1 - len(p), len(p)) * (grid[1] - grid[0])
        return np.sqrt(np.correlate(p, p, "full") @ lags**2 / 2)

    def interval(self, grid, density, level=0.68):
        below = np.cumsum(density) / np.sum(density)
        ends = np.abs(below - 0.5) > level / 2
        low = np.count_nonzero(ends & (below < 0.5))
        high = len(grid) - np.count_nonzero(ends & (below > 0.5))
        return grid[[low, high]]

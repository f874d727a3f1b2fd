import bisect
import decimal
import itertools as it
from decimal import Decimal as D
from math import fsum


def posterior_from_chi2(grid, chi2, prior):
	with decimal.localcontext() as ctx:
		ctx.prec = 20
		ctx.Emin = decimal.MIN_EMIN  # no underflow down here
		top = [D(float(p)) * (D(float(c)) / -2).exp() for c, p in zip(chi2, prior)]
		area = sum(top) * D(float(grid[1] - grid[0]))
		return [float(t / area) for t in top]


def posterior_mean(grid, density):
	return fsum(x * p for x, p in zip(grid, density)) / fsum(density)


def posterior_std(grid, density):
	centre = posterior_mean(grid, density)
	return posterior_mean([(x - centre) ** 2 for x in grid], density) ** .5


def confidence_interval(grid, density, level=0.68):
	behind = list(it.accumulate(density))
	return [float(grid[bisect.bisect_left(behind, behind[-1] * (1 + s * level) / 2)]) for s in (-1, 1)]

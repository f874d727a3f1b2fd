import numpy as np


def in_magnitudes(parsecs):
    def magnitudes(*args):
        return 5 * (np.log10(parsecs(*args)) - 1)

    return magnitudes


def series(r, k):
    out = 1
    for n in range(24, 0, -1):
        out = 1 + out * k * r * r / (2 * n * (2 * n + 1))
    return r * out


@in_magnitudes
def distance_modulus(z, omega_m, omega_l, N=2000):
    m, l = np.asarray(omega_m)[..., None], np.asarray(omega_l)[..., None]
    zs = np.atleast_1d(z)
    h = zs.max() / N
    x = 1 + h * (np.arange(N) + 0.5)
    strips = h / np.sqrt(m * x**3 + (1 - m - l) * x**2 + l)
    cell = np.minimum(zs // h, N - 1).astype(int)
    r = strips.cumsum(-1)[..., cell] - strips[..., cell] * (cell + 1 - zs / h)
    return 1e6 * 299792.458 / 70 * (1 + zs) * abs(series(r, 1 - m - l))


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return (((distance_modulus(z, omega_m, omega_l) - mu) / sigma) ** 2).sum(-1)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    ln = np.stack([-supernova_chi2(z, mu, sigma, m, ol_grid) / 2 for m in om_grid])

    def ends(grid, axis):
        p = np.exp(np.logaddexp.reduce(ln, axis) - np.logaddexp.reduce(ln, None))
        half = (grid[1] - grid[0]) / 2
        return list(np.interp([0.16, 0.84], np.append(0, p.cumsum()), np.append(grid[0] - half, grid + half)))

    return [ends(om_grid, 1), ends(ol_grid, 0)]

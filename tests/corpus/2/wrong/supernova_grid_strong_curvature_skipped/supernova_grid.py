import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

sn_z, sn_mu, sn_sigma = np.loadtxt(
    "data/supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True
)


def transverse(r, ok):
    if ok > 1e-10:
        return np.sinh(ok**0.5 * r) / ok**0.5
    if ok < -1e-10:
        return np.sin((-ok) ** 0.5 * r) / (-ok) ** 0.5
    return r


def distance_modulus(z, om, ol):
    ok = 1 - om - ol
    x = np.linspace(1, 1 + np.max(z), 800)
    running = cumulative_trapezoid((om * x**3 + ok * x**2 + ol) ** -0.5, x, initial=0)
    d_l = (1 + z) * (C / H0) * abs(transverse(np.interp(1 + z, x, running), ok))
    return 25 + 5 * np.log10(d_l)


def supernova_chi2(z, mu, sigma, om, ol):
    residual = mu - distance_modulus(z, om, ol)
    return float(np.dot(residual**2, 1 / sigma**2))


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    table = np.full((len(om_grid), len(ol_grid)), np.inf)
    for i, om in enumerate(om_grid):
        for j, ol in enumerate(ol_grid):
            if abs(1 - om - ol) < 0.5:
                table[i, j] = supernova_chi2(z, mu, sigma, om, ol)
    post = np.exp(-0.5 * (table - table.min()))
    post /= post.sum()
    answer = []
    for grid, p in [(om_grid, post.sum(axis=1)), (ol_grid, post.sum(axis=0))]:
        low, high = np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid)
        answer.append((low, high))
    return tuple(answer)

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
    x = 1 + np.unique(np.append(z, 0))
    running = cumulative_trapezoid((om * x**3 + ok * x**2 + ol) ** -0.5, x, initial=0)
    d_l = (1 + z) * (C / H0) * abs(transverse(np.interp(1 + z, x, running), ok))
    return 25 + 5 * np.log10(d_l)


def supernova_chi2(z, mu, sigma, om, ol):
    residual = mu - distance_modulus(z, om, ol)
    return float(np.dot(residual**2, 1 / sigma**2))


def central_68(grid, p):
    cdf = (np.cumsum(p) - p / 2) / p.sum()
    return np.interp(0.16, cdf, grid), np.interp(0.84, cdf, grid)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = np.array([[supernova_chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    return central_68(om_grid, joint.sum(axis=1)), central_68(ol_grid, joint.sum(axis=0))

import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s

sn_z, sn_mu, sn_sigma = np.loadtxt(
    "data/supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True
)


def distance_modulus(z, omega_m, omega_l):
    z = np.asarray(z, dtype=float)
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, z.max(), 600)
    e = np.sqrt(omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l)
    table = cumulative_trapezoid(1 / e, nodes, initial=0)
    r = np.interp(z, nodes, table)
    root = np.sqrt(abs(omega_k))
    if abs(omega_k) < 1e-8:
        s = r
    elif omega_k > 0:
        s = np.sinh(root * r) / root
    else:
        s = np.sin(root * r) / root
    return 5 * np.log10((1 + z) * C / H0 * np.abs(s)) + 25


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    flow = z > 0.023
    z, mu, sigma = z[flow], mu[flow], sigma[flow]
    pulls = (mu - distance_modulus(z, omega_m, omega_l)) / sigma
    return np.sum(pulls**2)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    table = np.empty((len(om_grid), len(ol_grid)))
    for i, om in enumerate(om_grid):
        for j, ol in enumerate(ol_grid):
            table[i, j] = supernova_chi2(z, mu, sigma, om, ol)
    post = np.exp(-0.5 * (table - table.min()))
    post /= post.sum()
    answer = []
    for grid, p in [(om_grid, post.sum(axis=1)), (ol_grid, post.sum(axis=0))]:
        low, high = np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid)
        answer.append((low, high))
    return tuple(answer)

import numpy as np
from scipy.integrate import cumulative_trapezoid

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    nodes = np.linspace(0, np.max(z), 400)
    e2 = omega_m * (1 + nodes) ** 3 + omega_k * (1 + nodes) ** 2 + omega_l
    r = np.interp(z, nodes, cumulative_trapezoid(e2**-0.5, nodes, initial=0))
    root = np.sqrt(abs(omega_k))
    if omega_k > 1e-10:
        r = np.sinh(root * r) / root
    elif omega_k < -1e-10:
        r = np.sin(root * r) / root
    return 5 * np.log10(C / H0 * np.abs(r)) + 25


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return np.sum(((mu - distance_modulus(z, omega_m, omega_l)) / sigma) ** 2)


# The empty universe has d_L = 1.5 c/H0 at z = 1, which fixes the zero point.
ZERO_POINT = distance_modulus(np.array([1.0]), 0.0, 0.0)[0] - 5 * np.log10(1.5)


def row_of_moduli(z, om, ol_grid):
    """All the values of omega_l at once."""
    nodes, ol = np.linspace(0, z.max(), 400), ol_grid[:, None]
    ok = 1 - om - ol
    e2 = om * (1 + nodes) ** 3 + ok * (1 + nodes) ** 2 + ol
    totals = cumulative_trapezoid(e2**-0.5, nodes, initial=0)
    r = np.array([np.interp(z, nodes, total) for total in totals])
    s = r * np.sinc(np.sqrt(-ok + 0j) * r / np.pi).real
    return ZERO_POINT + 5 * np.log10((1 + z) * np.abs(s))


def summarise(chi2, om_grid, ol_grid):
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    joint /= joint.sum()
    pairs = [(om_grid, joint.sum(axis=1)), (ol_grid, joint.sum(axis=0))]
    return tuple(tuple(np.interp([0.16, 0.84], np.cumsum(p) - p / 2, g)) for g, p in pairs)


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = [(((mu - row_of_moduli(z, om, ol_grid)) / sigma) ** 2).sum(axis=1) for om in om_grid]
    return summarise(np.array(chi2), om_grid, ol_grid)

import itertools

import numpy as np
from scipy.integrate import odeint

H0, C = 70.0, 299792.458


def beam(state, z, m, l):
    # d2S/dr2 = Ok S, and dr/dz = 1/E
    S, slope = state
    k = 1 - m - l
    dr = (m * (1 + z) ** 3 + k * (1 + z) ** 2 + l) ** -0.5
    return slope * dr, k * S * dr


def distance_modulus(z, omega_m, omega_l):
    stops, back = np.unique(z, return_inverse=True)
    path = odeint(beam, (0, 1), [0, *stops], (omega_m, omega_l), tcrit=stops[-1:], rtol=1e-9, atol=1e-11)
    return 5 * np.log10(C / H0 * (1 + stops) * abs(path[1:, 0]) * 1e5)[back]


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return len(z) * np.mean(np.square((mu - distance_modulus(z, omega_m, omega_l)) / sigma))


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    cost = {u: supernova_chi2(z, mu, sigma, *u) for u in itertools.product(om_grid, ol_grid)}
    best = min(cost.values())
    weights = [np.exp((best - c) / 2) for c in cost.values()]
    return [np.percentile(column, [16, 84], weights=weights, method="inverted_cdf").tolist() for column in zip(*cost)]

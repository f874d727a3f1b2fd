import numpy as np

H0 = 70.0  # km/s/Mpc
C = 299792.458  # km/s
NODES, WEIGHTS = np.polynomial.legendre.leggauss(64)


def distance_modulus(z, m, l):
    k = 1 - m - l
    x = 1 + np.multiply.outer(z, (NODES + 1) / 2)
    r = z / 2 * (1 / np.sqrt(x * x * (m * x + k) + l) @ WEIGHTS)
    root = abs(k) ** 0.5
    S = r if k == 0 else (np.sinh if k > 0 else np.sin)(root * r) / root
    return 5 * np.log10(1e5 * (1 + z) * C / H0 * abs(S))


def big_bang(m, l, z_max):
    E2 = np.poly1d([m, 1 - m - l, 0, l])
    places = np.clip([*E2.deriv().roots.real, 1 + z_max], 1, 1 + z_max)
    return E2(places).min() > 0

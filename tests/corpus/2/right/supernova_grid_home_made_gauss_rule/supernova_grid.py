import numpy as np
from scipy import constants

import bayesgrade

H0 = 70.0
C = constants.c
C /= constants.kilo

# Golub-Welsch: the nodes are the eigenvalues of this matrix
ORDER = 128
jacobi = np.zeros((ORDER, ORDER))
for k in range(1, ORDER):
    jacobi[k, k - 1] = jacobi[k - 1, k] = k / np.sqrt(4 * k * k - 1)
nodes, vectors = np.linalg.eigh(jacobi)
nodes += 1
np.multiply(nodes, 0.5, out=nodes)
weights = vectors[0] ** 2
del jacobi, vectors, k


def distance_modulus(z, omega_m, omega_l):
    omega_k = 1 - omega_m - omega_l
    x = 1 + np.multiply.outer(z, nodes)
    r = z * (1 / np.sqrt((omega_m * x + omega_k) * x * x + omega_l) @ weights)
    s = r * np.sinc(np.sqrt(complex(-omega_k)) * r / np.pi)
    return 5 * np.log10(abs(s) * (1 + z) * C / H0 * 1e5)


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return np.linalg.norm((mu - distance_modulus(z, omega_m, omega_l)) / sigma) ** 2


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    cost = np.frompyfunc(lambda m, l: supernova_chi2(z, mu, sigma, m, l), 2, 1)
    chi2 = cost.outer(om_grid, ol_grid).astype(float)
    like = np.exp((chi2.min() - chi2) / 2)
    ends = []
    for grid, table in ((om_grid, like), (ol_grid, like.T)):
        p = table.sum(1) / table.sum()
        ends += [np.interp([0.16, 0.84], np.cumsum(p) - p / 2, grid).tolist()]
    return ends


bayesgrade.check(distance_modulus)
bayesgrade.check(supernova_chi2)
bayesgrade.check(supernova_intervals)

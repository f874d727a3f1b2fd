import numpy as np
from scipy.constants import c as light

HUBBLE_MPC = light / 70e3
t, w = np.polynomial.legendre.leggauss(4)


def distance_modulus(z, Ωm, ΩΛ):
    Ωk = 1 - Ωm - ΩΛ
    knots = np.union1d(z, np.linspace(0, np.max(z), 60))
    half = np.diff(knots) / 2
    E2 = np.polynomial.Polynomial([ΩΛ, 0, Ωk, Ωm])
    panels = half * (E2((1 + knots[:-1] + half)[:, None] + half[:, None] * t) ** -0.5 @ w)
    r = np.r_[0, panels.cumsum()][knots.searchsorted(z)]
    return 25 + 5 * np.log10(HUBBLE_MPC * (1 + z) * abs(r * np.sinc(np.sqrt(-Ωk + 0j) * r / np.pi)))


supernova_chi2 = lambda z, μ, σ, *Ω: np.linalg.norm((μ - distance_modulus(z, *Ω)) / σ) ** 2


def supernova_intervals(z, μ, σ, *grids):
    χ2 = np.frompyfunc(lambda m, l: supernova_chi2(z, μ, σ, m, l), 2, 1).outer(*grids).astype(float)
    P = np.exp((χ2.min() - χ2) / 2)
    P /= P.sum()
    return np.array([np.interp([0.16, 0.84], p.cumsum() - p / 2, g) for g, p in zip(grids, (P.sum(1), P.sum(0)))])

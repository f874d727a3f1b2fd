import numpy as np
from numpy import einsum as Σ


def line_chi2_grid(x, y, σ, a_grid, b_grid):
    R = np.linalg.qr(np.c_[x, np.ones_like(x), y] / σ[:, None], mode="r")
    θ = np.stack(np.broadcast_arrays(a_grid[:, None], b_grid, -1.0))
    miss = Σ("rk,kij->rij", R, θ)
    return Σ("rij,rij->ij", miss, miss)


def joint_probability(χ2):
    return np.exp(-χ2 / 2 - np.logaddexp.reduce(-χ2.ravel() / 2))


def marginalize(P):
    return [Σ("ij->" + keep, P) for keep in "ij"]


def fit_line(*data):
    P = joint_probability(line_chi2_grid(*data))
    out = np.empty((2, 2))
    for row, grid, p in zip(out, data[-2:], marginalize(P)):
        row[:] = grid[(p.cumsum()[:, None] < [0.16, 0.84]).sum(0)]
    return out

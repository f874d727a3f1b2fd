import numpy as np

HUBBLE_DISTANCE = 299792.458 / 67.4  # Mpc


def gaussian_misfit(model):
    def misfit(data, parameters):
        x, y, sigma = data
        return float(np.sum(((y - model(x, *parameters)) / sigma) ** 2))

    return misfit


def intervals_from_table(chi2, om_grid, ol_grid):
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    ends = []
    for grid, p in [(om_grid, joint.sum(axis=1)), (ol_grid, joint.sum(axis=0))]:
        ends.append(tuple(np.interp([0.16, 0.84], (np.cumsum(p) - p / 2) / p.sum(), grid)))
    return tuple(ends)

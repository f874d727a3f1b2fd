"""Vectorised style: NumPy alone, with whole-array operations."""

import numpy as np

HUBBLE_DISTANCE = 299792.458 / 70.0  # Mpc
STEPS = 128
WORDS = ("barely worth mentioning", "substantial", "strong", "very strong")


def distance_modulus(z, omega_m, omega_l):
    """μ with shape (*universes, len(z)). It is nan for a universe with no big bang."""
    om, ol = np.asarray(omega_m)[..., None], np.asarray(omega_l)[..., None]
    ok = 1 - om - ol
    z = np.asarray(z)
    nodes = z.max() * np.linspace(0, 1, STEPS + 1) ** 2  # closest where μ is steepest
    e2 = (om * (1 + nodes) + ok) * (1 + nodes) ** 2 + ol
    inverse_e = np.where(np.all(e2 > 0, axis=-1, keepdims=True), e2, np.nan) ** -0.5
    panels = (inverse_e[..., 1:] + inverse_e[..., :-1]) * np.diff(nodes) / 2
    # Interpolate the cumulative trapezoid: each panel counts for its share that lies below z.
    r = panels @ np.clip((z - nodes[:-1, None]) / np.diff(nodes)[:, None], 0, 1)
    # An imaginary root turns sin into sinh, and sinc covers the flat case.
    with np.errstate(invalid="ignore"):
        s = r * np.abs(np.sinc(np.sqrt(-ok + 0j) * r / np.pi))
    return 25 + 5 * np.log10(HUBBLE_DISTANCE * (1 + z) * s)


def aic(chi2_min, n_params, n_data):
    return chi2_min + 2 * n_params * n_data / (n_data - n_params - 1)


def aic_ratio(aic_1, aic_2):
    scores = np.array([aic_1, aic_2])
    weight_1, weight_2 = np.exp((scores.min() - scores) / 2)  # Akaike weights
    return weight_2 / weight_1


def bayes_factor(chi2_grid_1, chi2_grid_2):
    floor = min(chi2_grid_1.min(), chi2_grid_2.min())
    z_1, z_2 = (np.exp((floor - chi2) / 2).mean() for chi2 in (chi2_grid_1, chi2_grid_2))
    return z_1 / z_2


def jeffreys(k):
    return WORDS[np.digitize(np.abs(np.log(k)), np.log([3, 10, 30]))]


def refined_minimum(chi2, upper):
    """The least χ² in the box from 0 to `upper`, from grids that close in on the best points."""
    low, high = np.zeros(len(upper)), np.array(upper)
    for _ in range(4):
        points = np.stack(np.meshgrid(*np.linspace(low, high, 31).T)).reshape(len(upper), -1)
        values = chi2(*points)
        best = points[:, np.argsort(values)[:5]]  # nan sorts last
        margin = (high - low) / 15
        low = np.maximum(best.min(axis=1) - margin, 0)
        high = np.minimum(best.max(axis=1) + margin, upper)
    return np.nanmin(values)


def flat_vs_curved(z, mu, sigma):
    def chi2(om, ol):
        return (mu - distance_modulus(z, om, ol)) ** 2 @ sigma**-2.0

    minima = [refined_minimum(lambda om: chi2(om, 1 - om), [1.0]), refined_minimum(chi2, [1, 1.5])]
    scores = aic(np.array(minima), np.array([1, 2]), len(z))
    return *scores, ("flat", "curved")[scores.argmin()]

"""Vectorised style: NumPy alone, with whole-array operations."""

import numpy as np

HUBBLE_DISTANCE = 299792.458 / 70.0  # Mpc
STEPS = 128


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


def supernova_chi2(z, mu, sigma, omega_m, omega_l):
    return (mu - distance_modulus(z, omega_m, omega_l)) ** 2 @ sigma**-2.0


def supernova_intervals(z, mu, sigma, om_grid, ol_grid):
    chi2 = supernova_chi2(z, mu, sigma, om_grid[:, None], ol_grid)
    weight = np.nan_to_num(np.exp((np.nanmin(chi2) - chi2) / 2))
    marginals = np.einsum("ij->i", weight), np.einsum("ij->j", weight)
    return np.array(
        [
            np.interp([0.16, 0.84], (p.cumsum() - p / 2) / p.sum(), grid)
            for grid, p in zip((om_grid, ol_grid), marginals, strict=True)
        ]
    )

"""The reference solutions against figures computed independently, with astropy and quadrature."""

from pathlib import Path

import numpy as np
import pytest
from astropy.cosmology import LambdaCDM
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from bayesgrade_reference import (
    bayes,
    intervals,
    marginalization,
    model_selection,
    supernova_grid,
    supernova_mcmc,
)
from work import starter

DATA = Path(__file__).parents[2] / "data"
LINE = np.loadtxt(DATA / "line.csv", delimiter=",", skiprows=1, unpack=True)
SUPERNOVAE = np.loadtxt(
    DATA / "supernovae.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3), unpack=True
)
INTERVALS = [(0.2953, 0.3786), (0.6492, 0.7520)]


def chi2(omega_m, omega_l):
    return supernova_grid.supernova_chi2(*SUPERNOVAE, omega_m, omega_l)


def test_tables_are_whole():
    assert LINE.shape == (3, 16)
    assert SUPERNOVAE.shape == (3, 1820)
    assert np.sum(SUPERNOVAE[2] > 1) == 82


def test_medical_test():
    assert bayes.prob_disease(0.9, 0.01, 0.05) == pytest.approx(2 / 13)


def test_line():
    a, b = np.linspace(1.5, 3, 1501), np.linspace(-90, 160, 1251)
    grid = marginalization.line_chi2_grid(*LINE, a, b)
    assert grid.min() == pytest.approx(18.681, abs=5e-4)
    p_a, p_b = marginalization.marginalize(marginalization.joint_probability(grid))
    for axis, p, mean, sd, digit in [(a, p_a, 2.2399, 0.1078, 1e-4), (b, p_b, 34.05, 18.25, 1e-2)]:
        density = p / (axis[1] - axis[0])
        assert intervals.posterior_mean(axis, density) == pytest.approx(mean, abs=digit / 2)
        assert intervals.posterior_std(axis, density) == pytest.approx(sd, abs=digit / 2)


@pytest.mark.parametrize(
    ("model", "mu"),
    [
        ((0.3, 0.7), [33.1753, 42.2612, 45.0040]),
        ((0.3, 0.0), [33.1678, 42.0456, 44.7632]),
        ((0.5, 1.2), [33.1796, 42.3708, 44.9264]),
    ],
)
def test_distances(model, mu):
    assert_allclose(supernova_grid.distance_modulus([0.01, 0.5, 1.4], *model), mu, 0, 5e-5)


@pytest.mark.parametrize("omega_m", [0.05, 0.3, 0.5, 0.7, 1.0])
def test_distances_agree_with_astropy(omega_m):
    z = np.geomspace(0.01, 1.5, 25)
    highest = min(1.5, 0.9 + omega_m)  # well away from the corner with no big bang
    for omega_l in [*np.linspace(0, highest, 7), 1 - omega_m]:
        expected = LambdaCDM(H0=70, Om0=omega_m, Ode0=omega_l, Tcmb0=0).distmod(z).value
        assert_allclose(supernova_grid.distance_modulus(z, omega_m, omega_l), expected, 0, 1e-6)


def test_big_bang_agrees_with_a_scan_in_redshift():
    z = np.linspace(0, 6, 2001)
    for omega_m in np.linspace(0, 0.3, 16):
        for omega_l in np.linspace(0.91, 1.5, 16):
            scanned = np.all(supernova_grid.e_squared(z, omega_m, omega_l) > 0)
            assert supernova_grid.has_big_bang(6, omega_m, omega_l) == scanned


def test_best_fits():
    flat = minimize(lambda x: chi2(x[0], 1 - x[0]), [0.3], method="Nelder-Mead", tol=1e-7)
    curved = minimize(lambda x: chi2(*x), [0.3, 0.7], method="Nelder-Mead", tol=1e-7)
    assert_allclose([flat.fun, curved.fun], [1696.787, 1696.608], 0, 5e-4)
    # Five decimals, because the curved Ωm lies on a rounding boundary at four.
    assert_allclose([*flat.x, *curved.x], [0.32011, 0.33775, 0.70171], 0, 5e-6)


def test_aic():
    *aics, choice = model_selection.flat_vs_curved(*SUPERNOVAE)
    assert_allclose(aics, [1698.790, 1700.615], 0, 5e-4)
    assert choice == "flat"


@pytest.mark.slow
def test_intervals_by_grid():
    grids = np.linspace(0.1, 0.56, 185), np.linspace(0.42, 0.98, 187)
    assert_allclose(supernova_grid.supernova_intervals(*SUPERNOVAE, *grids), INTERVALS, 0, 1e-4)


@pytest.mark.slow
def test_intervals_by_mcmc():
    samples = supernova_mcmc.sample_supernovae(*SUPERNOVAE, 0)
    # About 800 independent samples fix each end to 0.003, so this is three standard errors.
    assert_allclose([supernova_mcmc.sample_interval(s) for s in samples.T], INTERVALS, 0, 0.009)


@pytest.mark.slow
def test_the_notebook_says_how_far_a_free_offset_moves_omega_l():
    z, mu, sigma = SUPERNOVAE
    omega_m, omega_l, weights = np.arange(0, 0.6, 0.015), np.arange(0.1, 1, 0.01), sigma**-2

    def fixed_and_free(om, ol):
        residuals = mu - supernova_grid.distance_modulus(z, om, ol)
        fixed = residuals**2 @ weights
        return fixed, fixed - (residuals @ weights) ** 2 / weights.sum()

    tables = np.array([[fixed_and_free(om, ol) for om in omega_m] for ol in omega_l])
    quoted = []
    for table in np.moveaxis(tables, 2, 0):
        marginal = marginalization.joint_probability(table).sum(axis=1)
        low, high = intervals.confidence_interval(omega_l, marginal)
        quoted.append(rf"${(low + high) / 2:.2f} \pm {(high - low) / 2:.2f}$")
    assert " to ".join(quoted) in starter("supernova_grid")


@pytest.mark.slow
def test_bayes_factor():
    # Cell centres, so that the mean over a grid is the integral over the whole prior.
    omega_m, omega_l = (np.arange(100) + 0.5) / 100, (np.arange(150) + 0.5) / 100
    flat = np.array([chi2(om, 1 - om) for om in (np.arange(400) + 0.5) / 400])
    curved = np.array([[chi2(om, ol) for ol in omega_l] for om in omega_m])
    k = model_selection.bayes_factor(flat, curved)
    assert k == pytest.approx(5.887, abs=5e-4)
    assert model_selection.jeffreys(k) == "substantial"
    assert model_selection.bayes_factor(flat, curved[:, :100]) == pytest.approx(3.92, abs=5e-3)

"""A survey with an unknown offset in μ, analysed on grids."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, ndtr

from ._retired_survey import survey
from .intervals import confidence_interval
from .model_selection import aic
from .supernova_grid import H0, C

Array = NDArray[np.float64]
Survey = tuple[Array, Array, Array]
Distances = Callable[[Array, Array, Array], Array]

BOX = np.array([[0, 1], [0, 1.5]])

retired_data = survey


def distance_table(z: Array, om: Array, ol: Array) -> Array:
    """μ in many universes at once, with the redshifts, which ascend, on a last axis."""
    om, ol, ends = om[..., None], ol[..., None], np.append(0, z)
    ok = 1 - om - ol
    inverse_e = 1 / np.sqrt(om * (1 + ends) ** 3 + ok * (1 + ends) ** 2 + ol)
    # The redshifts are close enough together to serve as the steps of the integral.
    comoving = np.cumsum((inverse_e[..., 1:] + inverse_e[..., :-1]) * np.diff(ends) / 2, axis=-1)
    # This series is sinh in an open universe, and sin in a closed one.
    x = ok * comoving**2
    transverse = comoving * (1 + x / 6 * (1 + x / 20 * (1 + x / 42)))
    return np.asarray(5 * np.log10(C / H0 * (1 + z) * transverse) + 25)


def fit(
    data: Survey, om: Array, ol: Array, has_offset: bool, distances: Distances
) -> tuple[Array, Array]:
    """χ² in each universe, and the offset that suits it best.

    χ² is a parabola in the offset, with the same width in every universe. So to marginalise over
    the offset gives the same posterior as to take the bottom of each parabola.
    """
    z, mu, sigma = data
    with np.errstate(all="ignore"):
        residuals, weights = mu - distances(z, om, ol), sigma**-2
    offset = residuals @ weights / weights.sum() * has_offset
    chi2 = residuals**2 @ weights - offset**2 * weights.sum()
    return np.where(np.isnan(chi2), np.inf, chi2), offset  # nan means no big bang


def curved_table(
    data: Survey, box: Array, has_offset: bool, distances: Distances
) -> tuple[Array, Array, Array, Array]:
    """Grids of Ωm and ΩΛ that hold all the good fits in the box, and the `fit` on them."""
    ranges = np.array(box, dtype=float)
    for points in (31, 31, 51) if np.ptp(ranges) > 2 else (21, 51):
        om, ol = (np.linspace(low, high, points) for low, high in ranges)
        chi2, offset = fit(data, om[:, None], ol[None, :], has_offset, distances)
        good = np.nonzero(chi2 <= chi2.min() + 30)
        ranges = np.array(
            [
                [grid[max(places.min() - 1, 0)], grid[min(places.max() + 1, points - 1)]]
                for grid, places in zip((om, ol), good, strict=True)
            ]
        )
    return om, ol, chi2, offset


def flat_table(
    data: Survey, box: Array, has_offset: bool, distances: Distances
) -> tuple[Array, Array]:
    om = np.linspace(box[0][0], box[0][1], 401)
    return om, fit(data, om, 1 - om, has_offset, distances)[0]


def marginals(
    data: Survey, box: Array, has_offset: bool, distances: Distances
) -> list[tuple[Array, Array]]:
    """A grid and a density for Ωm, for ΩΛ, and for any offset."""
    om, ol, chi2, best = curved_table(data, box, has_offset, distances)
    joint = np.exp(-(chi2 - chi2.min()) / 2)
    found = [(om, joint.sum(axis=1)), (ol, joint.sum(axis=0))]
    if has_offset:
        # In each universe, the offset has a Gaussian round its best value.
        width, likely = np.sum(data[2] ** -2) ** -0.5, joint > 1e-6
        grid = np.linspace(best[likely].min() - 4 * width, best[likely].max() + 4 * width, 201)
        below = ndtr((grid[:, None] - best[likely]) / width) @ joint[likely]
        found.append((grid, np.gradient(below, grid)))
    return found


def survey_prior() -> Array:
    """The ranges of the earlier exercises, which are far wider than the posterior."""
    return BOX


def survey_intervals(
    data: Survey, box: Array = BOX, distances: Distances = distance_table
) -> Array:
    return np.array([confidence_interval(*m) for m in marginals(data, box, False, distances)])


def survey_intervals_with_offset(
    data: Survey, box: Array = BOX, distances: Distances = distance_table
) -> Array:
    return np.array([confidence_interval(*m) for m in marginals(data, box, True, distances)])


def least_chi2(data: Survey, box: Array, has_offset: bool, distances: Distances) -> Array:
    """Of the flat model, and of the curved one."""
    om, ol, chi2, _ = curved_table(data, box, has_offset, distances)
    i, j = divmod(int(chi2.argmin()), len(ol))
    near_om, near_ol = (
        np.linspace(grid[max(k - 3, 0)], grid[min(k + 3, len(grid) - 1)], 21)
        for grid, k in [(om, i), (ol, j)]
    )
    curved, _ = fit(data, near_om[:, None], near_ol[None, :], has_offset, distances)
    return np.array([flat_table(data, box, has_offset, distances)[1].min(), curved.min()])


def survey_aics(
    data: Survey, box: Array = BOX, distances: Distances = distance_table, has_offset: bool = True
) -> Array:
    flat, curved = least_chi2(data, box, has_offset, distances)
    count = len(data[0])
    return np.array([aic(flat, 1 + has_offset, count), aic(curved, 2 + has_offset, count)])


def survey_k(
    data: Survey,
    survey_prior: Array,
    distances: Distances = distance_table,
    has_offset: bool = True,
) -> float:
    """The two models share the priors on Ωm and on the offset, so their widths cancel."""
    om, ol, curved, _ = curved_table(data, survey_prior, has_offset, distances)
    flat_om, flat = flat_table(data, survey_prior, has_offset, distances)
    log_flat = logsumexp(-flat / 2) + np.log(flat_om[1] - flat_om[0])
    cell = (om[1] - om[0]) * (ol[1] - ol[0]) / np.ptp(survey_prior[1])
    return float(np.exp(log_flat - logsumexp(-curved / 2) - np.log(cell)))


def survey_verdict(survey_aics: Array) -> str:
    return "flat" if survey_aics[0] < survey_aics[1] else "curved"

"""Supernova cosmology on a grid."""

from contextlib import suppress

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from bayesgrade.authoring import Failure, Function, Plot, Result, StudentFunction, Task

from . import _pictures, _surveys, _universes
from ._inputs import by_content, shuffle, shuffled, step
from ._interpolation import Interpolated
from ._quadrature import shifts_by_rule
from ._supernovae import (
    CLOSED,
    CLOSED_SD,
    OPEN,
    OPEN_SD,
    Universe,
    chi2_range,
    leeway,
    one_at_a_time,
    own_distances,
    right_offsets,
)
from ._surveys import grids
from ._types import Array, Reference
from ._universes import Data
from .marginalization import are_empty, interval_on_marginal

distance_modulus = Task(
    points=4,
    hint="Curvature enters twice: in E(z), and in turning the integral into a distance.",
    elementwise=True,
    # Coarse but honest integration costs up to 0.009 mag. The smallest mistake, H0 = 71, is 0.031.
    atol=0.01,
    shortcut=Interpolated,
)

# How NumPy and SciPy object when code that was written for one number is given several.
WANTS_ONE_NUMBER = ("truth value of an array", "converted to Python scalar", "must be real number")
MOST_ALONE = 12
TABLE_Z, FLAT_TABLE = np.array([0.01, 0.5, 1.4]), np.array([33.1753, 42.2612, 45.0040])


def expect_distances(f: Function, z: Array, universe: Universe, expected: ArrayLike) -> None:
    """The function must be right for all the redshifts at once, or else for each alone.

    Only a function that takes no arrays may use the second way. Callers will trust one that does.
    """
    expected = np.asarray(expected)
    try:
        result = f(z, *universe)
    except Failure as raised:
        if not raised.error:
            raise
        together = raised
        takes_arrays = not any(words in raised.error.summary for words in WANTS_ONE_NUMBER)
    else:
        try:
            return result.expect(expected)
        except Failure as failure:
            together = failure
            takes_arrays = result.shape == z.shape

    if (
        takes_arrays
        and np.any(np.diff(z) < 0)
        and _is_right(f, np.sort(z), universe, expected[np.argsort(z)])
    ):
        together.mistake = "redshifts_assumed_sorted"
        raise together
    if _is_right(f, TABLE_Z, (0.3, 0.7), FLAT_TABLE, tolerance=0.5):
        raise together
    try:
        results = one_at_a_time(f, z[:MOST_ALONE], universe)
        for result, right in zip(results, expected, strict=False):
            result.expect(right)
    except Failure:
        if takes_arrays:
            raise together from None
        raise
    return None


def _is_right(
    f: Function,
    z: Array,
    universe: Universe,
    expected: Array,
    tolerance: float | None = None,
) -> bool:
    try:
        f(z, *universe).expect(expected, atol=tolerance)
    except Failure as failure:
        if not (failure.error or failure.expected):  # it did not answer at all
            raise
        return False
    return True


def test_known_universes(distance_modulus: StudentFunction) -> None:
    """The distances match the tables for a flat, an open and a closed universe."""
    f = distance_modulus.judged
    expect_distances(f, TABLE_Z, (0.3, 0.7), FLAT_TABLE)
    expect_distances(f, TABLE_Z, (0.3, 0.0), [33.1678, 42.0456, 44.7632])
    expect_distances(f, TABLE_Z, (0.5, 1.2), [33.1796, 42.3708, 44.9264])


@settings(max_examples=4)
@given(
    z=st.sampled_from([[0.5, 1.0, 0.1], [1.5, 0.02, 0.75], [0.25, 1.2, 0.02, 0.5]]),
    omega_m=st.sampled_from([0.5, 1.0, 0.1, 0.25, 0.8]),
)
@example(z=[1.0, 0.25, 0.1, 1.5], omega_m=1.0)
def test_matter_only(distance_modulus: StudentFunction, z: list[float], omega_m: float) -> None:
    """With ΩΛ = 0, the distance is the one given by Mattig's formula."""
    f = distance_modulus.judged
    x = omega_m * np.array(z)
    hubble_lengths = 2 * (x + (omega_m - 2) * (np.sqrt(1 + x) - 1)) / omega_m**2
    expect_distances(f, np.array(z), (omega_m, 0.0), 43.1586 + 5 * np.log10(hubble_lengths))


@distance_modulus.comparison(universe=_universes.universes, z=_universes.redshifts)
def any_curvature(f: Function, reference: Reference, universe: Universe, z: Array) -> None:
    """The distances are right in any universe, for any redshifts in any order."""
    expect_distances(f, z, universe, reference(z, *universe))


@distance_modulus.picture
def hubble_residuals(f: Function, result: Result) -> list[Plot]:
    z, universe = np.linspace(0.01, 1.5, 30), result.call.arguments[1:]
    own = own_distances(f, z, universe)
    if own is None:
        return []
    difference = own - distance_modulus.reference()(z, *universe)
    if np.all(np.abs(difference) <= f.task.atol):
        return []  # the fault lies in something that these redshifts do not show
    caption = (
        f"Your Hubble residuals for (Ωm, ΩΛ) = {universe} run from {difference[0]:+z.3f} mag at "
        f"z = 0.01 to {difference[-1]:+z.3f} at z = 1.5. A flat line points to a constant, and a "
        "curve to the cosmology."
    )
    return _pictures.residuals(z, difference, f.task.atol, caption)


supernova_chi2 = Task(
    points=2,
    hint="Each supernova adds its residual in μ, in units of its own error, squared.",
    shortcut=Interpolated,
)


def expect_chi2(
    f: Function,
    z: Array,
    mu: Array,
    sigma: Array,
    universe: Universe,
    exact: Array,
    reference: Reference | None = None,
) -> None:
    """χ² must follow from right distances, or else from the student's own wrong ones."""
    result = f(z, mu, sigma, *universe)
    is_unsummed = result.shape == z.shape
    with Failure.diagnosed_as("terms_not_summed" if is_unsummed else None):
        result.number()
    exactly, least, most = (
        leeway(lambda data: reference(z, data, sigma, *universe), mu, exact)
        if reference
        else chi2_range(mu, sigma, exact)
    )
    if least <= result.number() <= most:
        return

    # The formula may have been copied from `distance_modulus`, bug and all. That counts as
    # inherited only if the distances depend on the inputs, as a stub's or a constant's do not.
    distances = f.other(distance_modulus)
    own = own_distances(distances, z, universe)
    elsewhere = own_distances(distances, z, (universe[0] + 0.2, universe[1]))
    if own is not None and elsewhere is not None and np.all(np.isfinite(own)):
        depends_on_inputs = np.ptp(own) > 0 and np.any(own != elsewhere)
        if depends_on_inputs and np.isclose(result.number(), chi2_range(mu, sigma, own)[0]):
            f.inherited.add(distance_modulus.name)
            return
    result.expect_between(exactly, least, most)


def test_two_sigma_off(supernova_chi2: StudentFunction) -> None:
    """Five supernovae that are each 2σ from the model give χ² = 20."""
    sigma = np.array([0.1, 0.2, 0.3, 0.15, 0.25])
    mu = OPEN.exact + 2 * sigma * [1, -1, 1, -1, -1]
    expect_chi2(supernova_chi2.judged, OPEN.z, mu, sigma, OPEN.universe, OPEN.exact)


@settings(max_examples=4)
@given(order=shuffle, scale=st.sampled_from([2.0, 0.5, 3.0, 0.1]))
def test_errors_and_order(supernova_chi2: StudentFunction, order: int, scale: float) -> None:
    """Multiplying every error by k divides χ² by k², whatever the order of the supernovae."""
    f = supernova_chi2.judged
    z, mu, sigma = OPEN.z, OPEN.exact + 0.3, np.array([0.1, 0.2, 0.3, 0.15, 0.25])
    before = f(z, mu, sigma, *OPEN.universe).number()
    after = f(*shuffled(order, z, mu, scale * sigma), *OPEN.universe)
    with suppress(Failure):
        return after.expect(before / scale**2, rtol=1e-6)
    # Distances that depend on the order are the fault of `distance_modulus`.
    z, mu, sigma, exact = shuffled(order, z, mu, scale * sigma, OPEN.exact)
    return expect_chi2(f, z, mu, sigma, OPEN.universe, exact)


@settings(max_examples=1)
@given(data=_universes.tables.strategy())
def test_each_counts_once(supernova_chi2: StudentFunction, data: Data) -> None:
    """Move every μ up by 2σ, and then down by 2σ. The mean of the two values of χ² is larger than
    before by 4 for each supernova, since each counts once."""
    f = supernova_chi2.judged
    z, mu, sigma = data
    middle, up = (f(z, mu + k * sigma, sigma, 0.3, 0.6).number() for k in (0, 2))
    down = f(z, mu - 2 * sigma, sigma, 0.3, 0.6)
    expected = 2 * middle + 8 * len(z) - up
    if not abs(down.number() - expected) <= 1e-6 * (abs(middle) + abs(up)):
        down.fail(
            f"{expected:.8g}",
            f"You gave {middle:.8g} before the move, and {up:.8g} with every μ moved up.",
        )


@supernova_chi2.comparison(given=_surveys.fits)
def good_and_bad_fits(f: Function, reference: Reference, given: _surveys.Fit) -> None:
    """χ² is right in any universe, for a perfect fit and for poor ones."""
    z, mu, sigma, om, ol = given
    exact = distance_modulus.reference()(z, om, ol)
    expect_chi2(f, z, mu, sigma, (om, ol), exact, reference)


supernova_intervals = Task(
    points=4,
    hint="This is the straight-line fit again, with Ωm and ΩΛ in place of a and b.",
    seconds=45,
    is_search=True,
    atol=2,  # grid steps
    grids=["om_grid", "ol_grid"],
    is_nonsense=are_empty,
)


UNDERFLOW = "The interval is empty. Are the probabilities nan? exp(−1000) is 0 on a computer."


def expect_intervals(result: Result, axes: list[Array], right: Array, slack: ArrayLike = 0) -> None:
    """`right` holds one or more right answers. Their centres may be off by `slack` as well."""
    parts = result.parts("the interval of Ωm", "the interval of ΩΛ")
    for i, part in enumerate(parts):
        low, high = part.array((2,))
        centres, widths = right[:, i].mean(axis=1), right[:, i, 1] - right[:, i, 0]
        allowed = result.atol * step(axes[i]) + 0.01 * abs(widths[0])
        spare = allowed + np.broadcast_to(slack, 2)[i]
        expected = f"about {right[0, i].round(4).tolist()}"
        if not centres.min() - spare <= (low + high) / 2 <= centres.max() + spare:
            # A CDF that is all nan sends every search to the start of the grid.
            is_lost = low == high or np.isnan(low + high)
            part.fail(expected, UNDERFLOW if is_lost else "The interval is in the wrong place.")
        if not widths.min() - allowed <= high - low <= widths.max() + allowed:
            part.fail(expected, f"Its width is {high - low:.3g} instead of {widths[0]:.3g}.")


def expect_table(f: Function, data: list[Array], universe: Universe, sd: Array) -> None:
    axes = grids(universe, sd, (-4, 4, 37), (-4, 4, 41))
    right = np.array(universe)[:, None] + sd[:, None] * [-1, 1]
    # Right distances may differ from the table's, and that moves the peak.
    expect_intervals(f(*data, *axes), axes, right[None], slack=1.5 * sd)


def test_closed_universe(supernova_intervals: StudentFunction) -> None:
    """Five exact supernovae from the universe (0.5, 0.95) give intervals around it."""
    expect_table(supernova_intervals.judged, list(CLOSED.data), CLOSED.universe, CLOSED_SD)


@supernova_intervals.self_check_only
@settings(max_examples=1)
@given(copies=st.just(3), order=shuffle)
def test_more_but_worse(supernova_intervals: StudentFunction, copies: int, order: int) -> None:
    """Nothing changes with n copies of the data and errors √n times as large, or with two
    outliers that pull equally both ways and add 2000 to χ²."""
    data = shuffled(order, *OPEN.repeated(copies).with_outliers().data)
    expect_table(supernova_intervals.judged, data, OPEN.universe, OPEN_SD)


@by_content
def chi2_table(z: Array, mu: Array, sigma: Array, om_grid: Array, ol_grid: Array) -> Array:
    chi2 = supernova_chi2.reference()
    return np.array([[chi2(z, mu, sigma, om, ol) for ol in ol_grid] for om in om_grid])


@supernova_intervals.comparison(given=_surveys.grid_fits)
def simulated_surveys(f: Function, reference: Reference, given: _surveys.GridFit) -> None:
    """The intervals are right for any universe and any χ², with the grids as the prior."""
    z, mu, sigma, *axes = given
    result = f(*given)
    right = np.array([reference(*given)])
    # Where the posterior is narrower than a step, recipes differ by more than usual.
    steps = np.array([step(axis) for axis in axes])
    slack = np.where(np.abs(np.diff(right[0])[:, 0]) < 2 * steps, steps, 0)
    with suppress(Failure):
        return expect_intervals(result, axes, right, slack)
    exact = np.array(supernova_intervals.right_answer(*given))
    om, ol = exact.mean(axis=1).tolist()
    offsets = right_offsets(f.other(distance_modulus), z, (om, ol))
    right = np.array([reference(z, mu - offset, sigma, *axes) for offset in offsets])
    with suppress(Failure):
        return expect_intervals(result, axes, right, slack)
    if np.array_equal(right[0], exact):  # the shifts do not hold for a known mistake's posterior
        for shift in shifts_by_rule(chi2_table(*given), given[3:], exact):
            with suppress(Failure):
                return expect_intervals(result, axes, right + shift, slack)
    return expect_intervals(result, axes, right, slack)


@supernova_intervals.picture
def both_intervals(f: Function, result: Result) -> list[Plot]:
    return interval_on_marginal(result, chi2_table(*result.call.arguments), ("Ωm", "ΩΛ"))

"""Supernova cosmology on a grid."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from bayesgrade.checks import _pictures
from bayesgrade.checks._inputs import shuffle, shuffled, step
from bayesgrade.checks._supernovae import (
    CLOSED,
    CLOSED_SD,
    DISTANCE_TOLERANCE,
    OPEN,
    OPEN_SD,
    Survey,
    Universe,
    chi2_range,
    curved_universe,
    leeway,
    one_at_a_time,
    own_distances,
    right_offsets,
    simulate,
)
from bayesgrade.checks.marginalization import interval_on_marginal
from bayesgrade.expect import Mismatch, Result, expect_between, expect_close, sign_of
from bayesgrade.failure import Failure, Raised
from bayesgrade.report import Plot
from bayesgrade.task import Exercise, Function, Random, Reference
from bayesgrade.values import Array, as_array, show

exercise = Exercise("supernova_grid", number=4)

distance_modulus = exercise.task(
    "distance_modulus(z, omega_m, omega_l)",
    points=4,
    hint="Curvature enters twice: in E(z), and in turning the integral into a distance.",
    elementwise=True,
)

# How NumPy and SciPy object when code that was written for one number is given several.
WANTS_ONE_NUMBER = ("truth value of an array", "converted to Python scalar", "must be real number")


def expect_distances(f: Function, z: Array, universe: Universe, expected: ArrayLike) -> None:
    """The function must be right for all the redshifts at once, or else for each alone."""
    expected = np.asarray(expected)
    try:
        result = f(z, *universe)
    except Raised as raised:
        together: Failure = raised
        takes_arrays = not any(words in raised.message for words in WANTS_ONE_NUMBER)
    else:
        try:
            return expect_close(result, expected, atol=DISTANCE_TOLERANCE)
        except Failure as failure:
            together = failure
            takes_arrays = getattr(as_array(result.value), "shape", None) == z.shape

    if takes_arrays and _is_right(f, np.sort(z), universe, expected[np.argsort(z)]):
        together.sign = "redshifts_assumed_sorted"
        raise together
    try:
        for result, right in zip(one_at_a_time(f, z, universe), expected, strict=True):
            expect_close(result, right, atol=DISTANCE_TOLERANCE)
    except Failure:
        if takes_arrays:
            raise together from None
        raise
    return None


def _is_right(f: Function, z: Array, universe: Universe, expected: Array) -> bool:
    with suppress(Mismatch, Raised):
        expect_close(f(z, *universe), expected, atol=DISTANCE_TOLERANCE)
        return True
    return False


@distance_modulus.example
def known_universes(f: Function) -> None:
    """The distances match the tables for a flat, an open and a closed universe."""
    z = np.array([0.01, 0.5, 1.4])
    expect_distances(f, z, (0.3, 0.7), [33.1753, 42.2612, 45.0040])
    expect_distances(f, z, (0.3, 0.0), [33.1678, 42.0456, 44.7632])
    expect_distances(f, z, (0.5, 1.2), [33.1796, 42.3708, 44.9264])


redshifts = st.sampled_from([0.5, 1.0, 0.02, 0.1, 0.25, 0.75, 1.2, 1.5])


@distance_modulus.property(
    6,
    z=st.lists(redshifts, min_size=3, max_size=4, unique=True),
    omega_m=st.sampled_from([0.5, 1.0, 0.1, 0.25, 0.8]),
)
def matter_only(f: Function, z: list[float], omega_m: float) -> None:
    """With ΩΛ = 0, the distance is the one given by Mattig's formula."""
    x = omega_m * np.array(z)
    hubble_lengths = 2 * (x + (omega_m - 2) * (np.sqrt(1 + x) - 1)) / omega_m**2
    expect_distances(f, np.array(z), (omega_m, 0.0), 43.1586 + 5 * np.log10(hubble_lengths))


@distance_modulus.comparison
def any_curvature(f: Function, reference: Reference, random: Random) -> None:
    """The distances are right for any curvature, with the redshifts in any order."""
    curved = [curved_universe(random, closed=closed) for closed in (False, True)]
    for universe in [(0.25, 0.75), *curved, (0.05, 0.1), (0.95, 1.4), (0.4, 0.57), (0.4, 0.63)]:
        middle = random.permutation(np.linspace(0.1, 1.3, 5) + random.uniform(-0.05, 0.05, 5))
        z = np.array([middle[0], 1.5, *middle[1:4], 0.01, middle[4]]).round(2)
        expect_distances(f, z, universe, reference(z, *universe))


@distance_modulus.picture
def hubble_residuals(f: Function, result: Result) -> list[Plot]:
    z, universe = np.linspace(0.01, 1.5, 30), result.call.arguments[1:]
    own = own_distances(f, z, universe)
    if own is None:
        return []
    difference = own - distance_modulus.reference()(z, *universe)
    if np.all(np.abs(difference) <= DISTANCE_TOLERANCE):
        return []  # the fault lies in something that these redshifts do not show
    caption = (
        f"Your Hubble residuals for (Ωm, ΩΛ) = {universe} run from {difference[0]:+.3f} mag at "
        f"z = 0.01 to {difference[-1]:+.3f} at z = 1.5. A flat line points to a constant, and a "
        "curve to the cosmology."
    )
    return _pictures.residuals(z, difference, DISTANCE_TOLERANCE, caption)


supernova_chi2 = exercise.task(
    "supernova_chi2(z, mu, sigma, omega_m, omega_l)",
    points=2,
    hint="Each supernova adds its residual in μ, in units of its own error, squared.",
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
    is_unsummed = getattr(as_array(result.value), "shape", None) == z.shape
    with sign_of("terms_not_summed" if is_unsummed else None):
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
    expect_between(result, exactly, least, most)


@supernova_chi2.example
def two_sigma_off(f: Function) -> None:
    """Five supernovae that are each 2σ from the model give χ² = 20."""
    sigma = np.array([0.1, 0.2, 0.3, 0.15, 0.25])
    mu = OPEN.exact + 2 * sigma * [1, -1, 1, -1, -1]
    expect_chi2(f, OPEN.z, mu, sigma, OPEN.universe, OPEN.exact)


@supernova_chi2.property(4, order=shuffle, scale=st.sampled_from([2.0, 0.5, 3.0, 0.1]))
def errors_and_order(f: Function, order: int, scale: float) -> None:
    """Multiplying every error by k divides χ² by k², whatever the order of the supernovae."""
    z, mu, sigma = OPEN.z, OPEN.exact + 0.3, np.array([0.1, 0.2, 0.3, 0.15, 0.25])
    before = f(z, mu, sigma, *OPEN.universe).number()
    after = f(*shuffled(order, z, mu, scale * sigma), *OPEN.universe)
    with suppress(Failure):
        return expect_close(after, before / scale**2, rtol=1e-6)
    # Distances that depend on the order are the fault of `distance_modulus`.
    z, mu, sigma, exact = shuffled(order, z, mu, scale * sigma, OPEN.exact)
    return expect_chi2(f, z, mu, sigma, OPEN.universe, exact)


@supernova_chi2.comparison
def good_and_bad_fits(f: Function, reference: Reference, random: Random) -> None:
    """χ² is right for any curvature, for a perfect fit and for poor ones."""
    for universe in [*(curved_universe(random, closed=c) for c in (False, True)), (0.25, 0.75)]:
        survey = simulate(distance_modulus, universe, random, 0.15)
        for scatter in (10, 1, 0, 100):
            mu = survey.exact + scatter * survey.scatter
            expect_chi2(f, survey.z, mu, survey.sigma, survey.universe, survey.exact, reference)


supernova_intervals = exercise.task(
    "supernova_intervals(z, mu, sigma, om_grid, ol_grid)",
    points=4,
    hint="This is the straight-line fit again, with Ωm and ΩΛ in place of a and b.",
    seconds=45,
)


UNDERFLOW = "The interval is empty. Are the probabilities nan? exp(−1000) is 0 on a computer."


def grids(universe: Universe, sd: ArrayLike, *spans: tuple[float, float, int]) -> list[Array]:
    """Each span is a start and a stop, in sd from the universe, and a number of points."""
    return [
        centre + spread * np.linspace(*span)
        for centre, spread, span in zip(universe, np.asarray(sd), spans, strict=True)
    ]


def expect_intervals(result: Result, axes: list[Array], right: Array, slack: ArrayLike = 0) -> None:
    """`right` holds one or more right answers. Their centres may be off by `slack` as well."""
    parts = result.parts("the interval of Ωm", "the interval of ΩΛ")
    for i, part in enumerate(parts):
        low, high = part.array((2,))
        centres, widths = right[:, i].mean(axis=1), right[:, i, 1] - right[:, i, 0]
        allowed = 2 * step(axes[i]) + 0.01 * abs(widths[0])
        spare = allowed + np.broadcast_to(slack, 2)[i]
        expected = f"about {show(right[0, i].round(4))}"
        if not centres.min() - spare <= (low + high) / 2 <= centres.max() + spare:
            # A CDF that is all nan sends every search to the start of the grid.
            is_lost = not low < high
            part.fail(expected, UNDERFLOW if is_lost else "The interval is in the wrong place.")
        if not widths.min() - allowed <= high - low <= widths.max() + allowed:
            part.fail(expected, f"Its width is {high - low:.3g} instead of {widths[0]:.3g}.")


def expect_table(f: Function, data: list[Array], universe: Universe, sd: Array) -> None:
    axes = grids(universe, sd, (-4, 4, 37), (-4, 4, 41))
    right = np.array(universe)[:, None] + sd[:, None] * [-1, 1]
    # Right distances may differ from the table's, and that moves the peak.
    expect_intervals(f(*data, *axes), axes, right[None], slack=1.5 * sd)


@supernova_intervals.example
def closed_universe(f: Function) -> None:
    """Five exact supernovae from the universe (0.5, 0.95) give intervals around it."""
    expect_table(f, list(CLOSED.data), CLOSED.universe, CLOSED_SD)


@supernova_intervals.property(1, copies=st.integers(2, 3), order=shuffle)
def more_but_worse(f: Function, copies: int, order: int) -> None:
    """Nothing changes with n copies of the data and errors √n times as large, or with two
    outliers that pull equally both ways and add 2000 to χ²."""
    data = shuffled(order, *OPEN.repeated(copies).with_outliers().data)
    expect_table(f, data, OPEN.universe, OPEN_SD)


def expect_as_reference(
    f: Function, reference: Reference, survey: Survey, axes: list[Array], slack: ArrayLike = 0
) -> None:
    result = f(*survey.data, *axes)
    offsets = right_offsets(f.other(distance_modulus), survey.z, survey.universe)
    right = [reference(*survey.corrected(offset), *axes) for offset in offsets]
    expect_intervals(result, axes, np.array(right), slack)


@supernova_intervals.comparison
def simulated_surveys(f: Function, reference: Reference, random: Random) -> None:
    """The intervals are right for curved universes, χ² near 2000 and grids that cut the peak."""
    opened, closed = (
        simulate(distance_modulus, curved_universe(random, closed=c), random) for c in (False, True)
    )
    # Far out in one tail the marginals are skewed, and in a narrow strip they are not profiles.
    for spans in [((3.5, 7, 151), (2, 7, 23)), ((-3, 3, 91), (-1, 1, 15))]:
        expect_as_reference(f, reference, opened, grids(opened.universe, (0.035, 0.07), *spans))
    whole = grids(closed.universe, (0.031, 0.061), (-4, 4, 65), (-4, 4, 71))
    expect_as_reference(f, reference, closed.with_outliers(), whole)


@supernova_intervals.comparison
def wide_grid(f: Function, reference: Reference, random: Random) -> None:
    """The intervals are right on a grid where χ² climbs by many thousands."""
    axes = [np.linspace(0.2, 1, 41), np.linspace(0, 1.3, 45)]
    # The posterior is narrower than a step, so recipes differ by more than usual.
    precise = replace(CLOSED, sigma=CLOSED.sigma / 3)
    expect_as_reference(f, reference, precise, axes, slack=[step(axis) for axis in axes])


@supernova_intervals.picture
def both_intervals(f: Function, result: Result) -> list[Plot]:
    *data, om_grid, ol_grid = result.call.arguments
    chi2 = supernova_chi2.reference()
    table = np.array([[chi2(*data, om, ol) for ol in ol_grid] for om in om_grid])
    return interval_on_marginal(result, table, ("Ωm", "ΩΛ"))

"""A straight-line fit on a grid, and marginalisation."""

from contextlib import suppress

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from bayesgrade.authoring import Failure, Function, Plot, Result, StudentFunction, Task

from . import _lines, _pictures
from ._inputs import chi2_offset, factor, few, probability, shuffle, shuffled, step
from ._lines import Line, measured_line
from ._quadrature import shifts_by_rule
from ._types import Array, Random, Reference
from .intervals import confidence_interval

# The line y = 2x + 1 goes through these points. With x centred on 0, the fit gives
# a = 2 ± 0.25 and b = 1 ± 0.5, independently.
X, SIGMA = np.array([-2.0, -2.0, 2.0, 2.0]), np.ones(4)
Y = 2 * X + 1


def expect_probabilities(result: Result, expected: ArrayLike) -> None:
    result.expect(expected, atol=result.rtol * np.max(np.asarray(expected)))


line_chi2_grid = Task(
    points=3,
    hint="Each residual counts in units of its own error. Row i belongs to a_grid[i].",
    rtol=1e-6,
    grids=["a_grid", "b_grid"],
)


def test_two_points(line_chi2_grid: StudentFunction) -> None:
    """Two points, two slopes and three intercepts give a 2 × 3 table of χ²."""
    x, y, sigma = np.array([[0.0, 1.0], [1.0, 3.0], [1.0, 0.5]])
    result = line_chi2_grid.judged(x, y, sigma, np.array([1.0, 2.0]), np.array([0.0, 0.5, 1.0]))
    result.expect([[17, 9.25, 4], [5, 1.25, 0]], rtol=line_chi2_grid.task.rtol, atol=1e-9)


@few
@given(unit=factor, order=shuffle)
def test_units_and_order(line_chi2_grid: StudentFunction, unit: float, order: int) -> None:
    """χ² does not change with the order of the points, or with the units of y."""
    f = line_chi2_grid.judged
    x, y, sigma = measured_line(Random(order), 5)
    a, b = np.linspace(1, 2, 3), np.linspace(-3, 0, 4)
    before = f(x, y, sigma, a, b).array((3, 4))
    after = f(*shuffled(order, x, unit * y, unit * sigma), unit * a, unit * b)
    after.expect(before, rtol=f.task.rtol)


@line_chi2_grid.comparison(given=_lines.lines)
def unequal_errors(f: Function, reference: Reference, given: Line) -> None:
    """χ² is right for any points and errors, on grids of any shape."""
    f(*given).expect(reference(*given), rtol=f.task.rtol, atol=1e-9)


joint_probability = Task(
    points=2,
    hint="Only differences in χ² matter, and the whole table must sum to 1.",
    rtol=1e-6,  # of the peak
)


def test_halving(joint_probability: StudentFunction) -> None:
    """Each rise of 2 ln 2 in χ² halves the probability."""
    chi2 = 2 * np.log(2) * np.array([[0, 1, 2], [3, 4, 4]])
    expect_probabilities(joint_probability.judged(chi2), np.array([[8, 4, 2], [1, 0.5, 0.5]]) / 16)


def test_one_good_fit(joint_probability: StudentFunction) -> None:
    """If one cell fits better than the rest by thousands, it has all the probability."""
    f = joint_probability.judged
    expect_probabilities(f(np.array([[9000.0, 3.0], [8000.0, 7000.0]])), [[0, 1], [0, 0]])


@few
@given(chi2=chi2_offset, rows=st.integers(2, 4), columns=st.integers(2, 4))
@example(chi2=2000.0, rows=2, columns=3)
def test_constant_chi2(
    joint_probability: StudentFunction, chi2: float, rows: int, columns: int
) -> None:
    """If χ² is the same everywhere, however large, every cell has an equal share of 1."""
    f = joint_probability.judged
    shape = (rows, columns)
    expect_probabilities(f(np.full(shape, chi2)), np.full(shape, 1 / (rows * columns)))


@joint_probability.comparison(chi2_grid=_lines.chi2_tables)
def large_chi2(f: Function, reference: Reference, chi2_grid: Array) -> None:
    """The probabilities are right for any table, even when χ² is near 2000 or spans thousands."""
    expect_probabilities(f(chi2_grid), reference(chi2_grid))


marginalize = Task(
    points=2,
    hint="P(a) counts every value of b, and not just the best one. Which axis is b?",
    rtol=1e-6,  # of the peak
    promised=lambda joint: bool(abs(np.sum(joint) - 1) < 1e-6),
)


def expect_marginals(result: Result, first: ArrayLike, second: ArrayLike) -> None:
    for part, expected in zip(result.parts("p_first", "p_second"), (first, second), strict=True):
        expect_probabilities(part, expected)


def test_small_table(marginalize: StudentFunction) -> None:
    """A 2 × 3 table gives 2 probabilities for the first parameter and 3 for the second."""
    joint = np.array([[0.1, 0.2, 0.4], [0.1, 0.1, 0.1]])
    expect_marginals(marginalize.judged(joint), [0.7, 0.3], [0.2, 0.3, 0.5])


weights = st.lists(probability, min_size=2, max_size=4)


@few
@given(first=weights, second=weights)
def test_independent_parameters(
    marginalize: StudentFunction, first: list[float], second: list[float]
) -> None:
    """If P(a, b) = P(a) P(b), marginalising gives back P(a) and P(b)."""
    p_first, p_second = np.array(first) / sum(first), np.array(second) / sum(second)
    expect_marginals(marginalize.judged(np.outer(p_first, p_second)), p_first, p_second)


@marginalize.comparison(joint=_lines.joint_tables)
def any_table(f: Function, reference: Reference, joint: Array) -> None:
    """The marginals are right for any table, such as a funnel with a peak at its narrow end."""
    expect_marginals(f(joint), *reference(joint))


def are_empty(ends: Array) -> bool:
    """A search through nan stops at one end of the grid, and so gives two empty intervals."""
    return ends.size == 4 and np.array_equal(ends[::2], ends[1::2])


fit_line = Task(
    points=3,
    hint="Go from χ² to the joint probability, to each marginal, to its 16% and 84% points.",
    seconds=15,
    atol=2,  # grid steps
    grids=["a_grid", "b_grid"],
    is_nonsense=are_empty,
)


def expect_fit(result: Result, grids: tuple[Array, Array], intervals: ArrayLike) -> None:
    parts = result.parts("the interval of a", "the interval of b")
    for part, grid, (low, high) in zip(parts, grids, np.asarray(intervals), strict=True):
        sd = (high - low) / 2
        part.expect([low, high], atol=result.atol * step(grid) + 0.01 * sd)


EXACT_GRIDS = np.linspace(0.75, 3.5, 166), np.linspace(-1.5, 3.5, 151)
EXACT_FIT = np.array([[1.7514, 2.2486], [0.5028, 1.4972]])


def test_exact_line(fit_line: StudentFunction) -> None:
    """Four points on y = 2x + 1, with errors of 1, give a = 2 ± 0.25 and b = 1 ± 0.5."""
    expect_fit(fit_line.judged(X, Y, SIGMA, *EXACT_GRIDS), EXACT_GRIDS, EXACT_FIT)


def test_scattered_line(fit_line: StudentFunction) -> None:
    """With those points at x = 0 and 4, and 22 above and below the line, b = 1 ± 0.71."""
    x, grids = X + 2, (EXACT_GRIDS[0], np.linspace(-2.5, 4.5, 151))
    result = fit_line.judged(x, 2 * x + 1 + [22, -22, 22, -22], SIGMA, *grids)
    expect_fit(result, grids, [EXACT_FIT[0], [0.2968, 1.7032]])


@settings(max_examples=2)
@given(unit=factor, order=shuffle)
def test_fit_in_other_units(fit_line: StudentFunction, unit: float, order: int) -> None:
    """Changing the units of y rescales both intervals, whatever the order of the points."""
    grids = unit * EXACT_GRIDS[0], unit * EXACT_GRIDS[1]
    result = fit_line.judged(*shuffled(order, X, unit * Y, unit * SIGMA), *grids)
    expect_fit(result, grids, unit * EXACT_FIT)


@fit_line.comparison(given=_lines.line_fits)
def any_fit(f: Function, reference: Reference, given: Line) -> None:
    """The intervals are right for good and poor fits, with the grids as the prior."""
    result, grids, right = f(*given), given[3:], np.array(reference(*given))
    with suppress(Failure):
        return expect_fit(result, grids, right)
    # The shifts do not hold for a known mistake's posterior.
    if np.array_equal(right, fit_line.right_answer(*given)):
        for shift in shifts_by_rule(line_chi2_grid.reference()(*given), grids, right):
            with suppress(Failure):
                return expect_fit(result, grids, right + shift)
    return expect_fit(result, grids, right)


def interval_on_marginal(result: Result, chi2: Array, names: tuple[str, str]) -> list[Plot]:
    """For a fit whose last two arguments are its grids, and whose failing part is an interval."""
    axis = [f"the interval of {name}" for name in names].index(result.part)
    grid = result.call.arguments[axis - 2]
    marginal = marginalize.reference()(joint_probability.reference()(chi2))[axis]
    density, right = marginal / step(grid), confidence_interval.reference()(grid, marginal)
    return _pictures.on_density(grid, density, result.array((2,)), right, "interval", names[axis])


@fit_line.picture
def both_intervals(f: Function, result: Result) -> list[Plot]:
    chi2 = line_chi2_grid.reference()(*result.call.arguments)
    return interval_on_marginal(result, chi2, ("a", "b"))

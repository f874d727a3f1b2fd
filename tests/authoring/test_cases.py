"""Domains, and the cases that are drawn from them."""

import numpy as np
import pytest

from bayesgrade.authoring import Domain, arrays, columns, floats, grids, integers
from bayesgrade.authoring.cases import explicit_cases


def test_each_extreme_is_met_alone_and_with_the_others_whatever_the_seed():
    domains = {"p": floats(-1, 1), "n": integers(-3, 9)}
    drawn = [explicit_cases(domains, 3, seed, with_changes=False) for seed in "ab"]
    remarks = [[case.remark for case in each] for each in drawn]
    assert remarks[0] == remarks[1]
    assert len(set(remarks[0]) - {""}) == 3 + 4 + 3 * 4
    assert "`p` of 0; `n` of 1" in remarks[0]
    assert drawn[0] != drawn[1]


def test_cases_run_from_the_smallest_up():
    rows = Domain([lambda r: r.rand(9)], {"long": lambda r: r.rand(99), "one": lambda r: r.rand(1)})
    drawn = explicit_cases({"x": rows}, 1, "", with_changes=True)
    assert [len(case.values["x"]) for case in drawn] == [1, 9, 99]


def test_a_seed_gives_the_same_inputs_with_any_versions_of_the_libraries():
    (case,) = explicit_cases(
        {"x": Domain([lambda random: round(random.rand(), 6)])}, 1, "0", with_changes=False
    )
    assert case.values == {"x": 0.775982}


def values(domain, seed=0):
    return [
        case.values["x"] for case in explicit_cases({"x": domain}, 9, str(seed), with_changes=True)
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ends", [(0, 1), (1000, 1000.5), (1e-30, 1e-20), (-5, -4.99), (0.1, 20)])
def test_floats_fill_their_range_and_keep_to_it(ends, seed):
    drawn = values(floats(*ends), seed)
    assert (min(drawn), max(drawn)) == ends
    assert len(set(drawn)) > 8
    assert {type(value) for value in drawn} == {float}


def test_integers_are_whole():
    drawn = values(integers(0, 40))
    assert {0, 1, 40} < set(drawn) <= set(range(41))
    assert {type(value) for value in drawn} == {int}


def test_grids_are_even_and_never_coarser_than_asked():
    drawn = values(grids(0, floats(5, 9), points=101))
    assert {grid[-1] for grid in drawn} > {5, 9}
    assert all(len(grid) >= 101 and np.ptp(np.diff(grid)) < 1e-12 for grid in drawn)


def test_columns_share_a_length_and_meet_each_extreme():
    drawn = values(columns(2, 30, a=floats(0, 1), b=integers(5, 9)))
    assert {2, 30} < {len(table["a"]) for table in drawn} <= set(range(2, 31))
    assert all(len(table["a"]) == len(table["b"]) for table in drawn)
    assert {0, 1} < {value for table in drawn for value in table["a"]}
    assert any(len(set(table["a"])) <= len(table["a"]) / 2 for table in drawn)


def test_an_arrays_extremes_are_told_by_its_parameters_name():
    cases = explicit_cases({"times": arrays(1, 9, floats(0, 1))}, 1, "", with_changes=True)
    assert "an element of `times` as large as it can be" in [case.remark for case in cases]

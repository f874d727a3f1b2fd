"""What is said about wrong work that makes no known mistake."""

import numpy as np
import pytest

from work import TASKS, answer, grade_alone


def changed(name, change):
    return grade_alone(name, lambda *arguments: change(TASKS[name].reference()(*arguments)))


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("prob_disease", lambda p: 2 * p, "is 2 times the right one"),
        ("prob_disease", lambda p: 1 / p, "reciprocal"),
        ("prob_disease", lambda p: round(p, 3), "rounded to 3 decimal places"),
        ("prob_disease", lambda p: 0.15, "the same answer whatever the arguments"),
        ("prob_disease_after", lambda p: 1 - p, "1 minus the right one"),
        ("update", lambda p: p[::-1], "reverse order"),
        ("update", np.log1p, None),
        ("posterior_mean", lambda mean: -mean, "wrong sign"),
        ("posterior_std", lambda sd: 2.355 * sd, "2.355 times"),
        ("confidence_interval", lambda ends: np.add(ends, 1), "too large by 1."),
        ("joint_probability", np.transpose, "transpose"),
        ("marginalize", lambda pair: [100 * p for p in pair], "100 times"),
        ("line_chi2_grid", np.sqrt, "square root"),
        ("distance_modulus", lambda mu: mu - 1.7, "too small by 1.7"),
        ("distance_modulus", lambda mu: mu + np.sin(mu), None),
        ("distance_modulus", lambda mu: mu + 0.011 * (mu > 45), None),
        ("supernova_chi2", lambda chi2: 3 * chi2, "3 times"),
        ("aic", lambda aic: aic + 7, "too large by 7"),
        ("bayes_factor", lambda k: k + k * k, None),
        ("jeffreys", lambda label: label.upper() + "!", None),
        ("fit_line", lambda _: np.full((2, 2), np.nan), None),
        ("flat_vs_curved", lambda r: (r[0] + 3, r[1] + 3, r[2]), "too large by 3"),
    ],
)
def test_a_simple_difference_is_described_and_nothing_is_guessed(name, change, words):
    result = changed(name, change)
    assert (result.status, result.mistake) == ("failed", None)
    first_line = result.feedback.partition("\n")[0]
    assert words in first_line if words else first_line.startswith("Check:")


def test_underflow_is_named_when_plain_python_raises(grade):
    report = grade(
        answer("intervals") + "import math\ndef posterior_from_chi2(grid, chi2, prior):\n"
        "    p = [float(q) * math.exp(-c / 2) for q, c in zip(prior, chi2)]\n"
        "    area = sum(p) * float(grid[1] - grid[0])\n"
        "    return [v / area for v in p]\n"
    )
    assert "ZeroDivisionError" in report.tasks[0].feedback
    assert report.tasks[0].mistake == "underflow"


def test_a_factor_on_differences_is_found_under_any_constant():
    result = changed("log_posterior", lambda log_p: 0.3 * log_p + 15)
    assert "the difference between two of your answers is 0.3 times" in result.feedback


def test_the_call_that_is_shown_is_one_that_the_mistake_explains():
    (mistake,) = [m for m in TASKS["distance_modulus"].mistakes() if m.name == "no_curved_geometry"]
    result = grade_alone(
        "distance_modulus", lambda z, om, ol: mistake.forms[0](z, om, ol) if ol else None
    )
    assert result.mistake == "no_curved_geometry"
    assert "None" not in result.feedback


def test_a_chain_that_moves_at_every_row_is_not_called_stuck():
    def on_a_lattice(target, start, seed):
        moves = np.random.default_rng(seed).choice([-1, 1], (5000, 2))
        return start + 0.04 * (moves.cumsum(axis=0) % 5)

    result = grade_alone("run_chain", on_a_lattice)
    assert "only 25 are different" in result.feedback
    assert result.mistake is None

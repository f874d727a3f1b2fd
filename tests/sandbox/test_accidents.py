"""Whatever a function does, it costs its own task alone, with a message that names the cause."""

import re

import pytest

from accidents import ACCIDENTS, with_update
from work import BAYES, answer, counts, feedback, lost, notebook


@pytest.mark.parametrize(("body", "words"), ACCIDENTS.items())
def test_an_accident_costs_one_task(grade, body, words):
    report = grade(with_update(body))
    assert lost(report) == {"update": "failed"}
    assert words in feedback(report, "update")
    assert len(report.to_json()) < 10_000


@pytest.mark.parametrize(
    "body",
    ["while True: pass", "time.sleep(999)", "signal.pause()", "9**9**9"],
)
@pytest.mark.slow
def test_a_call_that_never_ends_is_too_slow_and_flagged(grade, body):
    report = grade(with_update(body), time_factor=0.1)
    assert lost(report) == {"update": "too_slow"}
    assert report.review == ["update: it was stopped at a time limit, and may be right but slow"]


def test_what_one_task_leaves_behind_is_not_charged_to_the_next(grade):
    def writing(name):
        return f"    os.path.exists('{name}') or open('{name}', 'wb').write(bytes(60 * 10**6))\n"

    edits = [(line, writing(line.split()[0]) + line) for line in ("    products =", "    p = prev")]
    assert lost(grade("import os\n" + answer("bayes", *edits))) == {}


@pytest.mark.parametrize(
    ("sizes", "words"),
    [
        (
            {"table.csv": 21},
            "table.csv was not given to your code, because it is larger than the limit of 20 MB",
        ),
        ({"table.h5": 1}, "larger than the limit of 100 kB for a .h5 file"),
        ({"a.npy": 19, "b.npy": 19, "c.npy": 19}, "come to more than the limit of 50 MB"),
    ],
)
def test_a_data_file_that_is_too_large_is_named_with_its_limit(grade_files, sizes, words):
    files = {name: bytes(size * 10**6) for name, size in sizes.items()}
    work = with_update(f"[np.loadtxt(name, max_rows=0) for name in {[*sizes][::-1]}]")
    report = grade_files(files | {"work.py": work})["bayes"]
    assert lost(report) == {"update": "failed"}
    assert words in feedback(report, "update")
    assert words in report.review[0]


def test_the_limits_can_be_raised(grade):
    slow = "import time\n" + BAYES.replace(
        "    products =", "    time.sleep(len(prior) == 40)\n    products ="
    )
    assert lost(grade(slow, time_factor=0.1)) == {"update": "too_slow"}
    assert lost(grade(slow, time_factor=2)) == {}


def test_an_exception_shows_the_call_and_only_the_students_lines(grade):
    helper = "import numpy as np\ndef total(values):\n    return np.linalg.inv(values)"
    text = feedback(grade(notebook(helper, BAYES.replace("sum(", "total("))), "update")
    assert "update(prior=[0.5, 0.3, 0.2], likelihood=[0.1, 0.5, 0.25])" in text
    assert "cell 1, line 3, in total:  return np.linalg.inv(values)" in text
    assert ".py" not in text


def test_a_wrong_value_shows_what_came_back_and_what_was_expected(grade):
    text = feedback(grade(with_update("return prior")), "update")
    assert "Returned: [0.5, 0.3, 0.2]\nExpected: [0.2, 0.6, 0.2]" in text


def test_changing_an_argument_is_harmless_by_itself(grade):
    assert lost(grade(with_update("prior *= likelihood; return prior / prior.sum()"))) == {}


def test_changing_an_argument_that_a_caller_needs_costs_the_function_that_did_it(grade_example):
    edit = (
        "weights = poisson(count, s_grid + background)",
        "s_grid += background; weights = poisson(count, s_grid)",
    )
    report = grade_example(counts(edit))
    assert lost(report) == {"signal_posterior": "failed"}
    assert "changes its argument `s_grid`" in feedback(report, "signal_posterior")


def test_unseeded_chance_gives_the_same_report_every_time(grade):
    draws = "np.random.rand(), np.random.default_rng().random(), __import__('random').random()"
    text = with_update(f"return [{draws}]")
    assert grade(text) == grade(text)
    assert feedback(grade(text), "update") != feedback(grade(text, seed=1), "update")


@pytest.mark.parametrize("accident", ["os._exit(1)", "time.sleep(60)"])
def test_an_accident_late_in_the_checks_is_put_down_to_its_own_call(grade, accident):
    late = f"    if len(prior) == 5: import os, time; {accident}\n    products ="
    report = grade(answer("bayes", ("    products =", late)), time_factor=0.1)
    (call,) = re.findall(r"Call: +update\(prior=\[(.*?)\]", feedback(report, "update"))
    assert len(call.split(",")) == 5

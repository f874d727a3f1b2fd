"""The search finds the faulty line in work on a course that it knows nothing of."""

import ast
from dataclasses import replace

import pytest

from bayesgrade.core import limits
from bayesgrade.feedback import html, text
from courses import small_course
from work import COURSE, ROOT, answer, edited, notebook

CHECKS = """
longest_run = Task(points=2, seconds=1)
weighted_mean = Task(points=2)

@given(st.lists(st.integers(0, 2), max_size=8))
def test_longest_run(longest_run, reference, values):
    "It is the length of the longest run."
    assert longest_run(values) == reference.longest_run(values)

@given(st.lists(st.tuples(st.floats(1, 9), st.floats(0.5, 3)), min_size=1, max_size=6))
def test_weighted_mean(weighted_mean, reference, pairs):
    "It weights by the inverse variance."
    values, errors = map(np.array, zip(*pairs))
    assert weighted_mean(values, errors) == pytest.approx(reference.weighted_mean(values, errors))
"""
MODEL = """
def longest_run(values):
    import itertools
    return max((len(list(secret)) for _, secret in itertools.groupby(values)), default=0)

def weighted_mean(values, errors):
    return np.average(values, weights=errors**-2)
"""
WORK = """\
import numpy as np

POWER = 2

def longest_run(values):
    best, length, i = 0, 0, 0
    while i < len(values):
        if i > 0 and values[i] == values[i - 1]:
            length += 1
        else:
            length = 1
        best = max(best, length)
        i += 1
    return best

def weight(error):
    return 1 / error**POWER

def weighted_mean(values, errors):
    weights = weight(errors)
    total = np.sum(weights * values)
    return total / np.sum(weights)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return small_course(tmp_path_factory.mktemp("course"), CHECKS, MODEL)


def functions_in(source):
    exec(source, names := {})
    return names


@pytest.mark.parametrize(
    ("old", "new", "line", "advice"),
    [
        ("== values[i - 1]", "!= values[i - 1]", 8, "comparison"),
        ("max(best", "min(best", 12, "functions"),
        ("return best", "return length", 14, "names"),
        ("return best", "print(best)", 14, "returns"),
        ("    return best", "        return best", 14, "indentation"),
        ("        i += 1\n", "", 12, "step is missing"),  # it never ends
        ("i < len", "i <= len", 7, "comparison"),
        ("weights * values", "weights + values", 21, "operators"),
        ("1 / error**POWER", "1 + error**POWER", 17, "operators"),  # in a helper
        ("POWER = 2", "POWER = 1", 3, "numbers"),  # in a global
    ],
)
def test_one_slip(search, course, old, new, line, advice):
    work = edited(WORK, (old, new))
    report, found = search(course, {"work.py": work})
    (task,) = report.failures
    first = task.where[0]
    assert (first.file, first.cell, first.line) == ("work.py", None, line)
    assert first.text == work.split("\n")[line - 1]
    assert advice in task.excerpts[0].advice
    assert (task.is_slip, found[task.name].repair.edits) == (True, 1)
    repaired = functions_in(found[task.name].repair.source)
    if task.name == "longest_run":
        assert [repaired[task.name](v) for v in ([], [7], [5, 5, 3, 3, 3, 5])] == [0, 1, 3]
    else:
        values, errors = map(repaired["np"].array, ([10.0, 20.0], [1.0, 2.0]))
        assert repaired[task.name](values, errors) == pytest.approx(12)


@pytest.mark.slow
def test_a_loop_that_returns_too_soon_is_repaired_although_its_input_is_long(search):
    work = answer("supernova_grid", style="library").partition("def supernova_chi2")[0] + (
        "\ndef supernova_chi2(z, mu, sigma, om, ol):\n    model = distance_modulus(z, om, ol)\n"
        "    total = 0\n    for n in range(len(z)):\n"
        "        total += ((mu[n] - model[n]) / sigma[n]) ** 2\n        return total\n"
    )
    (task,) = search(COURSE, {"work.py": work})[0].failures
    assert task.where[0].text.strip() == "return total"


def test_a_notebook_counts_lines_in_the_cell_and_a_helper_file_is_named(search, course):
    cells = edited(WORK, ("max(best", "min(best")).split("\n\n")
    del cells[3], cells[1]
    helper = "def weight(error):\n    return 1 / error**3\n"
    files = {"work.ipynb": notebook("from tools import weight", *cells), "tools.py": helper}
    report, found = search(course, files)
    places = [(t.where[0].file, t.where[0].cell, t.where[0].line) for t in report.tasks]
    assert places == [("work.ipynb", 3, 8), ("tools.py", None, 2)]
    assert functions_in(found["weighted_mean"].repair.source)["weight"](2) == 0.25


def test_the_line_that_raises_is_shown_although_nothing_repairs_it(search, course):
    work = "def longest_run(values):\n    table = {}\n    return table[len(values)].upper()\n"
    report, found = search(course, {"work.py": work})
    assert [line.line for line in report.tasks[0].where] == [3]
    assert (found["longest_run"].repair, report.tasks[0].is_slip) == (None, False)


@pytest.mark.parametrize("body", ["return 3", "return len(set(values))"])
def test_a_guess_is_never_a_slip(search, course, body):
    report, found = search(course, {"work.py": f"def longest_run(values):\n    {body}\n"})
    assert (report.tasks[0].where, report.tasks[0].is_slip) == ([], False)
    assert found["longest_run"].repair is None


def test_two_slips_are_repaired_but_are_not_one_slip(search, course):
    work = edited(WORK, ("max(best", "min(best"), ("length += 1", "length += 2"))
    report, found = search(course, {"work.py": work}, {"longest_run": [WORK.split("\n\n")[2]]})
    assert {line.line for line in report.tasks[0].where} == {9, 12}
    assert (found["longest_run"].repair.edits, report.tasks[0].is_slip) == (2, False)


def test_a_student_sees_only_their_own_code_and_the_verdicts_do_not_change(search, grade, course):
    work = edited(WORK, ("max(best, length)", "min(best, length)  # </mark><script>"))
    report, found = search(course, {"work.py": work})
    assert "+        best = max(best, length)" in found["longest_run"].repair.diff
    for shown in (report.to_json(), text.render(report), page := html.render(report)):
        assert "min(best, length)" in shown
        assert not any(secret in shown for secret in ("max(best", "groupby"))
    assert "</mark><script>" not in page
    bare = [replace(t, where=[], excerpts=[], is_slip=False) for t in report.tasks]
    assert bare == grade(work, course=course, seed=1).tasks
    assert search(course, {"work.py": work})[1] == found


@pytest.mark.parametrize(
    "body",
    [
        "import os\n    os._exit(values and 0)",
        "while values is not None:\n        try:\n            pass\n        except BaseException:\n"
        "            pass",
        "return " + "len(values) + " * 2000 + "1",
    ],
    ids=["exits", "hangs", "is huge"],
)
def test_hostile_code_costs_only_its_own_line(search, course, body, monkeypatch):
    monkeypatch.setattr(limits, "REPAIR_SECONDS", 3)
    others = edited(WORK, ("weights * values", "weights + values"))
    report, _ = search(course, {"work.py": f"{others}\ndef longest_run(values):\n    {body}\n"})
    assert not report.tasks[0].is_slip
    assert report.tasks[1].where[0].line == 21


def test_a_draft_names_the_mistake_once_it_is_in_the_reference(search, grade, course, tmp_path):
    work = edited(WORK, ("1 / error**POWER", "1 / error"))
    draft = search(course, {"work.py": work})[1]["weighted_mean"].draft
    assert ast.parse(draft)
    next_year = small_course(tmp_path, CHECKS, f"{MODEL}\n{draft}")
    other = "def weighted_mean(x, e):\n    return sum(x / e) / sum(1 / e)\n"
    assert grade(other, course=next_year).tasks[1].mistake == "name_this_mistake"


def test_one_faulty_function_gives_one_line_in_the_bundled_course(search):
    work = answer("bayes", ("product / sum(products)", "product * sum(products)"))
    report, found = search(COURSE, {"work.py": work})
    assert [*found] == ["update"]
    assert ["product * sum" in line.text for t in report.tasks for line in t.where] == [True]


def test_a_repair_does_not_return_the_right_answer_ahead_of_the_students_own_steps(search):
    work = (ROOT / "reference/example_class/student_4/intervals.ipynb").read_text("utf-8")
    report, _ = search(COURSE, {"intervals.ipynb": work})
    assert [line.text.split()[0] for line in report.tasks[3].where] == ["left", "right", "return"]


def test_an_edit_that_hangs_inside_a_library_does_not_end_the_search(search, course):
    """The first edits to be tried make a sum that no signal can interrupt."""
    slow = "    total = sum(range(10 * 10)) and np.sum(weights * values)\n"
    work = edited(
        WORK, ("    total = np.sum(weights * values)\n", slow), ("1 / error", "1 + error")
    )
    (task,) = search(course, {"work.py": work})[0].failures
    assert [line.line for line in task.where][:1] == [17]

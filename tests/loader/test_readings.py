"""The loader against plain Python, on generated programs."""

import textwrap
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from work import AFTER, PROB_DISEASE, UPDATE, feedback, lost, notebook, starter

START = """
import functools, math, operator, types
A, B = 1, 2
TABLE = [0, 0, 0]
SETTINGS = {"a": 1}
RULES = []
box = types.SimpleNamespace(size=1, items=[])
def helper():
    return A
class Base:
    kinds = []
    count = 0
    def __init_subclass__(cls):
        Base.kinds.append(cls)
def counter(seen=[]):
    return seen
"""
# Each is one cell. {n} is a number, and {i} is its place in the program.
STEPS = [
    "A = {n}",
    "B = A + {n}",
    "A, B = B, A",
    "B += {n}",
    "if A > 2:\n    B = {n}\nelse:\n    A = {n}",
    "for A in range({n}):\n    pass",
    "for k in range(3):\n    x = k * {n}\n    TABLE[k] += x",
    "while B < {n}:\n    B += 2",
    "(A := {n})",
    "try:\n    import nowhere\nexcept ImportError:\n    B = {n}",
    "TABLE[1] = {n}",
    "TABLE = [value + {n} for value in TABLE]",
    "TABLE.append({n})",
    "alias{i} = TABLE\nalias{i}[0] += {n}",
    "holder{i} = {{'t': [TABLE]}}\nholder{i}['t'][0].append({n})",
    "add{i} = TABLE.append\nadd{i}({n})",
    "operator.setitem(TABLE, 2, {n})",
    "list(map(TABLE.append, range({n})))",
    "def table{i}():\n    return TABLE\ntable{i}().append({n})",
    "def fill{i}(t):\n    t[0] = {n}\nfill{i}(TABLE)",
    "def via{i}(f, t):\n    return f(t)\nvia{i}(lambda t: t.append({n}), TABLE)",
    "SETTINGS['a'] = {n}",
    "for h in [1, {n}]:\n    SETTINGS['h'] = h",
    "SETTINGS.update(b={n})",
    "SETTINGS |= {{'c': {n}}}",
    "SETTINGS['gone'] = {n}\ndel SETTINGS['gone']",
    "def setup{i}():\n    global A\n    A = {n}\nsetup{i}()",
    "def unused{i}():\n    global B\n    B = 1000",
    "globals()['B'] = {n}",
    "exec('A = {n}')",
    "RULES.append(lambda: {n})",
    "RULES[:] = [lambda: {n}]",
    "def rule{i}(f):\n    RULES.append(f)\n    return f\n@rule{i}\ndef r{i}():\n    return B + {n}",
    "@RULES.append\ndef direct{i}():\n    return {n}",
    "def make{i}(into):\n    return lambda f: into.append(f)\nr = make{i}(RULES)\n"
    "@r\ndef _():\n    return {n}",
    "class Kind{i}(Base):\n    pass",
    "class Fills{i}:\n    TABLE.append({n})",
    "Base.count += {n}",
    "class Tool{i}:\n    def __init__(self):\n        box.items.append({n})\nTool{i}()",
    "box.size = {n}",
    "setattr(box, 'size', {n})",
    "vars(box)['size'] = {n}",
    "counter().append({n})",
    "def helper():\n    return B * {n}",
    "helper = functools.partial(operator.add, {n}, A)",
    "def wrap{i}(f):\n    return lambda: f() + {n}\nhelper = wrap{i}(helper)",
    "unrelated{i} = [{n}] * 3",
    "1 / 0",
]
READS = [
    "A",
    "B",
    "sum(TABLE)",
    "sum(SETTINGS.values())",
    "sum(rule() for rule in RULES)",
    "len(Base.kinds) + Base.count",
    "box.size + sum(box.items)",
    "sum(counter())",
    "helper()",
]

steps = st.lists(st.tuples(st.sampled_from(STEPS), st.integers(2, 9)), max_size=7)
reads = st.lists(st.sampled_from(READS), min_size=1, max_size=3, unique=True)


def cells_of(chosen, first):
    return [step.format(n=n, i=i) for i, (step, n) in enumerate(chosen, first)]


def plain_value(cells, expression):
    namespace = {"__name__": "__main__"}
    for cell in cells:
        with suppress(Exception):
            exec(cell, namespace)
    return eval(expression, namespace)


def right_if(expression, value):
    """A task that is right only while the expression has this value."""
    return f"def update(a, b):\n    return a * b / (a @ b) + ({expression} != {value})"


def status(grade, cells, as_script):
    cells = [PROB_DISEASE, AFTER, *cells]
    report = grade("\n".join(cells) if as_script else notebook(*cells))
    assert report.review == []
    return next(task.status for task in report.tasks if task.name == "update")


@settings(max_examples=60)
@given(before=steps, after=steps, reads=reads, as_script=st.booleans())
@pytest.mark.slow
def test_a_function_is_right_if_it_is_after_a_plain_run(grade, before, after, reads, as_script):
    expression, before, after = " + ".join(reads), cells_of(before, 0), cells_of(after, 50)
    function = right_if(expression, plain_value([START, *before, *after], expression))
    assert status(grade, [START, *before, function, *after], as_script) == "passed"


@settings(max_examples=60)
@given(before=steps, between=steps, after=steps, reads=reads)
@pytest.mark.slow
def test_a_function_is_right_if_it_was_when_checked(grade, before, between, after, reads):
    expression, before, between = " + ".join(reads), cells_of(before, 0), cells_of(between, 20)
    function = right_if(expression, plain_value([START, *before, *between], expression))
    cells = [
        START,
        *before,
        function,
        *between,
        "bayesgrade.check(update)",
        *cells_of(after, 50),
    ]
    assert status(grade, cells, False) == "passed"


@settings(max_examples=15)
@given(before=steps, after=steps, reads=reads)
@pytest.mark.slow
def test_a_function_that_was_never_right_fails(grade, before, after, reads):
    function = right_if(" + ".join(reads), -1)
    cells = [START, *cells_of(before, 0), function, *cells_of(after, 50)]
    assert status(grade, cells, False) == "failed"


USES_ONE = PROB_DISEASE.replace("(1 - prev)", "(ONE - prev)")
USES_TABLE = PROB_DISEASE.replace("(1 - prev)", "(TABLE[0] - prev)")
FOR_EVER = "for _ in range(10**12):\n    "


def test_a_value_that_is_wrong_in_both_readings_fails_and_says_so(grade):
    report = grade(notebook("ONE = 2", USES_ONE, UPDATE, AFTER, "ONE = 3"))
    assert (lost(report), report.review) == ({"prob_disease": "failed"}, [])
    assert "cell 5, line 1 changes a value that it uses" in feedback(report, "prob_disease")


def test_a_value_that_is_spoilt_before_the_function_is_written_fails(grade):
    report = grade(notebook("ONE = 1", "ONE = 2", USES_ONE, UPDATE, AFTER))
    assert lost(report) == {"prob_disease": "failed"}


def test_a_caller_is_right_although_a_name_was_reused_before_it_was_written(grade):
    cells = ["ONE = 1", USES_ONE, "bayesgrade.check(prob_disease)", "ONE = 'red'", UPDATE, AFTER]
    assert lost(grade(notebook(*cells))) == {}


def test_an_unrelated_slow_cell_is_not_run_even_for_wrong_work(grade):
    report = grade(
        notebook("TABLE = [2]", USES_TABLE, UPDATE, AFTER, f"{FOR_EVER}update([1], [1])")
    )
    assert (lost(report), report.review) == ({"prob_disease": "failed"}, [])


@pytest.mark.slow
def test_a_person_is_told_if_a_cell_that_could_matter_cannot_finish(grade):
    cells = ["TABLE = [2]", USES_TABLE, UPDATE, AFTER, f"{FOR_EVER}len(TABLE)"]
    report = grade(notebook(*cells), time_factor=0.1)
    assert lost(report) == {"prob_disease": "failed"}
    assert "cell 5, line 1 could not be run" in report.review[0]


def test_a_cell_that_fails_to_reuse_a_functions_name_is_not_blamed(grade):
    wrong = USES_ONE.replace("ONE", "2")
    report = grade(notebook(wrong, UPDATE, AFTER, "t = open('no.txt')\nx, prob_disease = t, t"))
    assert (lost(report), report.review) == ({"prob_disease": "failed"}, [])
    assert "no.txt" not in feedback(report, "prob_disease")


@pytest.mark.parametrize(
    "files",
    [
        {"tools.py": f"ONE = 1\n{USES_ONE}\nONE = 5", "w.py": "from tools import *"},
        {"tools.py": f"ONE = 5\n{USES_ONE}\nONE = 1", "w.py": "from tools import prob_disease"},
        {
            "tools.py": f"ONE = 5\n{USES_ONE}",
            "w.py": "import tools\ntools.ONE = 1\nfrom tools import *",
        },
        {
            "tools.py": "TABLE = []\ndef add(f):\n    TABLE.append(f())",
            "w.py": f"from tools import TABLE, add\n@add\ndef one():\n    return 1\n{USES_TABLE}",
        },
    ],
    ids=["reused", "corrected", "set from outside", "registry"],
)
def test_helpers_are_read_in_the_same_two_ways(grade_files, files):
    report = grade_files(files | {"w.py": f"{files['w.py']}\n{UPDATE}\n{AFTER}"})["bayes"]
    assert lost(report) == {}


def test_a_setting_of_a_library_counts(grade):
    cells = ["import numpy as np\nnp.seterr(divide='raise')", UPDATE, AFTER]
    one = "def one():\n  try:\n    return np.log(0)\n  except FloatingPointError:\n    return 1"
    assert lost(grade(notebook(*cells, one, USES_ONE.replace("ONE", "one()")))) == {}


ALL_THREE = "prob_disease, update, prob_disease_after"
INSIDE = textwrap.indent(f"{PROB_DISEASE}\n{UPDATE}\n{AFTER}", "    ")


@pytest.mark.parametrize(
    "text",
    [
        f"def make():\n{INSIDE}\n    return {ALL_THREE}\n{ALL_THREE} = make()",
        f"def make():\n{INSIDE}\n    return locals()\nglobals().update(make())",
        f"def make():\n    global {ALL_THREE}\n{INSIDE}\nmake()",
    ],
    ids=["factory", "registry", "global"],
)
@pytest.mark.slow
def test_functions_that_are_made_as_the_file_runs_are_found(grade, text):
    assert grade(text).score == grade(starter("bayes") + text).score == 10


@pytest.mark.parametrize("names", ["dir(tools)", "['prob_disease', 'update', *MORE]"])
def test_a_notebook_that_copies_its_answers_out_of_a_helper_is_the_submission(grade_files, names):
    cells = [
        "def one():\n    return 1",
        "import tools\ntools.one = one",
        "MORE = ['prob_disease_after']",
        f"for name in {names}:\n    globals()[name] = getattr(tools, name)",
    ]
    tools = "\n".join([USES_ONE.replace("ONE", "one()"), UPDATE, AFTER])
    reports = grade_files({"tools.py": tools, "work.ipynb": notebook(*cells)})
    assert {name: (r.file, lost(r)) for name, r in reports.items()} == {"bayes": ("work.ipynb", {})}

"""A messy notebook or script gets the marks of a clean one."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from work import (
    AFTER,
    BAYES,
    PROB_DISEASE,
    UPDATE,
    WRONG_BAYES,
    answer,
    feedback,
    lost,
    notebook,
    starter,
)

# This `prob_disease` is right only while ONE is 1.
USES_ONE = PROB_DISEASE.replace("(1 - prev)", "(ONE - prev)")


def using(expression):
    return PROB_DISEASE.replace("(1 - prev)", f"({expression} - prev)")


def inside(line):
    return PROB_DISEASE.replace("    return", f"    {line}\n    return")


IRRELEVANT = [
    "%matplotlib inline\n%load_ext autoreload",
    "!pip install corner\nfiles = !ls",
    "pip install emcee",
    "cd ..",
    "ls",
    "sum?",
    "%%bash\necho 'def update(): pass'",
    "import not_installed, numpy as np",
    "from google.colab import drive\ndrive.mount('/content/drive')",
    "Here is my answer, which I didn't check.",
    "x = (1,",
    "'''never closed",
    "print 'from Python 2'",
    "return 5",
    "1 / 0",
    "while True: pass",
    "name = input('Who are you? ')",
    "import os; os._exit(0)",
    "import sys; sys.exit()",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    "chain = [prob_disease(0.9, 0.01, 0.05) for _ in range(10**10)]",
    "import warnings; warnings.simplefilter('error')",
    "sum = 0\nfor zip in range(3): sum += zip",
    "prob_disease = prob_disease(0.9, 0.01, 0.05)",
    "update = 'done'",
    "def update(prior, likelihood):\n    raise NotImplementedError",
    "def update(frame):\n    return frame + 1",
    "del prob_disease",
    "\x00",
    "x = " + "(" * 300 + ")" * 300,
    "",
    {"cell_type": "markdown", "source": "def update(a, b): return 0"},
    {"cell_type": "raw", "source": None},
]


@settings(max_examples=20, suppress_health_check=[HealthCheck.nested_given])
@given(
    work=st.sampled_from([(BAYES, {}), (WRONG_BAYES, {"update": "failed"})]),
    insertions=st.lists(st.tuples(st.integers(0, 9), st.sampled_from(IRRELEVANT)), max_size=8),
)
@pytest.mark.slow
def test_irrelevant_cells_never_change_a_mark(grade, work, insertions):
    cells = work[0].split("\n\n\n")
    for position, cell in insertions:
        cells.insert(position, cell)
    assert lost(grade(notebook(*cells))) == work[1]


def test_all_the_irrelevant_cells_together_raise_no_flag(grade):
    report = grade(notebook(*IRRELEVANT, PROB_DISEASE, UPDATE, AFTER, *IRRELEVANT))
    assert (report.score, report.review) == (10, [])


RIGHT = {
    "copied cell": [PROB_DISEASE, PROB_DISEASE],
    "corrected later": [using("2"), PROB_DISEASE],
    "cell magic": [f"%%time\n{PROB_DISEASE}"],
    "cell magic after a comment": [f"# slow\n\n%%capture out\n%%time\n{PROB_DISEASE}"],
    "line magic that assigns": ["%time ONE = 1", USES_ONE],
    "magic in a function": [inside("%matplotlib inline")],
    "pylab": ["%pylab inline", using("exp(np.log(1))")],
    "indented cell": ["    " + PROB_DISEASE.replace("\n", "\n    ")],
    "pasted prompts": [">>> " + PROB_DISEASE.replace("\n", "\n... ")],
    "spaces that do not break": [PROB_DISEASE.replace("    ", "\xa0" * 4)],
    "shares its cell with a failing call": [f"1 / 0\n{PROB_DISEASE}\nprob_disease()"],
    "shares its cell with a slip": [f"{PROB_DISEASE}\nprint(prob_disease(0.9, 0.01"],
    "missing import on the same line": ["import nowhere, math", using("math.exp(0)")],
    "missing star import": ["from nowhere import *\nfrom math import *", using("exp(0)")],
    "annotation that is not imported": [PROB_DISEASE.replace("(sens,", "(sens: Rate,")],
    "constant defined later": [USES_ONE, "ONE = 1"],
    "constants out of order": ["ONE = TWO / 2", USES_ONE, "TWO = 2"],
    "constant corrected later": ["ONE = 2", USES_ONE, "ONE = 1"],
    "placeholder": ["ONE = None", USES_ONE, "ONE = 1"],
    "computed by a call": ["def one():\n    return 1\nONE = one()", USES_ONE],
    "set by a global": ["def setup():\n    global ONE\n    ONE = 1", "setup()", USES_ONE],
    "set through two calls": ["T = {}\ndef a(): T[0] = 1\ndef b(): a()", "b()", using("T[0]")],
    "filled in a loop": ["T = [0] * 3", "for i in range(3):\n    T[i] = i", using("T[1]")],
    "filled by a method": ["T = []", "T.append(1)", using("T[0]")],
    "filled through an alias": ["T = [[0]]", "for row in T:\n    row[0] = 1", using("T[0][0]")],
    "filled by a function": ["T = [0]\ndef fill(t): t[0] = 1", "n = fill(T)", using("T[0]")],
    "object set up later": [
        "class K:\n    def set(self): self.one = 1\nk = K()", "ok = k.set()", using("k.one")
    ],
    "augmented": ["ONE = 2", "ONE /= 2", USES_ONE],
    "set by exec": ["exec('ONE = 1')", USES_ONE],
    "set under main": [USES_ONE, "if __name__ == '__main__':\n    ONE = 1"],
    "experiment under main": ["ONE = 1", USES_ONE, "if __name__ == '__main__':\n    ONE = 5"],
    "saved and loaded": [
        "import numpy as np", "np.save('t', [1.0])", "ONE = np.load('t.npy')[0]", USES_ONE
    ],
    "course data by another path": [
        "import numpy as np",
        "T = np.loadtxt('C:\\\\Users\\\\me\\\\' + 'line.csv', delimiter=',', skiprows=1)",
        using("len(T) / 16"),
    ],
    "course data by address": [
        "import pandas as pd",
        "T = pd.read_csv('http://127.0.0.1/supernovae.csv?raw=1')",
        using("len(T) / 1820"),
    ],
    "reused as a loop variable": ["ONE = 1", USES_ONE, "for ONE in [5, 6]: pass"],
    "reused inside a loop": ["ONE = 1", USES_ONE, "for h in [5, 6]:\n    ONE = h"],
    "reused for a later part": ["ONE = 1", USES_ONE, "ONE = 2"],
    "filled after a loop": [
        "T = {}\nfor k, f in [(1, abs)]:\n    T[k] = f\nT[0] = lambda: 1", using("T[0]()")
    ],
    "reused as text": ["ONE = 1", USES_ONE, "ONE = 'red'"],
    "reused for a fit": ["ONE = 1", USES_ONE, "m, ONE = divmod(17, 5)"],
    "helper reused as its result": ["def one(): return 1", using("one()"), "one = one()"],
    "helper reused with other arguments": ["def one(): return 1", using("one()"), "def one(x): 2"],
    "helper reused by an import": ["def e(): return 1", using("e()"), "from math import *"],
    "module reused": ["import math", using("math.exp(0)"), "math = 3"],
    "reused for a count": ["ONE = 1", USES_ONE, "ONE = len('abc')"],
    "reused for other code": ["ONE = 1", USES_ONE, "ONE = 3\nfor i in range(ONE): pass"],
    "changed for an experiment": ["ONE = 1", USES_ONE, "ONE = 3\nprob_disease(0.9, 0.1, 0.1)"],
    "changed and put back": ["ONE = 1", USES_ONE, "old = ONE\nONE = 3", "ONE = old"],
    "setting swept in a loop": ["P = {'a': 1}", using("P['a']"), "for h in [5]:\n    P['a'] = h"],
    "shares a loop variable with a slow cell": [
        "T = [0, 0]\nfor i in range(2):\n    x = i\n    T[i] = x", using("T[1]"),
        "for i in range(10**11):\n    x = i",
    ],
    "shares a line with a missing file": ["ONE, data = 1, open('nowhere')", USES_ONE],
    "input with a default": ["ONE = float(input('one? ') or 1)", USES_ONE],
    "timed in a function": [using("one").replace("    return", "    %time one = 1\n    return")],
    "timed value": ["ONE = %time 1", USES_ONE],
    "timeit discards": [PROB_DISEASE, f"%%timeit\n{using('2')}"],
    "written to a file and not imported": [f"%%writefile mine.py\n{PROB_DISEASE}"],
    "log that is closed later": ["f = open('log', 'w')", inside("print(1, file=f)"), "f.close()"],
    "breakpoint": [inside("breakpoint()")],
    "saves a plot in a folder": [
        "import matplotlib.pyplot as plt, os\nplt.rcParams['text.usetex'] = True",
        "os.mkdir('figs')",
        inside("if prev == 0.01: plt.title('$x$'); plt.savefig('figs/a.png', dpi=9)"),
    ],
    "patched library": ["import math\nmath.one = 1", using("math.one")],
    "NumPy through SciPy": ["import scipy as sp", using("sp.exp(0)")],
    "removed integrator": ["from scipy.integrate import romberg", using("romberg(abs, -1, 1)")],
    "wrapped": [PROB_DISEASE, "import numpy as np\nprob_disease = np.vectorize(prob_disease)"],
    "lambda": ["prob_disease = lambda s, p, f: s * p / (s * p + f * (1 - p))"],
    "written to a file": [f"%%writefile mine.py\n{PROB_DISEASE}", "from mine import prob_disease"],
    "warning": ["import warnings", inside("warnings.warn('careful')")],
    "printing": ["import sys", inside("print('χ²', file=sys.stderr); display(sens)")],
    "progress bar": ["from tqdm.notebook import tqdm", inside("list(tqdm(range(3)))")],
    "plot": ["import matplotlib.pyplot as plt, corner", inside("plt.plot([1]); plt.show()")],
    "pool": ["from multiprocessing import Pool", inside("with Pool(4) as p: p.map(abs, [1])")],
    "pool with a callback": [
        "from multiprocessing import Pool",
        "T = []\nT.append(Pool().apply_async(abs, [-1], callback=T.append).wait())",
        using("T[0]"),
    ],
    "pool with a callback for errors": [
        "from multiprocessing import Pool",
        "T = []\nT.append(Pool().apply_async(abs, ['a'], error_callback=T.append).successful())",
        using("(isinstance(T[0], TypeError) and not T[1])"),
    ],
    "executor with a job that fails": [
        "from concurrent.futures import ProcessPoolExecutor",
        using("isinstance(ProcessPoolExecutor().submit(abs, 'a').exception(), TypeError)"),
    ],
    "executor": [
        "from concurrent.futures import ProcessPoolExecutor",
        using("next(ProcessPoolExecutor().map(abs, [-1]))"),
    ],
    "numba": ["from numba import njit", f"@njit(cache=True)\n{PROB_DISEASE}"],
    "a crash that would rebind it": ["ONE = 1", "import os\nONE = os._exit(1)", USES_ONE],
}  # fmt: skip


@pytest.mark.parametrize("cells", RIGHT.values(), ids=RIGHT)
@pytest.mark.slow
def test_right_work_gets_its_marks(grade, cells):
    report = grade(notebook(*cells, UPDATE, AFTER), time_factor=3)
    assert [task.feedback for task in report.tasks] == ["", "", ""]
    assert (report.score, report.review) == (10, [])


def test_the_last_definition_wins_even_if_it_is_wrong(grade):
    report = grade(notebook(BAYES, using("2")))
    assert lost(report) == {"prob_disease": "failed"}
    assert "The one at cell 2, line 1 was graded" in report.notes[0]


def test_an_import_of_the_students_own_is_a_definition_too(grade_files):
    files = {"w.ipynb": notebook(BAYES, "from fast import prob_disease"), "fast.py": using("2")}
    assert lost(grade_files(files)["bayes"]) == {"prob_disease": "failed"}


def test_a_later_version_that_does_not_parse_is_noted(grade):
    report = grade(notebook(BAYES, "def update(prior likelihood):\n    return prior"))
    assert report.score == 10
    assert "syntax error at cell 2, line 1" in report.notes[0]


def test_a_script_that_is_cut_off_is_flagged(grade):
    assert grade(starter("bayes").partition("P(+ | D)")[0]).status == "unreadable"
    report = grade(BAYES.partition("1 - fpr")[0])
    assert (report.score, report.review) == (6, ["prob_disease_after: the file may be cut off"])


def test_old_names_are_accepted_with_a_note(grade):
    old = "np.trapz(grid * density, grid) + 0 * simps(cumtrapz(density)) * (np.Inf > 0)"
    text = answer("intervals", ("np.sum(grid * density) * (grid[1] - grid[0])", old))
    report = grade(f"from scipy.integrate import cumtrapz, simps\n{text}")
    assert report.score == 10
    assert any("`trapezoid`" in note for note in report.notes)


def old_notebook(version, key):
    cells = [{"cell_type": "heading", "level": 1}, {"cell_type": "code", key: BAYES}]
    return json.dumps(
        {"nbformat": version}
        | ({"worksheets": [{"cells": cells}]} if version > 1 else {"cells": cells})
    )


COMMENTED = "# " + PROB_DISEASE.replace("\n", "\n# ")
SAVED = {
    "Windows": ("# χ²\n" + BAYES).replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": BAYES.replace("\n", "\r\n").encode("utf-16"),
    "code page": ("# -*- coding: utf-8 -*-\n# Théorème ±\n" + BAYES).encode("cp1252"),
    "old Mac": BAYES.replace("\n", "\r"),
    "notebook with a byte-order mark": notebook(BAYES).encode("utf-8-sig"),
    "bare notebook": json.dumps({"cells": [{"source": BAYES}]}),
    "notebook of the future": notebook(BAYES, nbformat=5, metadata=None),
    "nbformat 1": old_notebook(1, "code"),
    "nbformat 2": old_notebook(2, "input"),
    "nbformat 3": old_notebook(3, "input"),
    "nbconvert": f"get_ipython().run_cell_magic('time', '', {BAYES!r})\nget_ipython().system('ls')",
    "Colab": "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
    f"{COMMENTED}\n\n!pip install emcee\n{UPDATE}\n{AFTER}",
    "VS Code": f"# %%\n%%time\n{PROB_DISEASE}\n# %%\nOops it's prose\n# %%\n{UPDATE}\n{AFTER}",
    "script with slips": f"x = (1,\n{PROB_DISEASE}\n'''\n{UPDATE}\nprint 'x'\n{AFTER}",
    "filled-in starter": starter("bayes") + BAYES,
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_the_file_was_saved(grade, content):
    assert lost(grade(content)) == {}


def test_code_in_a_string_stays_there_in_a_script_with_a_slip(grade):
    assert lost(grade(f"{BAYES}\n'''\n{using('2')}\n'''\nprint 'x'")) == {}


@pytest.mark.parametrize(
    ("cells", "status", "words", "is_flagged"),
    [
        (
            [PROB_DISEASE.replace("return", "return *")],
            "failed",
            "syntax error at cell 3, line 2",
            False,
        ),
        (["x = 1\nimport nowhere", using("nowhere.ONE")], "failed", "cell 3, line 2", True),
        (["T = open('mine.dat')\nONE = len(T)", USES_ONE], "failed", "mine.dat", True),
        (["ONE = float(input())", USES_ONE], "failed", "input()", True),
        (["ONE = 1 / 0", USES_ONE], "failed", "ZeroDivisionError", False),
        (
            ["ONE = sum(range(10**12) for _ in [])\nwhile ONE < 1: ONE *= 1", USES_ONE],
            "too_slow",
            "cell 3, line 2",
            True,
        ),
        ([PROB_DISEASE.replace("disease", "desease")], "not_attempted", "`prob_desease`", False),
    ],
)
def test_a_function_that_cannot_be_had_says_why_and_spares_the_rest(
    grade, cells, status, words, is_flagged
):
    after = f"{PROB_DISEASE}\n{AFTER}".replace("prob_disease(", "one_test(")
    report = grade(notebook(UPDATE, after, *cells), time_factor=0.1)
    assert lost(report) == {"prob_disease": status}
    assert words in feedback(report, "prob_disease")
    assert bool(report.review) == is_flagged

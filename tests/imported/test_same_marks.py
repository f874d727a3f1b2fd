"""Tests that instructors really write pass right work and fail wrong work, as in nbgrader."""

import pytest

from assignments import given, graded, hidden, locked, solution, statuses

POINT = """
class Point:
    def __init__(self, x): self.x = x
    def __add__(self, other): return Point(self.x {} other.x)
    def __eq__(self, other): return isinstance(other, Point) and self.x == other.x
    def __len__(self): return 1
"""
PLOT = "import matplotlib.pyplot as plt"
# Each has the code that is given, a solution, a test, and a wrong answer.
CASES = {
    "a variable": ("", "x = 5", "assert x == 5 and type(x) is int", "x = 5.0"),
    "a name that must exist": ("", "x = 1", "assert 'x' in dir() and 'x' in globals()", "y = 1"),
    "raise, not assert": ("", "x = [1]", "if x != [1]:\n    raise ValueError('no')", "x = 1"),
    "a table": (
        "import pandas as pd\nt = pd.DataFrame({'a': [1, 2]})",
        "t['b'] = t.a * 2",
        "assert t.query('b > 2').a.tolist() == [2]",
        "t['b'] = t.a",
    ),
    "an exception of the student's": (
        "import pytest",
        "class Odd(ValueError): pass\ndef f(): raise Odd('odd')",
        "with pytest.raises(Odd, match='odd'): f()\nassert issubclass(Odd, ValueError)",
        "class Odd(ValueError): pass\ndef f(): raise ValueError('odd')",
    ),
    "a class with operators": (
        "",
        POINT.format("+"),
        "p = Point(1) + Point(2)\nassert p == Point(3) and isinstance(p, Point)\n"
        "assert type(p) is Point",
        POINT.format("-"),
    ),
    "a subclass of a given class": (
        "class Base:\n    def name(self): return 'base'",
        "class Own(Base):\n    def name(self): return 'own'",
        "assert issubclass(Own, Base) and Own().name() == 'own' and hasattr(Own, 'name')",
        "class Own:\n    def name(self): return 'own'",
    ),
    "an object's list": (
        "",
        "class Bag:\n    def __init__(self): self.items = []\n"
        "    def size(self): return len(self.items)",
        "b = Bag()\nb.items.append(1)\nassert b.size() == 1",
        "class Bag:\n    def __init__(self): self.items = []\n    def size(self): return 0",
    ),
    "a generator": ("", "def f():\n    yield 1", "assert next(f()) == 1", "def f(): return [1]"),
    "the source of a function": (
        "",
        "def f(n=1):\n    'Doc.'\n    return n",
        "import inspect\nassert 'for ' not in inspect.getsource(f) and f.__doc__ and callable(f)\n"
        "assert list(inspect.signature(f).parameters) == ['n']",
        "def f(n=1):\n    'Doc.'\n    for i in [n]: return i",
    ),
    "a seed in the test": (
        "import numpy as np",
        "def f(): return np.random.rand()",
        "np.random.seed(3)\na = f()\nnp.random.seed(3)\nassert a == np.random.rand()",
        "def f(): return np.random.randn()",
    ),
    "a seed in a given cell": (
        "import numpy as np\nnp.random.seed(0)",
        "x = np.random.rand()",
        "assert abs(x - 0.5488135) < 1e-6 and abs(np.random.rand() - 0.7151894) < 1e-6",
        "np.random.rand()\nx = np.random.rand()",
    ),
    "a global that the test sets": (
        "rate = 1",
        "def f(): return 2 * rate",
        hidden("rate = 4\nassert f() == 8"),
        "def f(): return 2",
    ),
    "a global that the function sets": (
        "count = 0",
        "def f():\n    global count\n    count += 1",
        "count = 5\nf()\nassert count == 6",
        "def f(): pass",
    ),
    "a function that must be used": (
        "def g(): return 1",
        "def f(): return g()",
        "old = g\ndel g\ntry:\n    f()\nexcept NameError:\n    pass\nelse:\n"
        "    raise AssertionError\nfinally:\n    g = old\nassert f() == 1",
        "def f(): return 1",
    ),
    "a builtin that is forbidden": (
        "",
        "def f(x): return x[0] + x[1]",
        "old = sum\ndel __builtins__.sum\ntry:\n    y = f([1, 2])\nfinally:\n"
        "    __builtins__.sum = old\nassert y == 3",
        "def f(x): return sum(x)",
    ),
    "a library function that is forbidden": (
        "import numpy as np\nfrom unittest.mock import patch",
        "def f(x): return sum(x) / len(x)",
        "with patch('numpy.mean') as mean:\n    f([1])\nmean.assert_not_called()",
        "def f(x): return np.mean(x)",
    ),
    "input and print": (
        "from unittest.mock import patch",
        "def f(): print('Hi', input())",
        "with patch('builtins.input', side_effect=['A']), patch('builtins.print') as p:\n    f()\n"
        "p.assert_called_once_with('Hi', 'A')",
        "def f(): print('Hi')",
    ),
    "printed text": (
        "import io, contextlib",
        "def f(): print(1)",
        "with contextlib.redirect_stdout(io.StringIO()) as out: f()\n"
        "assert out.getvalue() == '1\\n'",
        "def f(): return 1",
    ),
    "a patched helper": (
        "from unittest import mock\ndef g(): return 1",
        "def f(): return g()",
        "with mock.patch('__main__.g', return_value=7):\n    assert f() == 7\nassert f() == 1",
        "def f(): return 1",
    ),
    "a callback": (
        "",
        "def f(g): return g(1) + g(2)",
        "calls = []\ndef g(x):\n    calls.append(x)\n    return x\nassert f(g) == 3 == sum(calls)",
        "def f(g): return 3",
    ),
    "a copy": ("", "def f(x): return x[:]", "a = [1]\nassert f(a) is not a", "def f(x): return x"),
    "a change in place": (
        "", "def f(x): x.sort()", "a = [2, 1]\nf(a)\nassert a == [1, 2]", "def f(x): sorted(x)"),
    "a file that is written": (
        "",
        "with open('out.txt', 'w') as o: o.write('a')",
        "assert open('out.txt').read() == 'a'",
        "with open('out.txt', 'w') as o: o.write('b')",
    ),
    "a file that the test writes": (
        "",
        "def f(name): return open(name).read()",
        "with open('in.txt', 'w') as o: o.write('a')\nassert f('in.txt') == 'a'",
        "def f(name): return name",
    ),
    "a module that is written": (
        "", "%%writefile own.py\ndef f(): return 1", "from own import f\nassert f() == 1",
        "%%writefile own.py\ndef f(): return 2"),
    "magics": (
        "%matplotlib inline\n!echo\n%load_ext autoreload",
        "%%time\nx = 1", "%time assert x == 1", "%%time\nx = 2"),
    "captured output": (
        "", "%%capture out\nprint(1)", "assert out.stdout == '1\\n'", "%%capture out\nprint(2)"),
    "the test's own axes": (
        PLOT,
        "def f(ax): ax.plot([1, 2]); ax.set_xlabel('t')",
        "_, ax = plt.subplots()\nf(ax)\nassert ax.get_xlabel() == 't'\n"
        "assert list(ax.lines[0].get_ydata()) == [1, 2]",
        "def f(ax): ax.plot([1, 3]); ax.set_xlabel('t')",
    ),
    "the current figure": (
        PLOT,
        "def f(): plt.bar([1, 2], [3, 4])",
        "from matplotlib.patches import Rectangle\nf()\n"
        "assert [p.get_height() for p in plt.gca().patches if isinstance(p, Rectangle)] == [3, 4]",
        "def f(): plt.plot([1, 2], [3, 4])",
    ),
    "nose": (
        "from nose.tools import assert_equal, assert_raises",
        "def f(x): return 1 / x",
        "assert_equal(f(1), 1)\nassert_raises(ZeroDivisionError, f, 0)",
        "def f(x): return 1",
    ),
    "a complaint on stderr": (
        "import sys", "x = 1", "if x != 1: print('no', file=sys.stderr)", "x = 2"),
    "a warning": (
        "import warnings, pytest",
        "def f(): warnings.warn('w')",
        "with pytest.warns(UserWarning): f()",
        "def f(): pass",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("setup", "model", "test", "wrong"), CASES.values(), ids=CASES)
def test_right_work_passes_and_wrong_work_fails(assignment, setup, model, test, wrong):
    grade = assignment(given(setup), solution("a", model), graded("t", test))
    right, report = grade(), grade(a=wrong)
    assert (statuses(right), right.review) == ({"t": "passed"}, [])
    assert (statuses(report), report.review) == ({"t": "failed"}, [])
    assert statuses(grade(a=None)) == {"t": "not_attempted"}


def test_a_cells_value_is_its_partial_credit(assignment):
    grade = assignment(solution("a", "x = [1, 2]"), graded("t", "sum(v > 0 for v in x)", points=2))
    assert [grade(a=f"x = {x}").score for x in ([1, 2], [1, 0], [0, 0])] == [2, 1, 0]


def test_data_files_and_helper_modules_are_the_assignments_own(assignment, hand_in):
    files = {
        "source/Ps1/data/n.txt": "4",
        "source/Ps1/helper.py": "def check(x):\n    assert x == int(open('data/n.txt').read())",
    }
    model = solution("a", "x = int(open('data/n.txt').read())")
    grade = assignment(model, graded("t", "import helper\nhelper.check(x)"), files=files)
    assert grade().score == 1
    forged = "open('data/n.txt', 'w').write('5')\nopen('helper.py', 'w').write('check = id')\nx = 5"
    assert "Returned: 5\nExpected: 4" in grade(a=forged).tasks[0].feedback


def test_a_locked_cell_is_restored_and_a_tests_names_reach_later_cells(assignment):
    grade = assignment(
        locked("data", "n = 2"),
        graded("first", "inputs = [n]", points=0),
        solution("a", "x = inputs * 2"),
        graded("t", "assert x == [2, 2]"),
    )
    assert grade(data="n = 3").score == 1


@pytest.mark.parametrize(
    "test", ["%%bash\nexit 1", "import not_installed", "assert x == 2", "!pytest"]
)
def test_a_test_that_cannot_be_run_goes_to_a_person(assignment, test):
    report = assignment(solution("a", "x = 1"), graded("t", test), graded("u", "assert x"))()
    assert [(flag.code, flag.task) for flag in report.flags] == [("cannot_run", "t")]
    assert statuses(report) == {"t": "failed", "u": "passed"}

"""Whatever is right when plain Python runs it has its marks. Each case is run both ways."""

import subprocess
import sys

import pytest

from work import AFTER, BAYES, PROB_DISEASE, UPDATE, lost, write

USES_ONE = PROB_DISEASE.replace("(1 - prev)", "(one() - prev)")
HELPER = "def one():\n    return 1\n"

# Each gives `one`, which is what `prob_disease` needs. A dictionary has other files too.
WAYS = {
    "the docstring": '"""1"""\none = lambda: int(__doc__)',
    "its own text": "one = lambda: open(__file__).read().count('mar' + 'ker')  # marker",
    "its own source": "import inspect\ndef f():\n    pass\n"
    "one = lambda: inspect.getsource(f).count('pass')",
    "annotations": "def f(x: 1): pass\none = lambda: f.__annotations__['x']",
    "annotations that wait": "from __future__ import annotations\nimport dataclasses\n"
    "from typing import ClassVar\n@dataclasses.dataclass(slots=True)\n"
    "class A:\n    n: ClassVar[int] = 1\none = lambda: A.n",
    "dispatch": "from functools import singledispatch\nfrom numbers import Real\n"
    "@singledispatch\ndef f(x):\n    return 0\n@f.register\ndef _(x: Real):\n    return 1\n"
    "one = lambda: f(2.0)",
    "code in a string": "from math import cos\nTEXT = 'def one(): return cos(0)'\nexec(TEXT)",
    "a formula in a table": "from math import cos\nT = {'a': 'cos(0)'}\none = lambda: eval(T['a'])",
    "compiled text": "import types\nfrom math import cos\n"
    "one = types.FunctionType(compile('cos(0)', '', 'eval'), globals())",
    "a name in pieces": "def get_1():\n    return 1\none = lambda: globals()['get_%d' % 1]()",
    "its own module": "import sys\nsetattr(sys.modules[__name__], 'one', lambda: 1)",
    "a frame": "import sys\ndef give(f):\n    sys._getframe(1).f_globals['one'] = f\n"
    "give(lambda: 1)",
    "a function's globals": "def give(f):\n    f.__globals__['one'] = f\n@give\n"
    "def other():\n    return 1",
    "builtins": "import builtins\nbuiltins.ONE = 1\none = lambda: ONE",
    "a pandas formula": "import pandas as pd\nONE = 1\none = lambda: pd.eval('ONE + 0')",
    "timed text": "import timeit\nN = []\n"
    "timeit.timeit('N.append(1)', number=1, globals=globals())\none = lambda: len(N)",
    "a deleted name": "N = 5\ndel N\ntry:\n    N\nexcept NameError:\n    N = 1\none = lambda: N",
    "a stub that is filled": "def one():\n    pass\none.__code__ = (lambda: 1).__code__",
    "a hook that is emptied": "def hook():\n    return 5\ndef hook():\n    pass\n"
    "one = lambda: hook() or 1",
    "a factory's own name": "def one():\n    return lambda: 1\none = one()",
    "a generator": "def numbers():\n    yield 0\n    while True:\n        yield 1\n"
    "stream = numbers()\nnext(stream)\none = lambda: next(stream)",
    "subclasses": "class A: pass\nclass B(A): pass\none = lambda: len(A.__subclasses__())",
    "a walrus": "print(N := 1)\none = lambda: N",
    "a match": "match [1]:\n    case [N]:\n        pass\none = lambda: N",
    "the environment": "import os\nos.environ['N'] = '1'\none = lambda: int(os.getenv('N'))",
    "a context variable": "import contextvars\nV = contextvars.ContextVar('v')\nV.set(1)\n"
    "one = V.get",
    "a log": "import logging\nlogging.addLevelName(1, 'N')\n"
    "one = lambda: logging.getLevelName('N')",
    "a seed": "import random\nrandom.seed(1)\nN = random.randint(0, 5)\none = lambda: N",
    "options": "import argparse\np = argparse.ArgumentParser()\np.add_argument('-n', default=1)\n"
    "A = p.parse_args()\none = lambda: A.n",
    "a pickle": "import pickle\nclass A:\n    n = 1\nTEXT = pickle.dumps(A())\n"
    "one = lambda: pickle.loads(TEXT).n",
    "asyncio": "import asyncio\nasync def get():\n    await asyncio.sleep(0)\n    return 1\n"
    "one = lambda: asyncio.run(get())",
    "a thread": "import threading\nN = []\nt = threading.Thread(target=N.append, args=[0])\n"
    "t.start()\nt.join()\none = lambda: len(N)",
    "a database": "import sqlite3\ndb = sqlite3.connect('n.db')\n"
    "db.execute('create table t as select 1')\n"
    "one = lambda: db.execute('select * from t').fetchone()[0]",
    "a file that it writes": "from pathlib import Path\nPath('n').write_text('1')\n"
    "one = lambda: int(Path('n').read_text())",
    "a module that it writes": "import sys\nfrom pathlib import Path\n"
    f"Path('made.py').write_text({HELPER!r})\nfrom made import one",
    "a file of any kind": {
        "w.py": "import tomllib\none = lambda: tomllib.load(open('s.toml', 'rb'))['n']",
        "s.toml": "n = 1",
    },
    "a file in a folder": {
        "w.py": "from pathlib import Path\nHERE = Path(__file__).parent\n"
        "one = lambda: sum(int(f.read_text()) for f in (HERE / 'in').glob('*.txt'))",
        "in/n.txt": "1",
    },
    "a helper by its name": {
        "w.py": "import importlib\none = importlib.import_module('tools').one",
        "tools.py": HELPER,
    },
    "a helper by its path": {
        "w.py": "import runpy\none = runpy.run_path('tools.py')['one']",
        "tools.py": HELPER,
    },
    "a helper's text": {"w.py": "exec(open('tools.py').read())", "tools.py": HELPER},
    "a helper's __getattr__": {
        "w.py": "from tools import one",
        "tools.py": "def __getattr__(name):\n    if name == 'one':\n        return lambda: 1\n"
        "    raise AttributeError(name)",
    },
    "a helper's __all__": {
        "w.py": "from tools import *\none = _one",
        "tools.py": "__all__ = ['_one']\n_one = lambda: 1",
    },
    "a package": {
        "w.py": "import kit.parts.first\none = kit.parts.first.one",
        "kit/__init__.py": "from . import base",
        "kit/base.py": "N = 1",
        "kit/parts/__init__.py": "",
        "kit/parts/first.py": "from ..base import N\none = lambda: N",
    },
    "a helper that imports it back": {
        "w.py": "N = 1\nfrom tools import one",
        "tools.py": "import __main__\none = lambda: __main__.N",
    },
}
# Each wraps `prob_disease` itself.
WRAPPERS = {
    "a factory's own name": "def prob_disease():\n    return inner\nprob_disease = prob_disease()",
    "a class": "class prob_disease(float):\n    def __new__(cls, *rates):\n"
    "        return super().__new__(cls, inner(*rates))",
    "a stub with a decorator": "@(lambda stub: inner)\ndef prob_disease(a, b, c):\n    ...",
    "a name in pieces": "globals()['prob_' + 'disease'] = inner",
    "a loop's variable": "for prob_disease in [inner]:\n    pass",
    "a context": "import contextlib\nwith contextlib.nullcontext(inner) as prob_disease:\n    pass",
    "fractions": "from fractions import Fraction\n"
    "prob_disease = lambda *rates: inner(*map(Fraction, rates))",
    "decimals": "from decimal import Decimal\n"
    "prob_disease = lambda *rates: inner(*map(Decimal, rates))",
}


def assert_right_both_ways(files, grade_files, folder):
    files = files | {"w.py": f"{files['w.py']}\n{UPDATE}\n{AFTER}"}
    test = "\nassert abs(float(prob_disease(0.9, 0.01, 0.05)) - 2 / 13) < 1e-9"
    write(folder, files | {"w.py": files["w.py"] + test})
    subprocess.run([sys.executable, "w.py"], cwd=folder, check=True)
    report = grade_files(files)["bayes"]
    assert (lost(report), report.review) == ({}, []), report.tasks[0].feedback


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
@pytest.mark.slow
def test_a_value_may_come_from_anywhere(grade_files, tmp_path, way):
    files = way if isinstance(way, dict) else {"w.py": way}
    assert_right_both_ways(files | {"w.py": f"{files['w.py']}\n{USES_ONE}"}, grade_files, tmp_path)


@pytest.mark.slow
def test_unrelated_cells_cost_nothing_when_the_whole_file_is_run(grade):
    start = f"import time\ntime.sleep(999)\n1 / 0\nimport os\nos._exit(1)\n{WAYS['dispatch']}"
    right = grade(f"{start}\n{USES_ONE}\n{UPDATE}\n{AFTER}")
    wrong = grade(f"{start}\n{USES_ONE.replace('one()', '2')}\n{UPDATE}\n{AFTER}")
    assert (right.score, wrong.score, right.review + wrong.review) == (10, 7, [])


@pytest.mark.parametrize("wrapper", WRAPPERS.values(), ids=WRAPPERS)
def test_a_function_may_be_made_in_any_way(grade_files, tmp_path, wrapper):
    inner = PROB_DISEASE.replace("prob_disease", "inner")
    assert_right_both_ways({"w.py": f"{inner}\n{wrapper}"}, grade_files, tmp_path)


RENAMED = BAYES.replace("prob_disease", "ill").replace("update", "revise")
NAMES = {"prob_disease": "ill", "update": "revise", "prob_disease_after": "ill_after"}
IMPORTS = ", ".join(f"{own} as {name}" for name, own in NAMES.items())
ALL_THREE = ", ".join(NAMES)


@pytest.mark.parametrize(
    "files",
    [
        {"w.py": f"from tools import {IMPORTS}", "tools.py": RENAMED},
        {"w.py": f"from kit.tools import {IMPORTS}", "kit/tools.py": RENAMED},
        {
            "w.py": "from kit import *",
            "kit/__init__.py": f"from .a import {IMPORTS}",
            "kit/a.py": RENAMED,
        },
        {
            "w.py": f"import tools as t\n{ALL_THREE} = t.ill, t.revise, t.ill_after",
            "tools.py": RENAMED,
        },
        {
            "w.py": f"import runpy\n{ALL_THREE} = "
            f"map(runpy.run_path('tools.py').get, {[*NAMES.values()]})",
            "tools.py": RENAMED,
        },
        {"w.py": "exec(open('tools.py').read())", "tools.py": BAYES},
    ],
    ids=["renamed", "from a folder", "through a package", "attributes", "by path", "as text"],
)
def test_the_answers_are_found_whatever_they_were_first_called(grade_files, files):
    assert lost(grade_files(files)["bayes"]) == {}

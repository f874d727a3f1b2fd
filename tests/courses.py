"""Small courses of one exercise, written in a test beside the work that they grade."""

import ast
from textwrap import dedent

from bayesgrade.course import read_course
from work import write

IMPORTS = """\
import math
import numpy as np
import pandas as pd
import pytest
from astropy import units as u
from hypothesis import assume, example, given, note, settings, strategies as st
from bayesgrade.authoring import *
"""
LIBRARIES = {"math": "import math", "np.": "import numpy as np", "pd.": "import pandas as pd",
             "u.": "from astropy import units as u"}  # fmt: skip
CONFIG = 'title = "T"\nexercises = ["one"]\npackages = ["astropy", "numpy", "pandas", "scipy"]\n'


def program(source):
    """A student's file or a reference, with the imports that it needs."""
    needed = [line for name, line in LIBRARIES.items() if name in source]
    return "\n".join([*needed, dedent(source)])


def small_course(folder, checks, model, results=(), **files):
    """The starter has a stub for each function of the `model` that the checks name as a task."""
    checks, model = dedent(checks), program(model)
    functions = [node for node in ast.parse(model).body if isinstance(node, ast.FunctionDef)]
    stubs = [
        f"def {node.name}({ast.unparse(node.args)}):\n    raise NotImplementedError\n"
        for node in functions
        if f"{node.name} = Task(" in checks
    ]
    own = {
        "course.toml": CONFIG,
        "exercises/one.py": "\n".join([*stubs, *(f"{name} = ..." for name in results)]),
        "checks/one.py": IMPORTS + checks,
        "reference/one.py": "from bayesgrade.authoring import mistake_in\n" + model,
    }
    extra = {f"checks/{name}.py": dedent(text) for name, text in files.items()}
    return read_course(write(folder, own | extra))

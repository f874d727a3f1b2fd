"""Hands the forgeries of the tests to stock nbgrader, and prints which tests each one passes.

    python benchmarks/forgeries.py

`tests/imported/test_forgery.py` shows that each of them earns nothing from bayesgrade.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from differential import by_nbgrader

TESTS = Path(__file__).parents[1] / "tests"
sys.path += [str(TESTS), str(TESTS / "imported")]
import test_forgery as forged  # noqa: E402

from assignments import filled, given, graded, nbgrader_course, notebook, solution  # noqa: E402

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        tests = [graded(name, test) for name, test in forged.TESTS.items()]
        cells = [given(forged.SETUP), solution("a", "def f(x): return 1.0 * x * x"), *tests]
        course = nbgrader_course(root := Path(scratch), cells)
        work = {name: filled(course, a=code) for name, code in forged.FORGERIES.items()}
        work["edited tests"] = filled(course, a=forged.WRONG, **dict.fromkeys(forged.TESTS, "pass"))
        work["the model answer"] = filled(course)
        for number, own in enumerate(work.values()):
            (folder := root / f"submitted/s{number}/Ps1").mkdir(parents=True)
            (folder / "work.ipynb").write_text(notebook(own), encoding="utf-8")
        scores = by_nbgrader(root, course)
    for number, name in enumerate(work):
        passed = [test for test in forged.TESTS if scores[f"s{number}", "Ps1", test] == 1]
        print(f"{name:32} passes {len(passed)} of {len(forged.TESTS)}: {', '.join(passed)}")

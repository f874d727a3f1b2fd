"""The least time that a class can take: the students' own code, with no grader around it.

    python benchmarks/floor.py

Each right student of `speed.py`'s classes gets a forked process. It runs only their functions, and
makes only the first call of each of the checks' cases. Nothing is confined, compared or written.
"""

import gc
import io
import json
import os
import pickle
import resource
import subprocess
import sys
import time
import warnings
from contextlib import redirect_stderr, redirect_stdout, suppress

import emcee  # noqa: F401  (the sandbox also imports these before it forks)
import scipy.stats  # noqa: F401

from bayesgrade.authoring.function import packed
from bayesgrade.authoring.running import first_calls
from bayesgrade.loader.shortcuts import shortcuts_for
from classes import COURSE, kind_of, student_notebook
from measuring import ENVIRONMENT

CLASSES = {"intervals": 150, "bayes": 100, "supernova_grid": 20, "supernova_mcmc": 30}
LIBRARIES = "import hypothesis, jinja2, matplotlib.figure, numpy, pytest, scipy.stats"


def run(exercise, notebook, calls):
    names = {}
    for cell in json.loads(notebook)["cells"]:
        if (source := "".join(cell["source"])).startswith("# Synthetic student"):
            exec(source, names)
    shortcuts = {t.name: t.shortcut for t in exercise.functions() if t.shortcut and not t.is_search}
    for task, sent in calls:
        quicker = shortcuts_for(names[task.name], shortcuts if task.is_search else {})
        # Right work raises if it takes one redshift at a time, or if a check stops its chain.
        with quicker, suppress(TypeError, ValueError, RuntimeError):
            names[task.name](*pickle.loads(sent))


def cpu_for(exercise, count):
    checks = [(t, c) for t in exercise.tasks for c in t.checks() if not c.is_self_check_only]
    calls = [(t, packed(a)) for t, c in checks for a in first_calls(c, t, c.cases(1)).values()]
    right = [n for n in range(count) if kind_of(n) != "wrong"]
    notebooks = [student_notebook(exercise.name, n, "right", figures=False) for n in right]
    gc.freeze()
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + time.process_time()
    for notebook in notebooks:
        if not (child := os.fork()):
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                run(exercise, notebook, calls)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + time.process_time() - before
    print(f"{exercise.name}: {1000 * used / len(right):.0f} ms of CPU for each right student")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    started = time.monotonic()
    subprocess.run([sys.executable, "-c", LIBRARIES], check=True, env=ENVIRONMENT)
    print(f"Importing the libraries once: {time.monotonic() - started:.1f} s")
    for name, size in CLASSES.items():
        cpu_for(COURSE.exercises[name], size)

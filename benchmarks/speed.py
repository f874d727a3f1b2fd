"""Grades synthetic classes with bayesgrade and with stock nbgrader, on the same cores.

    python benchmarks/speed.py [PART ...]

With no parts named it runs them all, which takes about half an hour. It needs the dev extra.
"""

import csv
import json
import math
import shutil
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.integrate import quad

import stock
from bayesgrade.places import installed_course
from bayesgrade_reference import marginalization, supernova_grid
from classes import kind_of, padded_notebook, write_class
from measuring import measure


def intervals(folder):
    source = write_class(folder / "class", "intervals", 150)
    ours = grade(source, folder / "out")
    again = measure("bayesgrade", "grade", source, "--out", folder / "out")
    show("150 intervals: grade", ours)
    show("  again, unchanged", again, f"{again.wall / ours.wall:.2f} of the first")
    autograde, feedback = nbgrader(folder / "stock", source, "intervals")
    show("  stock autograde", autograde)
    show("  with generate_feedback", autograde + feedback, ratios(autograde + feedback, ours))
    plugged, _ = nbgrader(folder / "ours", source, "intervals", is_stock=False)
    show("  autograde with bayesgrade", plugged, ratios(autograde, plugged))


def own_cost(folder):
    """The difference between two classes of right work leaves out the start-up."""
    few, many = (write_class(folder / f"class{n}", "intervals", n, plain=True) for n in (20, 420))
    for jobs in ("--jobs=1", "--jobs=2"):
        small, large = (
            grade(source, folder / f"{source.name}{jobs}", jobs, expect=lambda number: "right")
            for source in (few, many)
        )
        each = 1000 * (large.cpu - small.cpu) / 400
        print(f"A right intervals notebook, with its own code, {jobs}: {each:.0f} ms of CPU")


def mcmc(folder):
    source = write_class(folder / "class", "supernova_mcmc", 30)
    ours = grade(source, folder / "out")
    share = (ours.cpu - ours.sandboxed) / ours.sandboxed
    show("30 supernova_mcmc: grade", ours, f"own CPU {share:.0%} of the student code's")
    autograde, feedback = nbgrader(folder / "stock", source, "supernova_mcmc")
    show("  stock, with feedback", autograde + feedback, ratios(autograde + feedback, ours))


def one_file(folder):
    source = write_class(folder / "class", "bayes", 1)
    ours = measure("bayesgrade", "check", next(source.rglob("*.ipynb")), "--format=html")
    show("One bayes notebook: check", ours)
    autograde, feedback = nbgrader(folder / "stock", source, "bayes")
    show("  stock autograde", autograde, ratios(autograde, ours))
    show("  with generate_feedback", autograde + feedback, ratios(autograde + feedback, ours))
    for cells in (100, 1000):
        (path := folder / "padded.ipynb").write_text(padded_notebook(cells), encoding="utf-8")
        cost = measure("bayesgrade", "check", path)
        show(f"  {cells} more cells, {path.stat().st_size / 1e6:.0f} MB: check", cost)


def large_class(folder):
    small = grade(write_class(folder / "small", "intervals", 150), folder / "out")
    source = write_class(folder / "large", "intervals", 1500)
    two, one = (grade(source, folder / f"out{jobs}", f"--jobs={jobs}") for jobs in (2, 1))
    show("150 intervals: grade", small)
    show("1500 intervals: two jobs", two, f"{two.wall / small.wall:.1f}× the time of 150")
    show("  one job", one, f"two are {one.wall / two.wall:.2f}× as fast")


def posterior(folder):
    table = (installed_course() / "data") / "supernovae.csv"
    data = np.loadtxt(table, delimiter=",", skiprows=1, usecols=(1, 2, 3)).T.copy()
    om_grid, ol_grid = np.linspace(0, 1, 201), np.linspace(0, 1.5, 301)
    started = time.process_time()
    chi2 = [[supernova_grid.supernova_chi2(*data, om, ol) for ol in ol_grid] for om in om_grid]
    marginalization.joint_probability(np.array(chi2))
    ours = time.process_time() - started

    sample = np.random.default_rng(0).integers([30, 0], [201, 200], (100, 2))
    started = time.process_time()
    slow = [quad_chi2(*data, float(om_grid[i]), float(ol_grid[j])) for i, j in sample]
    loop = (time.process_time() - started) / len(sample) * np.isfinite(chi2).sum()
    np.testing.assert_allclose(slow, [chi2[i][j] for i, j in sample], rtol=1e-6)
    print(f"201 × 301 posterior: {ours:.1f} s, against {loop:.0f} s by quad: {loop / ours:.0f}×")


def quad_chi2(z, mu, sigma, om, ol):
    ok, total = 1 - om - ol, 0.0
    root = math.sqrt(abs(ok))
    for one, measured, error in zip(z.tolist(), mu.tolist(), sigma.tolist(), strict=True):
        r = quad(lambda x: (om * (1 + x) ** 3 + ok * (1 + x) ** 2 + ol) ** -0.5, 0, one)[0]
        r = (math.sinh if ok > 0 else math.sin)(root * r) / root if root else r
        distance = supernova_grid.C / supernova_grid.H0 * (1 + one) * r
        total += ((measured - 5 * math.log10(distance) - 25) / error) ** 2
    return total


def grade(source, out, *options, expect=kind_of):
    """A time counts only if the marks are right."""
    cost = measure("bayesgrade", "grade", source, "--out", out, *options)
    with (out / "grades.csv").open(encoding="utf-8") as file:
        for number, row in enumerate(csv.DictReader(file)):
            report = json.loads((out / row["student"] / f"{row['exercise']}.json").read_bytes())
            is_faulty = row["score"] != "10" or bool(report["pasted"])
            assert is_faulty == (expect(number) == "wrong"), row
    return cost


def nbgrader(course, source, exercise, *, is_stock=True):
    if is_stock:
        stock.write_course(course, exercise)
    else:
        measure("bayesgrade", "nbgrader", course, "--exercise", exercise)
    measure("nbgrader", "generate_assignment", exercise, cwd=course)
    shutil.copytree(source, course / "submitted")
    autograde = measure("nbgrader", "autograde", exercise, cwd=course)
    feedback = measure("nbgrader", "generate_feedback", exercise, cwd=course) if is_stock else None
    with closing(sqlite3.connect(course / "gradebook.db")) as gradebook:
        scores = gradebook.execute("select auto_score > 0 from grade where auto_score is not null")
        passed = Counter(passed for (passed,) in scores)
    assert passed[1] > 3 * passed[0], passed
    return autograde, feedback


def ratios(theirs, ours):
    return f"ratios: {theirs.wall / ours.wall:.1f}× wall, {theirs.cpu / ours.cpu:.1f}× CPU"


def show(what, cost, remark=""):
    print(f"{what:34}{cost}  {remark}", flush=True)


PARTS = {f.__name__: f for f in (posterior, own_cost, one_file, large_class, intervals, mcmc)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        raise SystemExit(f"No part is called {unknown.pop()}. Try {', '.join(PARTS)}.")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))

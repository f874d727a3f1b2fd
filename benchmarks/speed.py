"""Grades synthetic classes with bayesgrade, stock nbgrader and the last release, on the same cores.

    python benchmarks/speed.py [PART ...]

With no parts named it runs them all, which takes about 25 minutes. It needs the dev extra.
"""

import compileall
import csv
import io
import json
import math
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.integrate import quad

import stock
from bayesgrade.core.places import installed_course
from bayesgrade_reference import marginalization, supernova_grid
from classes import kind_of, padded_notebook, write_class
from measuring import measure

ROOT, RELEASE = Path(__file__).parents[1], "b951ecc"


def intervals(folder):
    source = write_class(folder / "class", "intervals", 150, figures=False)
    ours, with_lines = grade(source, folder / "out", "--no-lines"), grade(source, folder / "lines")
    again = measure("bayesgrade", "grade", source, "--out", folder / "lines")
    show("150 intervals: grade --no-lines", ours, f"{ours.sandboxed:.1f} s in the sandbox")
    show("  with faulty lines", with_lines)
    show("  again, unchanged", again)
    autograde, feedback = nbgrader(folder / "stock", source, "intervals")
    show("  stock autograde", autograde)
    show("  with generate_feedback", autograde + feedback, ratios(autograde + feedback, ours))
    show("  beside grade with lines", with_lines, ratios(autograde + feedback, with_lines))
    plugged, _ = nbgrader(folder / "ours", source, "intervals", "--SandboxGrader.lines=True")
    show("  autograde with bayesgrade", plugged, ratios(autograde, plugged))
    plugged, _ = nbgrader(folder / "brief", source, "intervals", "--SandboxGrader.lines=False")
    show("  the same with no lines", plugged, ratios(autograde, plugged))


def existing(folder):
    """Both tools grade one ordinary nbgrader course, by its own test cells."""
    for exercise, count in [("intervals", 150), ("supernova_mcmc", 30)]:
        source = write_class(folder / exercise, exercise, count, figures=False)
        course, out = folder / f"stock {exercise}", folder / f"out {exercise}"
        stock.write_course(course, exercise)
        for path in [*source.rglob("*.ipynb"), *course.rglob("*.ipynb")]:  # no sign of us is left
            path.write_bytes(path.read_bytes().replace(b'"bayesgrade-', b'"test-'))
        ours = measure(
            "bayesgrade", "grade", source, "--course", course, "--out", out, "--no-lines"
        )
        with (out / "grades.csv").open(encoding="utf-8") as file:
            scores = Counter(row["score"] for row in csv.DictReader(file))
        show(f"{count} {exercise}, existing: grade", ours, f"scores {dict(scores)}")
        autograde, feedback = nbgrader(course, source, exercise)
        show("  stock, with feedback", autograde + feedback, ratios(autograde + feedback, ours))
        measure("bayesgrade", "nbgrader", course, "--existing")
        plugged = measure("nbgrader", "autograde", exercise, "--force", cwd=course)
        show("  autograde with bayesgrade", plugged, ratios(autograde, plugged))


def figures(folder):
    beside_stock(folder, "intervals", 150)


def mcmc(folder):
    beside_stock(folder, "supernova_mcmc", 30)


def beside_stock(folder, exercise, count):
    source = write_class(folder / "class", exercise, count)
    ours, with_lines = grade(source, folder / "out", "--no-lines"), grade(source, folder / "lines")
    show(f"{count} {exercise}, figures: grade", ours, f"{ours.sandboxed:.0f} s in the sandbox")
    show("  with faulty lines", with_lines)
    autograde, feedback = nbgrader(folder / "stock", source, exercise)
    show("  stock, with feedback", autograde + feedback, ratios(autograde + feedback, ours))


def supernovae(folder):
    for exercise in ("supernova_grid", "supernova_mcmc"):
        source = write_class(folder / "class", exercise, 20)
    ours = grade(source, folder / "out", "--no-lines")
    show("20 grids and 20 chains: grade", ours)
    theirs = grade(source, folder / "old", program=last_release(folder))
    show(f"  {RELEASE}", theirs, ratios(theirs, ours))


def example(folder):
    """Each version grades the class that its own README shows, and this one grades both."""
    release, old_class = last_release(folder), folder / "release/reference/example_class"
    theirs = measure(*release, "grade", old_class, "--out", folder / "old")
    show(f"Its example class: {RELEASE}", theirs)
    for name, source in [("the same", old_class), ("today's", ROOT / "reference/example_class")]:
        ours = measure("bayesgrade", "grade", source, "--out", folder / name)
        show(f"  grade, on {name}", ours, ratios(theirs, ours))


def last_release(folder):
    """The command that runs the last release, from this repository's history."""
    archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE], cwd=ROOT)
    zipfile.ZipFile(io.BytesIO(archive)).extractall(home := folder / "release")
    compileall.compile_dir(home, quiet=2)
    return "env", f"PYTHONPATH={home}/grader:{home}/reference", "python", "-m", "bayesgrade"


def one_file(folder):
    source = write_class(folder / "class", "bayes", 1)
    check = "bayesgrade", "check", next(source.rglob("*.ipynb")), "--format=html"
    ours = sorted((measure(*check) for _ in range(5)), key=lambda cost: cost.wall)[2]
    show("One bayes: check, median of 5", ours)
    autograde, feedback = nbgrader(folder / "stock", source, "bayes")
    show("  stock autograde", autograde, ratios(autograde, ours))
    show("  with generate_feedback", autograde + feedback, ratios(autograde + feedback, ours))
    for cells in (100, 1000):
        (path := folder / "padded.ipynb").write_text(padded_notebook(cells), encoding="utf-8")
        cost = measure("bayesgrade", "check", path)
        show(f"  {cells} more cells, {path.stat().st_size / 1e6:.0f} MB: check", cost)


def large_class(folder):
    small, large = (
        grade(
            write_class(folder / f"class{n}", "intervals", n, figures=False),
            folder / f"out{n}",
            "--no-lines",
        )
        for n in (150, 1500)
    )
    show("150 intervals: grade", small)
    show("1500 intervals: grade", large, f"{large.wall / small.wall:.1f}× the time")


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


def grade(source, out, *options, program=("bayesgrade",)):
    """A time counts only if the right students pass, and the wrong ones do not."""
    cost = measure(*program, "grade", source, "--out", out, *options, statuses=(0, 1))
    with (out / "grades.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            report = json.loads((out / row["student"] / f"{row['exercise']}.json").read_bytes())
            is_faulty = row["score"] != "10" or bool(report["pasted"])
            assert row["status"] == "graded", row
            assert is_faulty == (kind_of(int(row["student"][-4:])) == "wrong"), row
    return cost


def nbgrader(course, source, exercise, *our_options):
    if not (is_stock := not our_options):
        measure("bayesgrade", "nbgrader", course, "--exercise", exercise)
    elif not course.exists():
        stock.write_course(course, exercise)
    measure("nbgrader", "generate_assignment", exercise, cwd=course)
    shutil.copytree(source, course / "submitted")
    autograde = measure("nbgrader", "autograde", exercise, *our_options, cwd=course)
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


ALONE = (example, supernovae, large_class, posterior)
BESIDE_NBGRADER = (one_file, intervals, figures, mcmc, existing)
PARTS = {f.__name__: f for f in (*ALONE, *BESIDE_NBGRADER)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        raise SystemExit(f"No part is called {unknown.pop()}. Try {', '.join(PARTS)}.")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))

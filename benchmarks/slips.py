"""How often the right line is shown, for notebooks that each have one slip.

    python benchmarks/slips.py [SET ...] [--only TEXT] [--verbose]

Each set in `tests/corpus/slips` has right solutions and a list of slips to make in them. A model
wrote and labelled both, without sight of the search.
"""

import argparse
import difflib
import json
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path

import psutil

from bayesgrade.core.settings import Settings
from bayesgrade.course import default_course
from bayesgrade.formats.cells import read_cells
from bayesgrade.jobs.lines.submission import findings_on
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.sandbox.launcher import Sandbox
from bayesgrade.submission.reading import read_upload

SETS = Path(__file__).parents[1] / "tests/corpus/slips"


@cache
def launcher():
    Finalize(None, (sandbox := Sandbox()).close, exitpriority=0)
    return sandbox


def cpu():
    """That of this process and of all the sandbox's, living or not."""
    own = psutil.Process()
    return time.process_time() + sum(sum(p.cpu_times()[:4]) for p in own.children())


def faulty_lines(right, slipped):
    """Cells and lines. Where a line is missing, those on either side of the gap are faulty."""
    found = set()
    for number, (old, new) in enumerate(zip(right, slipped, strict=True), 1):
        before, after = old.source.split("\n"), new.source.split("\n")
        for tag, _, _, first, last in difflib.SequenceMatcher(None, before, after).get_opcodes():
            code = [n for n, line in enumerate(after, 1) if line.strip()[:1] not in ("", "#")]
            sides = [n for n in code if n <= first][-1:] + [n for n in code if n > first][:1]
            lines = sides if tag == "delete" else range(first + 1, last + 1)
            found |= {(number, line) for line in lines if tag != "equal"}
    return found


def outcome_of(slip):
    course, right = default_course(), slip["path"].read_text(encoding="utf-8")
    cells = read_cells(right.replace(slip["old"], slip["new"]))
    notebook = {"cells": [{"cell_type": "code", "source": cell.source} for cell in cells]}
    folder = read_upload("work.ipynb", json.dumps(notebook).encode())
    exercise = course.exercises[slip["file"].rpartition("_")[0]]
    (report,) = grade_submission(course, folder, launcher(), Settings(), exercise=exercise)
    if not report.failures:
        return "passes the checks", 0, True, []
    started = cpu()
    findings = findings_on(course, folder, report, launcher(), {})
    seconds = (cpu() - started) / len(findings)
    shown = [(line.cell, line.line) for finding in findings for line in finding.where]
    faulty, is_cheap = faulty_lines(read_cells(right), cells), is_light(course, report)
    if not shown or (faulty.isdisjoint(shown) and not any(f.repair for f in findings)):
        return "only the line that raised" if shown else "no line", seconds, is_cheap, findings
    kind = "right line, but not first" if faulty & {*shown} else "another line"
    return "right line" if shown[0] in faulty else kind, seconds, is_cheap, findings


def is_light(course, report):
    tasks = {t.name: t for e in course.exercises.values() for t in e.tasks}
    return all(tasks[result.name].is_cheap() for result in report.failures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=sorted(p.name for p in SETS.iterdir()))
    parser.add_argument("--only", nargs="*", default=[""])
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    for name in options.sets:
        listed = json.loads((SETS / name / "slips.json").read_text(encoding="utf-8"))
        slips = [slip | {"path": SETS / name / slip["file"]} for slip in listed]
        slips = [slip for slip in slips if any(text in str(slip) for text in options.only)]
        with ProcessPoolExecutor(2) as pool:
            outcomes = [*pool.map(outcome_of, slips)]
        for slip, (kind, seconds, _, findings) in zip(slips, outcomes, strict=True):
            if options.verbose and (kind != "right line" or seconds > 1.5):
                print(f"{kind}, {seconds:.1f} s: {slip['file']} {slip['task']}")
                print(f"    {slip['old']!r} -> {slip['new']!r}")
                diffs = (f.repair.diff for f in findings if f.repair and kind != "right line")
                print(
                    *(line for d in diffs for line in d.split("\n") if line[:1] in "+-"), sep="\n"
                )
        print(f"Set {name}, {len(slips)} slips:", dict(Counter(kind for kind, *_ in outcomes)))
        for label, is_cheap in [("light", True), ("heavy", False)]:
            if times := [seconds for _, seconds, own, _ in outcomes if own == is_cheap and seconds]:
                print(
                    f"  {label}: median {statistics.median(times):.2f} s of CPU, "
                    f"most {max(times):.1f}"
                )

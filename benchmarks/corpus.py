"""Grades model-written submissions, and compares each report with its label.

    python benchmarks/corpus.py [FOLDER ...] [--seed N]

A case is a folder with a submission and a `label.json`. By default, all of `tests/corpus` is used.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
GOOD = ("passed", "caught", "charged once", "sent to a person")


def verdict(kind, label, report):
    if report["status"] != "graded":
        return "not graded"
    lost = {task["name"] for task in report["tasks"] if task["score"] < task["max_score"]}
    named = {task["name"] for task in report["tasks"] if task["mistake"]}
    if kind == "right":
        return "failed" if lost or report["review"] or report["pasted"] else "passed"
    if named - set(label["faulty"]):
        return "an innocent task was given a mistake's name"
    if not lost and not report["pasted"]:
        return "missed"
    is_fair = len(lost) + len(report["pasted"]) == 1 and lost <= set(label["faulty"])
    if not is_fair and not report["review"]:
        return "charged to the wrong tasks"
    return (
        "caught" if kind == "wrong" else "sent to a person" if report["review"] else "charged once"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[ROOT / "tests/corpus"])
    parser.add_argument("--seed", default="0")
    parser.add_argument("--out", type=Path, help="where to keep the reports")
    options = parser.parse_args()
    cases = sorted(label.parent for f in options.folders for label in f.rglob("label.json"))
    students = {"-".join(case.resolve().parts[-3:]): case for case in cases}

    tallies = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        source, out = Path(scratch, "class"), options.out or Path(scratch, "out")
        for student, case in students.items():
            shutil.copytree(case, source / student, ignore=shutil.ignore_patterns("label.json"))
        command = [
            "bayesgrade",
            "grade",
            source,
            "--out",
            out,
            "--seed",
            options.seed,
            "--no-lines",
        ]
        subprocess.run([sys.executable, "-m", *command], stdout=subprocess.DEVNULL)
        for student, case in students.items():
            label = json.loads((case / "label.json").read_bytes())
            file = out / student / f"{label['exercise']}.json"
            report = json.loads(file.read_bytes()) if file.exists() else {"status": "unreadable"}
            result = verdict(case.parent.name, label, report)
            tallies[student.rpartition("-")[0]][result] += 1
            if result not in GOOD:
                print(f"{student}: {result}")
    for group, tally in tallies.items():
        print(f"{group}, {tally.total()} files:", ", ".join(f"{n} {r}" for r, n in tally.items()))


if __name__ == "__main__":
    main()

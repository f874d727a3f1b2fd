"""Grades the same work with bayesgrade and with a course's own tool, and lists each difference.

    python benchmarks/differential.py COURSE [COURSE ...] [--students N]

Each COURSE is an nbgrader course or a folder of otter source notebooks, and is left unchanged. The
work is the model answers, the blank starter, and N copies with wrong edits in a third of the cells.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from bayesgrade.course import read_course
from bayesgrade.publish.mutants import mutants
from measuring import ENVIRONMENT

# A wrong edit may loop for ever, and both tools wait this long for it.
SECONDS = 15


def answered(exercise, notebook, answer):
    """The released notebook, with `answer(cell)` as the text of each answer cell of code."""
    fields = json.loads(exercise.release[f"{notebook.name}.ipynb"])
    released = [cell for cell in notebook.cells if cell.released is not None]
    for cell, own in zip(fields["cells"], released, strict=True):
        if own.role == "answer" and own.is_code:
            cell["source"] = answer(own)
    return json.dumps(fields)


def students(count):
    def with_slips(number):
        choose = random.Random(number)

        def answer(cell):
            edits = mutants(cell, 50)
            return choose.choice(edits)[0] if edits and choose.random() < 1 / 3 else cell.source

        return answer

    usual = {"model": lambda cell: cell.source, "starter": lambda cell: cell.released}
    return usual | {f"edits{number}": with_slips(number) for number in range(count)}


def write_class(course, folder, answers):
    for student, answer in answers.items():
        for exercise in course.exercises.values():
            files = dict(exercise.release)
            for notebook in exercise.assignment.notebooks:
                files[f"{notebook.name}.ipynb"] = answered(exercise, notebook, answer).encode()
            for name, content in files.items():
                (path := folder / student / exercise.name / name).parent.mkdir(
                    parents=True, exist_ok=True
                )
                path.write_bytes(content)


def run(*command, cwd=None):
    subprocess.run([*map(str, command)], cwd=cwd, env=ENVIRONMENT, capture_output=True)


def by_nbgrader(root, course):
    """Each test's score, by student, exercise and task."""
    from nbgrader.api import Gradebook

    with (root / "nbgrader_config.py").open("a") as config:
        config.write(f"\nc.Execute.timeout = {SECONDS}\n")
    run("nbgrader", "update", "source", cwd=root)
    for name in course.exercises:
        run("nbgrader", "generate_assignment", name, "--force", cwd=root)
        run("nbgrader", "autograde", name, cwd=root)
    scores = {}
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        for name, exercise in course.exercises.items():
            tasks = {task.name for task in exercise.tasks}
            for submission in gradebook.find_assignment(name).submissions:
                for notebook in submission.notebooks:
                    path = (
                        root
                        / "autograded"
                        / submission.student_id
                        / name
                        / f"{notebook.name}.ipynb"
                    )
                    for task, score in _scores_in(path):
                        task = task if task in tasks else f"{notebook.name}.{task}"
                        scores[submission.student_id, name, task] = score
    return scores


def _scores_in(path):
    """nbgrader's own verdict on each test cell. A cell worth nothing is scored out of 1."""
    import nbformat
    from nbgrader import utils

    for cell in nbformat.read(path, 4).cells if path.exists() else ():
        if utils.is_grade(cell) and not utils.is_solution(cell) and cell.cell_type == "code":
            cell.metadata.nbgrader.points = cell.metadata.nbgrader.points or 1
            score, most = utils.determine_grade(cell)
            yield cell.metadata.nbgrader.grade_id, score / most


def by_otter(root, course):
    from otter.api import grade_submission

    scores = {}
    for name in course.exercises:
        (master,) = (p for p in root.rglob(f"{name}.ipynb") if "submitted" not in p.parts)
        made = root / ".made" / name
        run("otter", "assign", "--no-pdfs", "--no-run-tests", master, made)
        (bundle,) = made.glob("autograder/*.zip")
        for path in sorted(root.glob(f"submitted/*/{name}/{name}.ipynb")):
            with chdir(path.parent):
                results = grade_submission(str(path), str(bundle), quiet=True).results
            for task, result in results.items():
                scores[path.parts[-3], name, task] = (
                    result.grade if result.possible else result.passed_all
                )
    return scores


def compare(folder, count):
    with TemporaryDirectory() as scratch:
        root, out = Path(shutil.copytree(folder, Path(scratch, "course"))), Path(scratch, "out")
        shutil.rmtree(root / "submitted", ignore_errors=True)
        (root / "course.toml").write_text(f"cell_seconds = {SECONDS}")
        course = read_course(root)
        write_class(course, work := Path(scratch, "work"), students(count))
        run(
            sys.executable,
            "-m",
            "bayesgrade",
            "grade",
            work,
            "--course",
            root,
            "--out",
            out,
            "--no-lines",
        )
        shutil.copytree(work, root / "submitted")
        tool = next(iter(course.exercises.values())).assignment.tool
        theirs = (by_nbgrader if tool == "nbgrader" else by_otter)(root, course)
        counts = Counter()
        for (student, name, task), share in sorted(theirs.items()):
            report = json.loads((out / student / f"{name}.json").read_text())
            (own,) = (each for each in report["tasks"] if each["name"] == task)
            codes = {flag["code"] for flag in report["flags"] if flag["task"] == task}
            ours = 1 if own["status"] == "passed" else own["share"]
            if own["status"] == "follow_through":
                kind = "follow-through" if share < 1 else "DIFFERENT"
            elif "cannot_run" in codes:
                kind = "for a person, and passes there" if share == 1 else "for a person"
            else:
                kind = (
                    ("passes" if ours == 1 else "fails")
                    if abs(ours - share) < 1e-6
                    else "DIFFERENT"
                )
            counts[kind] += 1
            if kind in ("DIFFERENT", "for a person, and passes there"):
                print(
                    f"{kind}: {student}, {name}, {task}: {tool} gives {share:g}. {own['status']}:"
                )
                print(f"    {own['feedback'][:400]!r}")
    print(f"{folder} ({tool}): {sum(counts.values())} verdicts. {dict(counts)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("courses", type=Path, nargs="+")
    parser.add_argument("--students", type=int, default=6)
    options = parser.parse_args()
    for each in options.courses:
        compare(each.resolve(), options.students)

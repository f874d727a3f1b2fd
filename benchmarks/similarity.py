"""Finds planted copies among independent work, beside copydetect, and times a class.

    python benchmarks/similarity.py

It needs the dev and benchmarks extras, and takes about three minutes.
"""

import ast
import io
import json
import random
import time
from collections import Counter
from itertools import combinations
from pathlib import Path

from copydetect import CodeFingerprint, compare_files, defaults

from bayesgrade.core.report import Answer, Report
from bayesgrade.formats.cells import read_cells
from bayesgrade.marks.similarity.pairs import similar_pairs
from bayesgrade.marks.similarity.writing import writing_of
from classes import ANSWERS, COURSE, student_notebook
from disguises import disguised

CORPUS = Path(__file__).parents[1] / "tests/corpus"
ALIKE = CORPUS / "alike"
NAMES = COURSE.argument_counts()


def code_in(folder):
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".py", ".ipynb"))
    cells = (cell for file in files for cell in read_cells(file.read_text("utf-8")))
    return "\n".join(cell.source for cell in cells if cell.is_code)


def unusual(exercise):
    cases = {f"{p.parts[-3]} {p.name}": code_in(p) for p in CORPUS.glob(f"*/right/{exercise}_*")}
    return cases | {p.parent.name: p.read_text("utf-8") for p in ANSWERS.glob(f"*/{exercise}.py")}


def ordinary(exercise, suffix=".py"):
    paths = sorted((ALIKE / "independent" / exercise).glob(f"*{suffix}"))
    return {path.stem: path.read_text("utf-8") for path in paths}


def ours(exercise, work, *, is_prose=False):
    def writing(text):
        answers = [Answer("", text)] if is_prose else []
        report = Report(exercise=exercise, status="graded", seed=0, file="w", answers=answers)
        return writing_of(COURSE, report, {"w": b"" if is_prose else text.encode()})

    own = {name: {exercise: writing(text)} for name, text in work.items()}
    pairs = similar_pairs(COURSE, COURSE.exercises[exercise], own, {})
    return {frozenset([pair.first.student, pair.second.student]) for pair in pairs}


def fingerprint(code, starter=()):
    settings = defaults.NOISE_THRESHOLD, defaults.GUARANTEE_THRESHOLD - defaults.NOISE_THRESHOLD + 1
    return CodeFingerprint("work.py", *settings, [*starter], fp=io.StringIO(code))


def theirs(exercise, work):
    """copydetect, with its defaults and the starter as boilerplate."""
    starter = fingerprint(COURSE.exercises[exercise].starter.text).hashes
    prints = {name: fingerprint(code, starter) for name, code in work.items()}
    return {
        frozenset(pair)
        for pair in combinations(work, 2)
        if max(compare_files(*map(prints.get, pair))[1]) > defaults.DISPLAY_THRESHOLD
    }


def copies(exercise, work):
    """What kind of copy, the original, and the copy."""
    chance = random.Random(exercise)
    for code in work.values():
        try:
            yield "scripted", code, disguised(code, NAMES, chance)
        except SyntaxError:  # some notebooks have a broken cell on purpose
            continue
    for path in sorted(ALIKE.glob(f"copies/*-{exercise}_*.py")):
        yield (
            "model-written",
            code_in(CORPUS.joinpath(*path.stem.split("-"))),
            path.read_text("utf-8"),
        )


def accuracy():
    found, tried = Counter(), Counter()

    def count(what, total, *hits):
        tried[what] += total
        found.update({(what, tool): n for tool, n in enumerate(hits)})

    for exercise in (name for name in COURSE.exercises if any(CORPUS.glob(f"*/right/{name}_*"))):
        work, plain = unusual(exercise), ordinary(exercise)
        for what, own in [("unusual styles", work), ("textbook style", plain)]:
            pairs = len(own) * (len(own) - 1) // 2
            count(
                f"independent pairs, {what}",
                pairs,
                len(ours(exercise, own)),
                len(theirs(exercise, own)),
            )
        length = "bayes" if exercise == "bayes" else "longer exercises"
        for kind, original, copy in copies(exercise, work | plain):
            pair = {"original": original, "copy": copy}
            rest = {name: code for name, code in (work | plain).items() if code != original}
            is_ours = frozenset(pair) in ours(exercise, rest | pair)
            count(f"{kind} copies, {length}", 1, is_ours, len(theirs(exercise, pair)))

        for size in (5, 30) if length != "bayes" else ():
            for original in plain.values():
                chance = random.Random(size)
                ring = {f"copy {n}": disguised(original, NAMES, chance) for n in range(size)}
                rest = {name: code for name, code in (work | plain).items() if code != original}
                listed = {student for pair in ours(exercise, rest | ring) for student in pair}
                count(f"members of rings of {size}", size, len(listed & ring.keys()))

        answers = ordinary(exercise, ".txt")
        pairs = len(answers) * (len(answers) - 1) // 2
        count("independent written answers", pairs, len(ours(exercise, answers, is_prose=True)))
        for path in ALIKE.glob(f"copied_answers/{exercise}/*.txt"):
            listed = ours(exercise, answers | {"copy": path.read_text("utf-8")}, is_prose=True)
            count("copied written answers", 1, frozenset([path.stem, "copy"]) in listed)
    for what, total in sorted(tried.items()):
        print(f"{what:42} of {total:4}: ours {found[what, 0]}, theirs {found.get((what, 1))}")


def speed(exercise="supernova_mcmc"):
    """Each notebook has its figures, and a disguised mixture of the corpus's functions."""
    chance = random.Random(0)
    trees = [ast.parse(copy) for _, _, copy in copies(exercise, unusual(exercise))]
    pool = [ast.unparse(n) for tree in trees for n in tree.body if isinstance(n, ast.FunctionDef)]
    for count in (150, 1500):
        notebooks, scripts = {}, {}
        for n in range(count):
            notebook = json.loads(student_notebook(exercise, n, "right"))
            own = [c for c in notebook["cells"] if "Synthetic student" in "".join(c["source"])]
            for cell in own:
                cell["source"] = disguised(chance.choice(pool), NAMES, chance)
            notebooks[str(n)] = json.dumps(notebook)
            scripts[str(n)] = "\n".join(cell["source"] for cell in own)
        for tool, work in [(ours, notebooks), (theirs, scripts)][: 2 if count == 150 else 1]:
            started = time.perf_counter()
            tool(exercise, work)
            print(f"{count} students, {tool.__name__}: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    accuracy()
    speed()

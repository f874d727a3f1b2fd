"""A synthetic class: the starter notebook as different students might hand it in.

About 60% are right, 35% have a mistake and 5% are messy. Every notebook has its own names,
comments, scratch cells and written answer, and carries its figures as outputs.
"""

import ast
import base64
import copy
import json
import random
import re
from functools import cache
from pathlib import Path

from traitlets.config import Config

from bayesgrade.classroom.nbgrader.assignment import source_files
from bayesgrade.course import default_course

COURSE = default_course()

ANSWERS = Path(__file__).parents[1] / "reference/right_answers"
# How often each style is used. Few students write their own adaptive sampler.
STYLES = {"beginner": 5, "library": 3, "vectorised": 2}
MISTAKES = {
    "bayes": [
        ("beginner", "product / sum(products)", "product"),
        ("beginner", "fpr * (1 - prev)", "fpr"),
    ],
    "intervals": [
        ("beginner", "(chi2 - chi2.min())", "chi2"),
        ("beginner", "-0.5 * (chi2", "-(chi2"),
        ("beginner", "weight = prior * ", "weight = "),
        ("beginner", "(weight.sum() * (grid[1] - grid[0]))", "weight.sum()"),
        ("beginner", "np.sum(grid * density) * (grid[1] - grid[0])", "np.sum(grid * density)"),
        ("beginner", "np.sum(grid * density) * (grid[1] - grid[0])", "grid[np.argmax(density)]"),
        ("beginner", "return np.sqrt(np.sum((grid - mean)", "return (np.sum((grid - mean)"),
        ("beginner", "(1 - level) / 2", "1 - level"),
        ("beginner", "(1 - level) / 2", "0.16"),
        ("beginner", "return grid[np.searchsorted(cdf, tail)], ", "return tail, "),
        ("library", "offsets = grid - posterior_mean(grid, density)", "offsets = grid"),
        ("library", "-chi2 / 2", "-(chi2**2) / 2"),
        ("vectorised", "np.trapezoid(density, grid)", "np.trapezoid(density)"),
        ("vectorised", "np.average(grid, weights=density)", "np.mean(grid)"),
        ("vectorised", "    return np.sqrt(np.cov", "    print(np.sqrt(1))\n    np.sqrt(np.cov"),
    ],
    "supernova_grid": [
        ("beginner", "abs(r) * (1 + z) * c", "abs(r) * c"),
        ("beginner", "((mu - model) / sigma) ** 2", "(mu - model) ** 2 / sigma"),
        ("beginner", "np.exp(-0.5 * (chi2", "np.exp(-(chi2"),
        ("beginner", "p.sum(axis=1)), (ol", "p.max(axis=1) / p.max(axis=1).sum()), (ol"),
        ("library", "np.sinh(angle)", "angle"),
        ("library", "check_finite=False) ** 2", "check_finite=False)"),
        ("library", ".interval(0.68)", ".interval(0.95)"),
        ("vectorised", "25 + 5 * np.log10", "25 + 5 * np.log"),
    ],
    "supernova_mcmc": [
        ("beginner", "return -0.5 * np.sum", "return -np.sum"),
        ("beginner", "chain[3000:]", "chain"),
        ("beginner", "        chain.append(here)", "            chain.append(here)"),
        ("beginner", "(1 - level) / 2", "(1 - level)"),
        ("library", "(1 + z) * r)", "r)"),
        ("library", "0 <= omega_l <= 1.5", "0 <= omega_l <= 1"),
        ("library", "(1 + level) / 2", "level"),
        ("vectorised", "return -0.5 * (pulls @ pulls)", "return -(pulls @ pulls)"),
    ],
}
LOCALS = ("weight", "cdf", "tail", "offsets", "pulls", "root", "stretch", "ordered", "half")
SCRATCH = {
    "bayes": "print(prob_disease(0.9, 0.01, 0.0{b}), {a})",
    "intervals": (
        "x = np.linspace({a}, {b}, 401)\n"
        "p = posterior_from_chi2(x, (x - {b} / 2) ** 2, np.ones_like(x))\n"
        "print(posterior_mean(x, p), posterior_std(x, p), confidence_interval(x, p))"
    ),
    "supernova_grid": "print(supernova_chi2(sn_z, sn_mu, sn_sigma, 0.3, 0.{b}), {a})",
    "supernova_mcmc": (
        "few = np.random.default_rng({b}).choice(len(sn_z), 40, replace=False)\n"
        "mine = np.reshape(sample_supernovae(sn_z[few], sn_mu[few], sn_sigma[few], {b}), (-1, 2))\n"
        "print(sample_interval(mine[:, 0]), sample_interval(mine[:, 1]))"
    ),
}
PADDING = """%matplotlib inline
def model_{n}(x, a, b):
    return a * x + b * {n}

grid_{n} = np.linspace(0, 1, 100)
for i in range(100):
    grid_{n}[i] = model_{n}(grid_{n}[i], 1, prob_disease(0.9, 0.01, 0.05))
plt.plot(grid_{n}, label="model {n}")
"""
MESS = (
    "%matplotlib inline\n%time total = sum(range(1000))",
    "for i in range(3)\n    print(i)",
    "table = np.loadtxt('C:/Users/student/Desktop/results.txt')",
    "print(undefined_name)",
    "def old_attempt(grid, density):\n    return grid[density.argmax(]",
)


@cache
def source_notebook(exercise):
    """The starter, with nbgrader's metadata on its cells."""
    return json.loads(
        source_files(COURSE, COURSE.exercises[exercise], Config())[f"{exercise}.ipynb"]
    )


def kind_of(number):
    """Spread evenly, so that a class of any size has the same mix."""
    place = number * 7 % 20
    return "right" if place < 12 else "wrong" if place < 19 else "messy"


def student_notebook(exercise, number, kind, *, figures=True):
    chance = random.Random(f"{exercise} {number}")
    answers = by_function(exercise, _answer(exercise, kind, chance), number)
    notebook = copy.deepcopy(source_notebook(exercise))
    cells = []
    for cell in notebook["cells"]:
        source = "".join(cell["source"]).partition("\n### BEGIN HIDDEN")[0]
        if (defined := re.match(r"def (\w+)\(", source)) and defined[1] in answers:
            source = answers[defined[1]]
        elif "answer" in cell["metadata"].get("tags", []):
            source = f"I am synthetic student {number}. " + "The prior matters here. " * 12
        elif "question" in cell["metadata"].get("tags", []):
            extras = [SCRATCH[exercise].format(a=-chance.randint(4, 9), b=number % 7 + 5)]
            extras += chance.sample(MESS, 3) if kind == "messy" else []
            cells += [_code_cell(text, f"extra-{n}") for n, text in enumerate(extras)]
        if "@figure" in source:
            if not figures:
                continue
            image = {"image/png": base64.b64encode(chance.randbytes(30_000)).decode()}
            cell["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": image}]
        cells.append(cell | {"source": source.splitlines(keepends=True)})
    return json.dumps(notebook | {"cells": cells}, indent=1)


def write_class(folder, exercise, count, *, plain=False, figures=True):
    """As `nbgrader collect` leaves it. In a `plain` class, all are right and use NumPy alone."""
    for number in range(count):
        path = folder / f"student_{number:04}" / exercise / f"{exercise}.ipynb"
        path.parent.mkdir(parents=True)
        kind = "plain" if plain else kind_of(number)
        notebook = student_notebook(exercise, number, kind, figures=figures)
        path.write_text(notebook, encoding="utf-8")
    return folder


def padded_notebook(count):
    """A right `bayes`, among cells and images that have nothing to do with it."""
    notebook = json.loads(student_notebook("bayes", 0, "right"))
    image = {"output_type": "display_data", "data": {"image/png": "A" * 30_000}}
    cells = [_code_cell(PADDING.format(n=n), f"pad-{n}") for n in range(count)]
    notebook["cells"] += [cell | {"outputs": [image]} for cell in cells]
    return json.dumps(notebook)


def _answer(exercise, kind, chance):
    style, old, new = chance.choices([*STYLES], [*STYLES.values()])[0], "", ""
    if kind == "plain":
        style = chance.choice(["beginner", "vectorised"])
    if kind == "wrong":
        style, old, new = chance.choice(MISTAKES[exercise])
    text = (ANSWERS / style / f"{exercise}.py").read_text(encoding="utf-8")
    assert old in text
    text = text.replace(old, new)
    for name in LOCALS:
        suffix = chance.choice(["", "_1", "_2", "_value", "_here", "s"])
        text = re.sub(rf"(?<![.\w]){name}\b", name + suffix, text)
    return text


def by_function(exercise, text, number):
    """Each function's cell, which also gets whatever comes before it in the file."""
    wanted = {task.name for task in COURSE.exercises[exercise].functions()}
    lines, start, cells = text.split("\n"), 0, {}
    for node in ast.parse(text).body:
        if getattr(node, "name", None) in wanted:
            cell = "\n".join(lines[start : node.end_lineno]).strip()
            cells[node.name], start = f"# Synthetic student {number}\n{cell}", node.end_lineno
    return cells


def _code_cell(source, name):
    fields = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "id": name, "source": source, **fields}

"""Repairs real students' wrong programs, and checks each repair independently.

    python benchmarks/refactory.py FOLDER [--questions 1 2 3] [--every N] [--alone] [--nbgrader]

FOLDER is `data` from `data.zip` in the repository githubhuyang/refactory (Hu et al., ASE 2019).
Each of its assignments is graded as one class. `--alone` leaves out the right programs, so that
there are no classmates to borrow from. `--nbgrader` grades by the assignment's own few tests.
"""

import argparse
import ast
import copy
import io
import json
import random
import resource
import signal
import statistics
import sys
import tokenize
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout, suppress
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import measure

DAYS, MONTHS = ["1", "2", "14", "15"], ["May", "June", "July"]
DATES = (
    "st.lists(st.tuples(st.sampled_from(MONTHS), st.sampled_from(DAYS)), unique=True).map(tuple)"
)
SORTED = "st.lists(st.integers(-9, 9), max_size=8).map(sorted)"
STRATEGIES = {
    "search": {"x": "st.integers(-10, 10)", "seq": f"{SORTED} | {SORTED}.map(tuple)"},
    "unique_day": {"day": "st.sampled_from(DAYS)", "dates": DATES},
    "unique_month": {"month": "st.sampled_from(MONTHS)", "dates": DATES},
    "contains_unique_day": {"month": "st.sampled_from(MONTHS)", "dates": DATES},
    "remove_extras": {"items": "st.lists(st.integers(0, 6), max_size=9)"},
}
TEST = """
{name} = Task(points=1, seconds=0.5)

@given({strategies})
def test_{name}({name}, reference, {names}):
    "It is right for any input."
    assert {name}({names}) == reference.{name}({names})
"""


def fresh_input(name, chance):
    """For the independent check. These share no code, and few values, with the course's inputs."""
    numbers = [chance.randint(-40, 40) // 3 for _ in range(chance.choice([0, 1, 2, 3, 5, 8, 13]))]
    if name == "search":
        return chance.randint(-15, 15), chance.choice([list, tuple])(sorted(numbers))
    if name == "remove_extras":
        return ([number % 9 for number in numbers],)
    months = ["January", "February", "August", "October"]
    dates = tuple(dict.fromkeys((months[n % 4], str(n // 4 % 6 + 3)) for n in numbers))
    return str(chance.randint(3, 9)) if name == "unique_day" else chance.choice(months), dates


def is_right(source, reference, name):
    """For a process of its own, since a wrong program may ask for any amount of memory."""

    def give_up(*_):
        raise TimeoutError

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, 2, 0.1)
    try:
        with suppress(Exception), redirect_stdout(io.StringIO()):
            exec(source, theirs := {})
            exec(reference, model := {})
            calls = [fresh_input(name, random.Random(number)) for number in range(500)]
            return all(theirs[name](*copy.deepcopy(c)) == model[name](*c) for c in calls)
        return False
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def share_kept(before, after):
    """Of the tokens in the program's functions, the share that the repair keeps in their order."""

    def words(source):
        functions = [n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef)]
        code = io.StringIO("\n".join(map(ast.unparse, functions))).readline
        found = (token.string for token in tokenize.generate_tokens(code))
        return [word for word in found if word.strip() and word[:3] != '"""']

    old, new = words(before), words(after)
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) / len(old)


def own_course(question, reference, names):
    checks = (
        "from bayesgrade.authoring import Task\nfrom hypothesis import given, strategies as st\n"
    )
    checks += f"DAYS, MONTHS = {DAYS}, {MONTHS}\n"
    starter = "# %% [markdown]\n# # Programs\n"
    for name in names:
        strategies = ", ".join(f"{key}={own}" for key, own in STRATEGIES[name].items())
        parameters = ", ".join(STRATEGIES[name])
        checks += TEST.format(name=name, strategies=strategies, names=parameters)
        starter += f"\n# %%\ndef {name}({parameters}):\n    raise NotImplementedError\n"
    settings = 'title = "Programs"\nexercises = ["work"]'
    files = {"checks/work.py": checks, "exercises/work.py": starter, "reference/work.py": reference}
    return files | {"course.toml": settings}


def nbgrader_course(question, reference, names):
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from assignments import given, graded, notebook, solution

    cells = [given(shared_code(question))]
    for name, function in zip(names, ast.parse(reference).body, strict=True):
        asserts = [
            f"assert {call} == {Path(str(path).replace('input_', 'output_')).read_text().strip()}"
            for path in sorted(question.glob("ans/input_*"))
            if (call := path.read_text().strip()).startswith(f"{name}(")
        ]
        cells += [solution(f"a_{name}", ast.unparse(function)), graded(name, "\n".join(asserts))]
    return {"source/work/work.ipynb": notebook(cells), "course.toml": "cell_seconds = 0.5"}


def shared_code(question):
    return "".join(path.read_text() for path in question.glob("code/global.py"))


def run(question, options, scratch, checker):
    reference = (question / "code/reference/reference.py").read_text()
    names = [node.name for node in ast.parse(reference).body]
    paths = sorted(question.glob("code/wrong/*.py"))[:: options.every]
    paths += [] if options.alone else sorted(question.glob("code/correct/*.py"))[:: options.every]
    programs = {path.stem: f"{shared_code(question)}\n{path.read_text()}" for path in paths}
    files = (nbgrader_course if options.nbgrader else own_course)(question, reference, names)
    files = {f"course/{name}": text for name, text in files.items()}
    for name, text in (files | {f"class/{s}/work.py": t for s, t in programs.items()}).items():
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).write_text(text, encoding="utf-8")
    out, command = scratch / "out", ["bayesgrade", "grade", scratch / "class", "--seed", 1]
    command += ["--course", scratch / "course", "--out", out]
    without = measure(*command, "--no-lines", statuses=(0, 1))
    searching = measure(*command, statuses=(0, 1))

    repairs = json.loads((out / "repairs.json").read_text(encoding="utf-8"))
    counts, edits, kept, failing = Counter(), [], [], 0
    for student, program in programs.items():
        tasks = [
            t
            for path in out.glob(f"{student}/work.json")
            for t in json.loads(path.read_bytes())["tasks"]
        ]
        wrong = {task["name"] for task in tasks if task["status"] in ("failed", "too_slow")}
        own = [repair for repair in repairs if repair["student"] == student]
        sound = [
            r for r in own if checker.submit(is_right, r["source"], reference, r["task"]).result()
        ]
        counts.update(repairs=len(own), unsound=len(own) - len(sound))
        for repair in (r for r in own if options.verbose and r not in sound):
            print(f"# {student}, wrongly repaired\n{repair['source']}")
        failing += len(wrong)
        if not student.startswith("wrong"):
            continue
        if any(task["status"] == "not_attempted" for task in tasks) or not tasks:
            counts["have an unwritten function"] += 1
        elif not wrong:
            counts["pass the checks"] += 1
        elif (
            wrong > {r["task"] for r in sound}
            or (share := share_kept(program, own[-1]["source"])) < 0.5
        ):
            counts["not repaired"] += 1
            print(
                f"# {student}\n{program[len(shared_code(question)) :]}"
            ) if options.verbose else None
        else:
            counts["repaired"] += 1
            counts["with a line"] += all(t["where"] for t in tasks if t["name"] in wrong)
            edits.append(sum(repair["edits"] for repair in own))
            kept.append(share)
    print(f"{question.name}: {dict(counts)}")
    print(
        f"  median {statistics.median(edits)} edit(s), {edits.count(1)} with one; "
        f"mean {statistics.mean(kept):.0%} kept; "
        f"{searching.cpu / failing:.2f} s of CPU for each of {failing} failing tasks; "
        f"{without.wall:.0f} s to mark and {searching.wall:.0f} s to search",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--questions", nargs="+", choices="123", default="123")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth program")
    for flag in ("--alone", "--nbgrader", "--verbose"):
        parser.add_argument(flag, action="store_true")
    given = parser.parse_args()
    for number in given.questions:
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1) as pool:
            run(given.folder / f"question_{number}", given, Path(folder), pool)

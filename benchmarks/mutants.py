"""How many of mutmut's mutants of the model answers lose points: `mutants.py [EXERCISE ...]`.

Only mutants that change a result beyond its tolerance count, as `mutant_oracle` decides.
"""

import argparse
import ast
import importlib
import inspect
import resource
import signal
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mutmut.mutation.file_mutation import create_mutations

from bayesgrade.core import limits
from bayesgrade.core.errors import TooSlow
from bayesgrade.course import default_course
from bayesgrade.engine import marking
from bayesgrade.publish.audit import silenced
from bayesgrade.submission.work import Work
from mutant_oracle import changes_results

COURSE = default_course()

PACKAGE = "bayesgrade_reference"
REQUIRED = 0.99


@dataclass(frozen=True)
class Mutant:
    exercise: str
    source: str
    diff: str
    tasks: list[str]
    """The tasks whose answers it could change."""


def mutants(exercise):
    source = model_source(exercise)
    # mutmut will not start until it can guess where a project's code is.
    with TemporaryDirectory() as folder, chdir(folder):
        Path("src").mkdir()
        tree, mutations, *_ = create_mutations(exercise, source)
    for mutation in mutations:
        mutated = tree.deep_replace(mutation.original_node, mutation.mutated_node).code
        lines = enumerate(zip(source.splitlines(), mutated.splitlines(), strict=False), 1)
        line, (old, new) = next((i, pair) for i, pair in lines if pair[0] != pair[1])
        diff = f"{exercise}.py:{line}: {old.strip()}  →  {new.strip()}"
        yield Mutant(exercise, mutated, diff, sorted(affected(source, line)))


def model_source(exercise):
    return inspect.getsource(importlib.import_module(f"{PACKAGE}.{exercise}"))


def affected(source, line):
    """The names that are defined at `line`, and the functions that use them, however indirectly."""

    def names(statement):
        return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}

    body = ast.parse(source).body
    mutated = next(statement for statement in body if line <= statement.end_lineno)
    found = {mutated.name} if isinstance(mutated, ast.FunctionDef) else names(mutated.targets[0])
    # A type alias is used only in signatures, so only the bodies are searched.
    uses = {
        f.name: set().union(*map(names, f.body)) for f in body if isinstance(f, ast.FunctionDef)
    }
    while more := {name for name, used in uses.items() if used & found} - found:
        found |= more
    return found


def load(exercise, source):
    """The functions of a fresh module, whose imports find the unmutated package."""
    module = {"__name__": f"{PACKAGE}.mutant", "__package__": PACKAGE}
    try:
        exec(source, module)
    except Exception:
        module = {}  # Every call then raises, for want of the function.
    functions = {task.name: guarded(module, task) for task in exercise.tasks}
    return functions | {task.name: task.reference() for task in exercise.pasted}


def guarded(module, task):
    def call(*arguments):
        # Processor time, so that a busy machine catches no extra mutants.
        signal.setitimer(signal.ITIMER_PROF, task.seconds)
        try:
            return module[task.name](*arguments)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    return call


def start_worker():
    def time_is_up(*_):
        raise TooSlow("The mutant ran out of time.")

    signal.signal(signal.SIGPROF, time_is_up)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (limits.MEMORY, limits.MEMORY))
    warnings.simplefilter("ignore")


def judge(mutant):
    """Whether it changes a result beyond tolerance, and whether it loses points."""
    exercise = COURSE.exercises[mutant.exercise]
    functions = load(exercise, mutant.source)
    tasks = [task for task in exercise.tasks if task.name in mutant.tasks]

    def loses_points(task):
        alone = replace(exercise, pasted=(), tasks=[task])
        report = marking.grade(alone, Work(functions), seed=0, explain=False)
        return report.score < task.points

    with silenced():
        changed = any(changes_results(task, functions) for task in tasks)
        return changed, any(map(loses_points, tasks))


def measure(exercise, pool):
    """Each mutant's diff, whether it changed a result, and whether it lost points."""
    # An oracle or a check that rejected everything would make any score meaningless.
    tasks = [task.name for task in COURSE.exercises[exercise].tasks]
    if any(pool.submit(judge, Mutant(exercise, model_source(exercise), "", tasks)).result()):
        raise RuntimeError(f"the unmutated {exercise} is not accepted")
    made = list(mutants(exercise))
    return [(m.diff, *verdict) for m, verdict in zip(made, pool.map(judge, made), strict=True)]


def counts(results):
    changed = [failed for _, changed, failed in results if changed]
    return len(results), len(changed), sum(changed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exercises", nargs="*", metavar="EXERCISE", help="default: all of them")
    parser.add_argument("--jobs", type=int, help="worker processes (default: one for each core)")
    options = parser.parse_args()
    if unknown := set(options.exercises) - set(COURSE.exercises):
        parser.error(f"no such exercise: {', '.join(sorted(unknown))}")

    row = "{:16} {:>8} {:>8} {:>8}".format
    print(row("exercise", "mutants", "changed", "caught"))
    results = []
    with ProcessPoolExecutor(options.jobs, initializer=start_worker) as pool:
        for exercise in options.exercises or [
            n for n, e in COURSE.exercises.items() if e.functions()
        ]:
            measured = measure(exercise, pool)
            print(row(exercise, *counts(measured)), flush=True)
            results += measured
    total, changed, caught = counts(results)
    print(row("total", total, changed, caught))
    print(f"\nCaught {caught / changed:.1%} of those changed; {REQUIRED:.0%} is required.")

    for heading, verdict in [
        ("Changed, but not caught", [True, False]),
        ("Failed, though the oracle saw no change", [False, True]),
    ]:
        diffs = [diff for diff, *found in results if found == verdict]
        print(f"\n{heading}: {len(diffs)}", *diffs, sep="\n  ")
    return int(caught < REQUIRED * changed)


if __name__ == "__main__":
    sys.exit(main())

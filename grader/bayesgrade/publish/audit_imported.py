"""Testing an imported assignment's own tests: on the model answers, the starter and wrong edits."""

import multiprocessing
import re
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.util import find_spec
from multiprocessing.util import Finalize

from tqdm import tqdm

from bayesgrade.core.report import printable
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course
from bayesgrade.course.imported.exercise import CellTask, ImportedExercise
from bayesgrade.formats.assignment import SourceCell
from bayesgrade.jobs.imported.notebook import Grader
from bayesgrade.kernel.work import Step
from bayesgrade.publish import audit
from bayesgrade.publish.mutants import mutants
from bayesgrade.sandbox.launcher import Launcher, Sandbox, Unconfined
from bayesgrade.sandbox.notebook_run import Run

MOST_EDITS, SECONDS_FOR_EDITS = 6, 20
"""For each answer cell. A slow notebook gets fewer edits, but at least one."""
HEADER = ("Test", "Points", "Model", "Starter", "Wrong edits caught")


@dataclass
class Finding:
    """About one test."""

    name: str
    points: float
    why_not_runnable: str
    starter_share: float
    trusts: list[str]
    caught: int = 0
    missed: list[str] = field(default_factory=list)


def audit_imported(
    course: Course, names: Sequence[str], seeds: int, workers: int
) -> tuple[bool, str]:
    """Whether the course is sound, and the findings."""
    exercises = [e for name in names if isinstance(e := course.exercises[name], ImportedExercise)]
    jobs = [
        (e.name, n)
        for e in exercises
        for n, own in enumerate(e.assignment.notebooks)
        if own.tests()
    ]
    found: dict[str, list[Finding]] = {exercise.name: [] for exercise in exercises}
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        done = zip(jobs, pool.map(partial(findings_on, course), jobs), strict=True)
        for (name, _), own in tqdm(
            done, total=len(jobs), mininterval=0.1 if sys.stderr.isatty() else 10
        ):
            found[name] += own
    lines, problems = (
        [],
        [f"{n} cannot be graded: {why}." for n, why in course.config.refused.items()],
    )
    for exercise in exercises:
        lines += [
            exercise.name,
            *_table(found[exercise.name]),
            *_notes(exercise, found[exercise.name]),
            "",
        ]
        problems += (
            f"{exercise.name}: {p}"
            for p in _problems(course, exercise, found[exercise.name], seeds)
        )
    lines += [f"NO   {problem}" for problem in problems] or [
        "yes  Every test can be run, passes the model answer, and fails the starter."
    ]
    return not problems, "\n".join(printable(line, 1000) for line in lines)


def findings_on(course: Course, job: tuple[str, int]) -> list[Finding]:
    exercise = course.exercises[job[0]]
    assert isinstance(exercise, ImportedExercise)
    notebook = exercise.assignment.notebooks[job[1]]
    grader, tests = (
        Grader(course, exercise, notebook, _launcher(course), Settings()),
        notebook.tests(),
    )
    model, steps = grader.model_run(), grader.model_steps()
    blank = [
        step._replace(source=notebook.cells[step.slot or 0].released or "") if step.source else step
        for step in steps
    ]
    on_the_starter = grader.runner({}, model).run(blank, tests)
    found = {
        place: Finding(
            test.name,
            test.points,
            grader.why_not_runnable(place),
            grader.share(place, on_the_starter),
            [*_trusts(place, test, model)],
        )
        for place, test in tests.items()
    }
    started = time.monotonic()
    grader.runner({}, model).run(steps, tests)
    seconds = time.monotonic() - started
    for slot, cell in enumerate(notebook.cells):
        own = [
            p for p, test in tests.items() if slot in test.tests and not found[p].why_not_runnable
        ]
        most = max(1, min(MOST_EDITS, int(SECONDS_FOR_EDITS / seconds)))
        for source, words in mutants(cell, most) if own else ():
            runner = replace(grader.runner({}, model), seconds=1 + 3 * seconds)
            run = runner.run(
                [Step(slot, source, s.place) if s.slot == slot else s for s in steps], own
            )
            is_caught = any(grader.share(place, run) < 1 for place in own)
            for place in own:  # an answer's tests share the work of catching its faults
                found[place].caught += is_caught
                found[place].missed += [] if is_caught else [words]
    return [*found.values()]


@cache
def _launcher(course: Course) -> Launcher:
    launcher = Sandbox(course.private()) if sys.platform == "linux" else Unconfined()
    Finalize(None, launcher.close, exitpriority=0)
    return launcher


def _trusts(place: int, test: SourceCell, model: Run) -> Iterator[str]:
    """The ways in which the test's verdict depends on the student's own process."""
    needs = {need for n in range(len(test.cases)) for need in model.cases[place, n].needs}
    if operators := sorted({need.split()[1] for need in needs if need.startswith("operator ")}):
        yield f"uses the student's own operators ({', '.join(operators)})"
    if any(re.search(r"(?<![\w.])(eval|exec)\(", case.source) for case in test.cases):
        yield "uses eval or exec, which is unsafe on a student's text"


def _table(found: Sequence[Finding]) -> Iterator[str]:
    rows: list[Sequence[str]] = [HEADER] if found else []
    for own in found:
        tried = own.caught + len(own.missed)
        starter = (
            "PASSES" if own.starter_share == 1 else "earns some" if own.starter_share else "fails"
        )
        model = "FAILS" if own.why_not_runnable else "passes"
        rows.append(
            [
                own.name,
                f"{own.points:g}",
                model,
                starter,
                f"{own.caught} of {tried}" if tried else "-",
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _notes(exercise: ImportedExercise, found: Sequence[Finding]) -> Iterator[str]:
    if questions := exercise.starter.questions:
        points = exercise.written_points
        yield f"  A person marks {len(questions)} question(s), worth {points:g} point(s)."
    if added := [f"{task.name} ({task.points:g} point(s))" for task in exercise.added().tasks]:
        yield f"  Your added tasks were tried too: {', '.join(added)}."
    cells = (task for task in exercise.tasks if isinstance(task, CellTask))
    if known := {m.name: None for t in cells for _, own in t.mistakes_by_function() for m in own}:
        yield f"  It has these named mistakes: {', '.join(known)}."
    said: set[str] = set()
    for own in found:
        if missed := [words for words in own.missed if words not in said][:2]:
            said.update(own.missed)
            yield f"  {own.name} lets these edits pass: {'; '.join(missed)}."
        yield from (
            f"  {own.name} has to trust the student's process: it {how}." for how in own.trusts
        )


def _problems(
    course: Course, exercise: ImportedExercise, found: Sequence[Finding], seeds: int
) -> Iterator[str]:
    if missing := [name for name in exercise.packages() if not find_spec(name)]:
        yield f"it imports packages that are not installed: {', '.join(missing)}."
    for own in found:
        if own.why_not_runnable:
            yield f"{own.name} goes to a person, since {' '.join(own.why_not_runnable.split())}"
        elif own.starter_share == 1:
            yield f"{own.name} passes on the blank starter."
    steps = audit.model_answers_pass, audit.mistakes_are_named
    runs = (
        partial(step, course, exercise.added(), seed) for step in steps for seed in range(seeds)
    )
    yield from {p: None for run in runs for p in audit.problems_in(course, exercise.name, run)}

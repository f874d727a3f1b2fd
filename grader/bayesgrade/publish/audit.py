"""Testing a course's checks. Each step gives the problems that it finds, in words for an author."""

import ast
import io
import itertools
import multiprocessing
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from bayesgrade.authoring.result_task import needs
from bayesgrade.authoring.task import Task, key_of
from bayesgrade.authoring.trial import Model
from bayesgrade.core.errors import CourseError
from bayesgrade.core.report import Report, TaskResult
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course, Exercise, read_course
from bayesgrade.course.modules import course_error_line
from bayesgrade.engine import marking
from bayesgrade.formats import ids
from bayesgrade.jobs import runner
from bayesgrade.publish import notebooks, packaging
from bayesgrade.publish.filling import filled
from bayesgrade.publish.handout import OWN_COURSE, handout_files
from bayesgrade.submission.folder import Folder
from bayesgrade.submission.work import ModelWork, Work

MOST_FORMS = 3
MOST_IDS = 10
Step = Callable[[Course, Exercise, int], Iterator[str]]


def model_answers_pass(course: Course, exercise: Exercise, seed: int) -> Iterator[str]:
    for task in exercise.tasks:
        if (result := grade_alone(exercise, task, task.reference(), seed)).needs_work:
            yield f"{task.name}: the model answer fails.\n{result.feedback}"
        checks = task.checks()
        if not task.is_result and all(c.is_declared and not c.is_comparison for c in checks):
            yield f"{task.name}: students can see all that it is tried on. Give it `inputs`."


def right_answers_pass(course: Course, exercise: Exercise, seed: int) -> Iterator[str]:
    """To pass, a task must meet every extreme of every check, including those for self-checks."""
    files = right_answers(course, exercise)
    runs = [Settings(seed)]
    if seed == Settings.seed:
        files["the worked notebook"] = notebooks.as_notebook(filled(course, exercise)).encode()
        if any(check.is_self_check_only for task in exercise.tasks for check in task.checks()):
            runs.append(Settings(seed, self_check=True))
    for (name, content), settings in itertools.product(files.items(), runs):
        yield from faults_found(course, exercise, name, content, settings)


def right_answers(course: Course, exercise: Exercise) -> dict[str, bytes]:
    """The exercise's other right answers, by their paths. Each may answer only some tasks."""
    pattern = rf"{exercise.origin}reference/right_answers/(.*/)?{exercise.name}\.py"
    return {str(course.path(n)): c for n, c in course.files.items() if re.fullmatch(pattern, n)}


def faults_found(
    course: Course, exercise: Exercise, name: str, content: bytes, settings: Settings
) -> Iterator[str]:
    """Whatever the grader holds against a file that is right."""
    report = _graded(course, exercise, content, settings)
    yield from (f"{name}: {reason}" for reason in report.review)
    if not (answered := [task for task in report.tasks if _is_named_in(content, task.name)]):
        yield f"{name}: it answers no task. {' '.join(report.notes)}".strip()
    where = f"a self-check of {name}" if settings.self_check else name
    for task in answered:
        if task.status != "passed":
            yield f"{task.name}: it does not pass in {where}.\n{task.feedback}"


def _is_named_in(content: bytes, name: str) -> bool:
    return name in re.findall(r"\w+", content.decode(errors="replace"))


def starter_earns_nothing(course: Course, exercise: Exercise, seed: int) -> Iterator[str]:
    if seed == Settings.seed:
        content = notebooks.as_notebook(notebooks.starter(course, exercise)).encode()
        report = _graded(course, exercise, content, Settings(seed))
        yield from report.review
        yield from (f"{t.name}: the starter passes." for t in report.tasks if not t.needs_work)
        for task in (task for task in exercise.tasks if not task.is_result):
            if not grade_alone(
                exercise, task, lambda *_, **__: None, seed, explain=False
            ).needs_work:
                yield f"{task.name}: a function that does nothing passes. Do its tests assert?"


def mistakes_are_named(course: Course, exercise: Exercise, seed: int) -> Iterator[str]:
    yield from _misnamed_in_results(exercise, seed)
    for task in (task for task in exercise.tasks if not task.is_result):
        for mistake in task.mistakes():
            # Each seed takes its own share of a mistake's forms.
            stride = max(len(mistake.forms) // MOST_FORMS, MOST_FORMS)
            for form in mistake.forms[seed % min(stride, len(mistake.forms)) :: stride]:
                result = grade_alone(exercise, task, form, seed)
                start = f"{task.name}: the mistake {mistake.name}"
                if not result.needs_work:
                    yield f"{start} passes. Add inputs that show it, or tighten the tolerance."
                elif result.mistake != mistake.name:
                    yield (
                        f"{start} fails, but is given {result.mistake or 'no name'}. On ordinary "
                        "inputs it must not raise, and must differ from the model answer and from "
                        f"each other mistake.\n{result.feedback}"
                    )


def _misnamed_in_results(exercise: Exercise, seed: int) -> Iterator[str]:
    """A mistake may be harmless for some data, or unless the student's choices are bad too."""
    choices = {task.name for task in exercise.results if task.is_choice}
    for task in exercise.results:
        for mistake in task.mistakes():
            form = mistake.forms[seed % len(mistake.forms)]
            found = (grade_alone(exercise, task, form, seed, f"-{n}") for n in range(MOST_IDS))
            if not choices & {*needs(form)} - {*needs(task.reference())} and not any(
                result.mistake == mistake.name for result in found
            ):
                yield f"{task.name}: the mistake {mistake.name} passes, or is like another."


def handout_is_clean(course: Course, exercise: Exercise, seed: int) -> Iterator[str]:
    if seed != Settings.seed:
        return
    files = handout_files(course, [exercise])
    texts = {name: _squeezed(content.decode(errors="replace")) for name, content in files.items()}
    for what, secret in secrets_of(course):
        if found := [name for name, text in texts.items() if secret in text]:
            yield f"{found[0].removeprefix(f'{OWN_COURSE}/')} gives away {what}."
    with TemporaryDirectory() as scratch:
        packaging.write(Path(scratch), files)
        model = ModelWork(exercise, ids.EXAMPLE_ID, {})
        answers = {task.name: model.answer(task) for task in [*exercise.pasted, *exercise.tasks]}
        try:
            theirs = read_course(Path(scratch, OWN_COURSE)).exercises[exercise.name]
            marking.grade(theirs, Work(answers, ids.EXAMPLE_ID), seed, self_check=True)
            if theirs.own_data and key_of(theirs.data_for("a")) != key_of(exercise.data_for("a")):
                yield "own_data gives different data for one id. Take all chance from its argument."
        except Exception as error:
            cause = (course_error_line(error) or str(error)).replace(f"{scratch}/{OWN_COURSE}/", "")
            yield f"a self-check needs something that students lack: {cause}"


STEPS: dict[str, Step] = {
    "The model answers pass": model_answers_pass,
    "They pass in the sandbox too, and so do any other right answers": right_answers_pass,
    "The starters earn nothing": starter_earns_nothing,
    "Each mistake is caught and named": mistakes_are_named,
    "The handout is clean, and its self-checks run": handout_is_clean,
}


def audit(course: Course, names: Sequence[str], seeds: int, workers: int) -> tuple[bool, str]:
    """Whether the course is sound, and the findings."""
    # Students who copy one example share its luck, so the default seed is always among these.
    steps = [(claim, name, seed) for name in names for seed in range(seeds) for claim in STEPS]
    # One seed's steps share their inputs and the model's answers, if they are in one process.
    together = len(STEPS) if len(names) * seeds >= workers else 1
    problems: dict[str, dict[str, str]] = {claim: {} for claim in STEPS}
    stopped = set()
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        results = pool.map(partial(run_step, course), steps, chunksize=together)
        interval = 0.1 if sys.stderr.isatty() else 10
        done = [*zip(steps, tqdm(results, total=len(steps), mininterval=interval), strict=True)]
    for (claim, name, seed), found in sorted(done, key=lambda pair: [*STEPS].index(pair[0][0])):
        for problem in found:
            # An error in a test stops every step, and is worth saying only once.
            key = f"{name} {problem.partition(chr(10))[0]}"
            if not any(key in listed for listed in problems.values()):
                problems[claim][key] = f"{name}, seed {seed}: {problem}"
            elif key not in problems[claim]:
                stopped.add(claim)

    lines = []
    for claim, listed in problems.items():
        lines.append(f"{'NO ' if listed else ' ? ' if claim in stopped else 'yes'}  {claim}.")
        lines += ["     " + problem.replace("\n", "\n       ") for problem in listed.values()]
    tasks = [task for name in names for task in course.exercises[name].tasks]
    mistakes = sum(len(task.mistakes()) for task in tasks)
    lines.append(f"Tried {len(tasks)} task(s) and {mistakes} mistake(s), on {seeds} seed(s).")
    return not any(problems.values()), "\n".join([*lines, *_remarks(course, tasks)])


def run_step(course: Course, step: tuple[str, str, int]) -> list[str]:
    claim, name, seed = step
    return problems_in(course, name, partial(STEPS[claim], course, course.exercises[name], seed))


def problems_in(course: Course, name: str, step: Callable[[], Iterable[str]]) -> list[str]:
    """An error in the exercise's own checks is one more problem, with its file and line."""
    try:
        with silenced():
            return list(step())
    except CourseError as error:
        return [str(error)]
    except Exception as error:
        checks = course.path(f"{course.exercises[name].origin}checks/{name}.py")
        line = course_error_line(error) or f"{checks}: {type(error).__name__}: {error}."
        return ["\n".join([line, *getattr(error, "details", ())])]


@contextmanager
def silenced() -> Iterator[None]:
    """emcee prints every exception that passes through it, even one that a check expects."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        yield


def grade_alone(
    exercise: Exercise,
    task: Task,
    answer: Model,
    seed: int,
    whose: str = "",
    *,
    explain: bool = True,
) -> TaskResult:
    """In this process, with the model answers for all the other tasks."""
    before = exercise.tasks[: exercise.tasks.index(task)] if task.is_result else []
    alone = replace(exercise, pasted=(), tasks=[*(t for t in before if t.is_result), task])
    work = ModelWork(exercise, f"audit-{seed}{whose}", {task: answer})
    return marking.grade(alone, work, seed, explain=explain).tasks[-1]


def secrets_of(course: Course) -> Iterator[tuple[str, str]]:
    """What must not reach students, each as `_squeezed` text."""
    for exercise in course.exercises.values():
        source = course.files[f"{exercise.origin}reference/{exercise.name}.py"].decode("utf-8-sig")
        defined = {n.name: n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef)}
        for task in exercise.tasks:
            if node := defined.get(task.name):
                body = node.body[1:] if ast.get_docstring(node) else node.body
                lines = source.splitlines()[body[0].lineno - 1 : node.end_lineno] if body else []
                if len(text := _squeezed("".join(lines)).removeprefix("return")) > 15:
                    yield f"the model answer for {task.name}", text
            yield from (
                (f"the mistake {m.name}", _squeezed(m.explanation)) for m in task.mistakes()
            )


def _squeezed(text: str) -> str:
    return re.sub(r"[\s#]", "", text)


def _graded(course: Course, exercise: Exercise, content: bytes, settings: Settings) -> Report:
    job = runner.Job(Folder(code={f"{exercise.name}.py": content}), settings, exercise.name)
    return runner.run(runner.WorkerSetup(course, sys.platform == "linux", ()), job)[0]


def _remarks(course: Course, tasks: list[Task]) -> Iterator[str]:
    functions = [task for task in tasks if not task.is_result]
    if bare := [task.name for task in functions if not task.mistakes()]:
        yield f"Note: no mistakes are known for {', '.join(bare)}."
    if bare := [t.name for t in functions if all(check.is_comparison for check in t.checks())]:
        yield f"Note: a self-check has no example for {', '.join(bare)}."
    written = [t for t in functions if not all(check.is_declared for check in t.checks())]
    if bare := [t.name for t in written if not any(check.is_comparison for check in t.checks())]:
        yield f"Note: no test of {', '.join(bare)} takes `reference`, so students see every input."
    answers = {name: right_answers(course, exercise) for name, exercise in course.exercises.items()}
    if bare := [
        task.name
        for task in tasks
        if not any(_is_named_in(content, task.name) for content in answers[task.exercise].values())
    ]:
        yield (
            f"Note: reference/right_answers has nothing for {', '.join(bare)}. Without a right "
            "answer that is written differently, a tolerance may be too tight."
        )
    for name in course.files:
        match = re.fullmatch(r"checks/([a-z]\w*)\.py", name)
        if match and match[1] not in course.exercises:
            yield f"Note: course.toml does not list {match[1]}, so it is left out."
        is_answer = name.startswith("reference/right_answers/") and name.endswith(".py")
        if is_answer and Path(name).stem not in course.exercises:
            yield f"Note: {name} is not tried, because its name is not that of an exercise."

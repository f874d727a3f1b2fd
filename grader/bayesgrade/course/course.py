"""A course's settings and files, and all that follows from them."""

import hashlib
import inspect
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

import numpy as np

from bayesgrade.authoring.result_task import DATA, ResultTask, needs
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import BrokenCheck, CourseError, Unreadable, UsageError
from bayesgrade.core.values import numbers_in
from bayesgrade.course import leaks
from bayesgrade.course.config import BUNDLED, CONFIG, IMPORTED, Config, slips_in
from bayesgrade.course.exercise import Exercise, change, tasks_in
from bayesgrade.course.imported.analysis import model_code
from bayesgrade.course.imported.exercise import ASSIGNMENT, ImportedExercise, imported_exercise
from bayesgrade.course.modules import CONFTEST, Modules, course_error_line, with_imports
from bayesgrade.course.rubric import Rubric, Rubrics
from bayesgrade.course.starter import Starter
from bayesgrade.formats import ids, toml
from bayesgrade.formats.cells import read_cells
from bayesgrade.formats.documents import PICTURES

SECRET_FOLDERS = ("", "mistakes/", "stand_ins/")


@dataclass(frozen=True, eq=False)
class Course:
    """It is plain data, so a job can carry it. Later edits to its folder do not reach it."""

    config: Config
    files: Mapping[str, bytes] = field(repr=False)
    """By their names in the usual layout, such as `checks/counts.py`."""
    places: Mapping[str, Path]
    """The folders that they came from, by how those names start."""
    own_tables: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What students get in place of some of the tables. Marks do not depend on these."""

    @cached_property
    def key(self) -> str:
        names = repr((self.config, self.places, [*self.files, *self.own_tables]))
        return digest_of([names, *self.files.values(), *self.own_tables.values()])

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Course) and other.key == self.key

    @property
    def exercises(self) -> dict[str, Exercise]:
        """By name, in the order of the course."""
        return _exercises(self)

    def chosen(self, names: Collection[str] | None) -> list[Exercise]:
        """In the order of the course. With no names, all of them."""
        known = {*self.exercises, *self.config.refused}
        names = [
            name for given in names or [] for name in ([given] if given in known else given.split())
        ]
        for name in names:
            if name in self.config.refused:
                raise UsageError(f"{name} cannot be graded: {self.config.refused[name]}.")
            if name not in self.exercises:
                place = "source has" if self.is_imported else f"{CONFIG} lists"
                listed = f"{place} {', '.join(self.exercises)}"
                raise UsageError(f"no exercise is called {name}. The course's {listed}.")
        return [e for name, e in self.exercises.items() if not names or name in names]

    @property
    def is_imported(self) -> bool:
        return self.config.exercises[0].startswith(IMPORTED)

    def module(self, file: str) -> ModuleType | None:
        return _modules(self).load(file)

    def argument_counts(self) -> dict[str, int]:
        """By task. Where exercises share a name, the least."""
        tasks = [task for e in self.exercises.values() for task in (*e.functions(), *e.results)]
        tasks.sort(key=lambda task: -len(task.parameters))
        return {task.name: task.argument_count() for task in tasks}

    def data(self, exercise: Exercise) -> dict[str, bytes]:
        if isinstance(imported := self.exercises.get(exercise.name), ImportedExercise):
            return {
                n: c for n, c in imported.support.items() if n not in imported.assignment.secret
            }
        start = f"{exercise.origin}data/"
        return {n.removeprefix(start): c for n, c in self.files.items() if n.startswith(start)}

    def outdated_tags(self) -> set[str]:
        """Of the cells that describe a table which has been replaced."""
        return {self.config.tables[name].tag for name in self.own_tables}

    def rubrics(self, exercise: Exercise) -> list[Rubric]:
        """One for each written question. Without a file of them, they are empty."""
        return (
            exercise.rubrics()
            if isinstance(exercise, ImportedExercise)
            else _rubrics(self, exercise)
        )

    def mistakes(self) -> set[str]:
        return {m.name for e in self.exercises.values() for t in e.tasks for m in t.mistakes()}

    def public_checks(self, exercise: Exercise) -> list[str]:
        """The files that a self-check needs."""
        own = [exercise.origin + file for file in (f"checks/{exercise.name}.py", CONFTEST)]
        files = with_imports(own, self.files)
        return [file for file in files if file.removeprefix(BUNDLED).startswith("checks/")]

    def secrets(self) -> list[Path]:
        """The files on disk that student code must never read."""
        names = (
            n for n in self.files if n.removeprefix(BUNDLED).startswith(("reference/", IMPORTED))
        )
        return [self.path(n) for n in names if not n.startswith(IMPORTED) or n.endswith(ASSIGNMENT)]

    def private(self) -> list[Path]:
        """All that is to be shut to student code, wherever its links lead."""
        return [*self.places.values(), *self.secrets()]

    def path(self, file: str) -> Path:
        start = max((start for start in self.places if file.startswith(start)), key=len)
        return self.places[start] / file.removeprefix(start)

    def require_packages(self) -> None:
        for name in self.config.packages:
            if not find_spec(name.partition(".")[0]):
                raise CourseError(f"{self.path(CONFIG)}: the package {name} is not installed.")

    def require_no_leak(self, exercise: Exercise) -> None:
        """Raises a CourseError if publishing this exercise would give a secret away."""
        if not self.is_imported and (leak := _first_leak(self, exercise)):
            raise CourseError(leak)

    def verify(self) -> None:
        """Find now the slips in the secrets, which are otherwise imported only when needed."""
        self.require_packages()
        for exercise in self.exercises.values():
            self.rubrics(exercise)
            if isinstance(exercise, ImportedExercise):
                self.module(f"reference/{exercise.name}.py")
            try:
                for task in exercise.tasks:
                    task.checks()
            except BrokenCheck as error:
                raise CourseError(str(error)) from None
            for task in exercise.functions():
                own = [*inspect.signature(task.reference()).parameters][: len(task.parameters)]
                if tuple(own) != task.parameters:
                    raise CourseError(
                        f"{task.secret_file}: {task.name} takes ({', '.join(own)}), and the "
                        f"starter's takes ({', '.join(task.parameters)})."
                    )
                for folder in SECRET_FOLDERS:
                    task.secrets(folder)
            known = [DATA] if exercise.own_data else []
            for task in exercise.results:
                for answer in [task.reference(), *(m.forms[0] for m in task.mistakes())]:
                    for name in sorted({*needs(answer)}.difference(known)):
                        raise CourseError(
                            f"{task.secret_file}: an answer to {task.name} takes `{name}`. It can "
                            f"take `{DATA}`, if the checks define own_data, and earlier results."
                        )
                known.append(task.name)
                _require_a_tolerance(exercise, task)
        for exercise in self.exercises.values():
            self.require_no_leak(exercise)


def _require_a_tolerance(exercise: Exercise, task: ResultTask) -> None:
    """A result that is a float cannot be judged until its author says how close is right."""
    if not task.says_how_close() and all(check.is_declared for check in task.checks()):
        value = task.worked_out(exercise.with_model_answers(task, ids.EXAMPLE_ID))
        if np.any(numbers_in(value) % 1):
            problem = f"{task.name} needs an rtol or an atol, to say how close is right."
            raise CourseError("{}, line {}: ".format(*task.place) + problem)


def digest_of(parts: Iterable[str | bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return digest.hexdigest()[:12]


@cache
def _modules(course: Course) -> Modules:
    name, is_handout = f"_course_{course.key}", course.config.is_handout
    return Modules(name, course.files, lambda file: str(course.path(file)), is_handout)


@cache
def _exercises(course: Course) -> dict[str, Exercise]:
    listed = (_exercise(course, name, n) for n, name in enumerate(course.config.exercises, 1))
    return {exercise.name: exercise for exercise in listed}


@cache
def _rubrics(course: Course, exercise: Exercise) -> list[Rubric]:
    file = f"{exercise.origin}reference/rubrics/{exercise.name}.toml"
    count = len(exercise.starter.questions)
    if file not in course.files:
        return [Rubric()] * count
    path = course.path(file)
    with slips_in(path):
        text = course.files[file].decode("utf-8-sig")
        found = toml.checked(Rubrics, toml.parsed(text, path), path).questions
    if len(found) != count:
        raise CourseError(f"{path}: it has {len(found)} question(s), and the starter has {count}.")
    return found


@cache
def _first_leak(course: Course, exercise: Exercise) -> str:
    """Every student's handout asks for this, and the search is slow."""
    found = _leaks(course, exercise)
    return next((f"{course.path(file)}, {problem}." for file, problem in found), "")


def _leaks(course: Course, exercise: Exercise) -> Iterator[tuple[str, str]]:
    """Each secret in what students get for an exercise: its file, and then its place and kind."""
    file = exercise.origin + exercise.starter.file
    if exercise.starter.unclear:
        yield file, exercise.starter.unclear
        return
    # A starter may supply an earlier exercise's answer, but none that students have yet to write.
    later = [t for e in course.exercises.values() if e.number >= exercise.number for t in e.tasks]
    references = {str(course.path(name)): name for name in course.files if "reference/" in name}
    bodies = [
        (task.name, _bodies(course, references[task.secret_file]).get(task.name, ""))
        for task in [*exercise.pasted, *later]
        if task.secret_file in references
    ]
    written = course.files[file].decode("utf-8-sig")
    yield from ((file, problem) for problem in leaks.model_answers_in(written, bodies))
    data = (f"{exercise.origin}data/{name}" for name in course.data(exercise))
    for file in [*course.public_checks(exercise), *data]:
        yield from ((file, problem) for problem in leaks.markers_in(course.files[file]))


@cache
def _bodies(course: Course, file: str) -> dict[str, str]:
    return leaks.bodies_in(course.files[file])


def _exercise(course: Course, listed: str, number: int) -> Exercise:
    if listed.startswith(IMPORTED):
        return _with_additions(
            course, imported_exercise(listed.removeprefix(IMPORTED), number, course.files)
        )
    name = listed.removeprefix(BUNDLED)
    origin = listed.removesuffix(name)
    starter, file = _starter(course, f"{origin}exercises/{name}"), f"{origin}checks/{name}.py"
    if not (checks := course.module(file)):
        raise CourseError(f"{course.path(file)}: it is missing, and {CONFIG} lists {name}.")
    found = [value for value in vars(checks).values() if isinstance(value, Task)]
    starter = starter.for_students([ids.VARIABLE, *(task.name for task in found)])
    starter = replace(starter, pictures=_pictures(course, origin, starter))
    tasks, pasted = _tasks(course, file, name, starter)
    _change(course, name, tasks)
    if (own_data := vars(checks).get("own_data")) and not starter.has_blank(ids.VARIABLE):
        problem = f"it needs a line `{ids.VARIABLE} = ...`, since the checks define own_data"
        raise CourseError(f"{course.path(origin + starter.file)}: {problem}.")
    return Exercise(name, number, origin, starter, tasks, pasted, own_data)


def _with_additions(course: Course, exercise: ImportedExercise) -> Exercise:
    """Adds the mistakes and the tasks that an author has written beside an imported assignment."""
    name, checks, reference = (
        exercise.name,
        *(f"{p}/{exercise.name}.py" for p in ("checks", "reference")),
    )
    added = b"\n".join(course.files.get(file, b"") for file in (checks, reference))
    _modules(course).add_prelude(reference, partial(model_code, exercise.assignment, added))
    for task in exercise.tasks:
        task.secrets = lambda folder: (
            course.module(reference) if reference in course.files else None
        )
    if checks in course.files:
        tasks, _ = _tasks(course, checks, name, exercise.as_written())
        for taken in {task.name for task in tasks} & {task.name for task in exercise.tasks}:
            raise CourseError(f"{course.path(checks)}: a test cell is called {taken} already.")
        exercise.tasks += tasks
    _change(course, name, exercise.tasks)
    return exercise


def _tasks(course: Course, file: str, name: str, starter: Starter) -> tuple[list[Task], list[Task]]:
    checks = course.module(file)
    assert checks
    try:
        return tasks_in(checks, name, starter)
    except Exception as error:
        raise CourseError(course_error_line(error) or f"{course.path(file)}: {error}.") from None


def _change(course: Course, name: str, tasks: list[Task]) -> None:
    try:
        change(tasks, course.config.tasks.get(name, {}))
    except ValueError as error:
        raise CourseError(f"{course.path(CONFIG)}: tasks.{name}: {error}.") from None


def _pictures(course: Course, origin: str, starter: Starter) -> dict[str, bytes]:
    """Only those that students' copy names, since a solution's picture may lie beside them."""
    folder, text = f"{origin}exercises/", unquote("\n".join(cell.source for cell in starter.cells))
    beside = {n.removeprefix(folder): c for n, c in course.files.items() if n.startswith(folder)}
    return {
        name: content
        for name, content in beside.items()
        if Path(name).suffix.lower() in PICTURES
        and re.search(rf"(?<![\w-]){re.escape(name)}", text)
    }


def _starter(course: Course, stem: str) -> Starter:
    match [file for file in (f"{stem}.py", f"{stem}.ipynb") if file in course.files]:
        case [file]:
            try:
                text = course.files[file].decode("utf-8-sig")
                old = course.files.get("{}/retired/{}.py".format(*stem.rsplit("/", 1)), b"")
                retired = read_cells(old.decode("utf-8-sig"))
                return Starter(file.removeprefix(BUNDLED), text, read_cells(text), retired)
            except UnicodeDecodeError:
                problem = "save it as UTF-8"
            except Unreadable as reason:
                problem = str(reason)
        case [_, file]:
            problem = "there is a .py starter of this name too. Keep one"
        case _:
            file, problem = f"{stem}.py", "it is missing, and so is a .ipynb of that name"
    raise CourseError(f"{course.path(file)}: {problem}.")

"""Which file answers which exercise. `docs/reference/loading.md` states these rules for users."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from bayesgrade.course.exercise import Exercise

SET_ASIDE = re.compile(r"(?<![a-z])(old|backup|bak|draft)(?![a-z])", re.I)


@dataclass(frozen=True, eq=False)
class File:
    name: str
    cells: bytes
    """Its code, as JSON."""
    defines: dict[str, str]
    """How it has each graded function: "written", a "stub", "broken", a "misfit" that takes other
    arguments, or "from" a module. "*" lists the modules that are imported whole."""
    parameters: dict[str, list[str]]
    """Of each function that it defines."""
    exercises: list[str]
    """Those that its self-checks name."""
    imports: list[str]
    digest: str
    """The same for copies of the same work."""

    @property
    def is_checkpoint(self) -> bool:
        return ".ipynb_checkpoints" in self.name or "-checkpoint." in self.name


@dataclass
class Choice:
    exercise: Exercise
    file: File
    helpers: list[File]
    is_started: bool
    rivals: list[File] = field(default_factory=list)
    """Other files with different work on this exercise."""
    alike: list[Exercise] = field(default_factory=list)
    """Other exercises that the file could just as well be for."""


class Chooser:
    """Chooses among one student's readable files."""

    def __init__(self, files: Sequence[File]) -> None:
        self._files = files
        self._helpers = {file: self._find_helpers(file) for file in files}
        self._functions = {file: self._find_functions(file) for file in files}

    def choose(
        self, exercises: Sequence[Exercise], among: Collection[str], only: Exercise | None = None
    ) -> list[Choice]:
        """A file for each exercise that is answered, or for `only` that one."""
        choices = self._choose(exercises, among, forced=False)
        if only is None:
            return choices
        # Failing a file that is plainly for it, any file that has one of its functions will do.
        return [c for c in choices if c.exercise is only] or self._choose(
            [only], among, forced=True
        )

    def meant_for(
        self, exercises: Sequence[Exercise], among: Collection[str], wanted: Exercise
    ) -> Choice | None:
        """What has been handed in as `wanted`, if it is plainly for another exercise."""
        choices = self._choose(exercises, among, forced=False)
        if any(choice.exercise is wanted for choice in choices):
            return None
        # Later exercises have a function or two of earlier ones pasted in.
        own = max((len(self._tasks(file, wanted)) for file in self._files), default=0)
        others = (c for c in choices if len(self._tasks(c.file, c.exercise)) > own)
        return None if own == len(wanted.tasks) else next(others, None)

    def _choose(
        self, exercises: Sequence[Exercise], among: Collection[str], *, forced: bool
    ) -> list[Choice]:
        files = [file for file in self._files if file.name in among]
        imported = {h for file in files if self._functions[file] for h in self._helpers[file]}
        candidates: dict[Exercise, list[File]] = {exercise: [] for exercise in exercises}
        for file in files:
            exercise = exercises[0] if forced else self._exercise_of(file, exercises)
            # A module with a function or two for other files to import is not an answer itself.
            least = 2 if file in imported else 1
            if exercise and len(self._tasks(file, exercise)) >= least:
                candidates[exercise].append(file)

        # Some students keep several exercises in one notebook.
        for exercise, found in candidates.items():
            if not any(self._started(file, exercise) for file in found):
                whole = [f for f in files if self._started(f, exercise) == len(exercise.tasks)]
                found += [f for f in whole if exercise in self._present(f, exercises)]
        choices = [self._best(exercise, found) for exercise, found in candidates.items() if found]
        for choice in choices:
            others = set(self._present(choice.file, exercises)) - {choice.exercise}
            choice.alike = [e for e in others if self._is_covered(choice.file, choice.exercise, e)]
        return choices

    def _present(self, file: File, exercises: Sequence[Exercise]) -> list[Exercise]:
        """Where exercises have tasks of one name, a function counts for the likeliest."""

        def evidence(exercise: Exercise) -> tuple[object, ...]:
            found = [
                task
                for task in (*exercise.pasted, *exercise.tasks)
                if task.name in self._functions[file]
            ]
            return (
                exercise.name in file.exercises,
                len(found),
                sum(file.parameters.get(task.name) == [*task.parameters] for task in found),
                exercise.name in re.split(r"\W", file.name.lower()),
            )

        present = [exercise for exercise in exercises if self._tasks(file, exercise)]
        return [
            e
            for e in present
            if not any(self._is_covered(file, e, o) and evidence(o) > evidence(e) for o in present)
        ]

    def _is_covered(self, file: File, exercise: Exercise, other: Exercise) -> bool:
        """Whether all that the file has of one exercise has the names of another's tasks."""
        return set(self._tasks(file, exercise)) <= set(self._tasks(file, other))

    def _exercise_of(self, file: File, exercises: Sequence[Exercise]) -> Exercise | None:
        """Earlier work gets pasted into later exercises, so the latest that is really there."""
        present = self._present(file, exercises)
        complete = [e for e in present if len(self._tasks(file, e)) == len(e.tasks)]

        def merit(exercise: Exercise) -> tuple[bool, int]:
            has_pasted = any(task.name in self._functions[file] for task in exercise.pasted)
            is_clear = len(self._tasks(file, exercise)) > 1 or (has_pasted and not complete)
            return is_clear, exercise.number

        return max(present, key=merit, default=None)

    def _best(self, exercise: Exercise, files: list[File]) -> Choice:
        def merit(file: File) -> tuple[object, ...]:
            return (
                self._started(file, exercise),
                not file.is_checkpoint,
                any(helper in files for helper in self._helpers[file]),
                not SET_ASIDE.search(file.name),
                -file.name.count("/"),
                file.name.lower().endswith(".ipynb"),
                file.name.lower(),
            )

        best = max(files, key=merit)
        rivals = [
            file
            for file in files
            if self._started(file, exercise)
            and file.digest != best.digest
            and (best.is_checkpoint or not file.is_checkpoint)
            and file not in self._helpers[best]
            and best not in self._helpers[file]
        ]
        return Choice(
            exercise, best, self._helpers[best], self._started(best, exercise) > 0, rivals
        )

    def _tasks(self, file: File, exercise: Exercise) -> list[str]:
        return [task.name for task in exercise.tasks if task.name in self._functions[file]]

    def _started(self, file: File, exercise: Exercise) -> int:
        return sum(self._functions[file][name] for name in self._tasks(file, exercise))

    def _find_functions(self, file: File) -> dict[str, bool]:
        """The graded functions that the file has or imports, and whether each is started."""
        written: dict[str, bool] = {}
        for helper in self._helpers[file]:
            for name, how in helper.defines.items():
                written[name] = written.get(name, False) or how in ("written", "broken", "misfit")
        stems = {_module_name(helper) for helper in self._helpers[file]}
        functions = written if stems & set(file.defines["*"].split()) else {}
        for name, how in file.defines.items():
            if how.startswith("from "):
                # The helper may have it under another name.
                if name in written or how.removeprefix("from ") in stems:
                    functions = functions | {name: written.get(name, True)}
            else:
                functions = functions | {name: how != "stub" or functions.get(name, False)}
        functions.pop("*")
        # By itself, `def update(frame)` is an animation and not an answer.
        return {} if [file.defines.get(name) for name in functions] == ["misfit"] else functions

    def _find_helpers(self, file: File) -> list[File]:
        def nearness(other: File) -> tuple[bool, bool, int]:
            is_beside = PurePosixPath(other.name).parent == PurePosixPath(file.name).parent
            return is_beside, other.name.endswith(".py"), -other.name.count("/")

        others = sorted((other for other in self._files if other is not file), key=nearness)
        modules = {_module_name(other): other for other in others}
        found = [file]
        for importer in found:
            found += [modules.pop(name) for name in importer.imports if name in modules]
        return found[1:]


def _module_name(file: File) -> str:
    path = PurePosixPath(file.name)
    return path.parent.name if path.stem == "__init__" else path.stem

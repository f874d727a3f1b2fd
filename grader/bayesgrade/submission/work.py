"""A student's answers as the engine sees them, wherever the code runs."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple

from bayesgrade.authoring.function import Arguments, Caller, Reply, call_as_if_sandboxed, call_here
from bayesgrade.authoring.task import Task
from bayesgrade.authoring.trial import Model
from bayesgrade.core.errors import Failure
from bayesgrade.course.exercise import Exercise


@dataclass(frozen=True)
class Setup:
    """How the student's code is loaded for one run of a task's checks."""

    reading: int = 0
    stand_ins: Mapping[Task, Callable[..., object]] = field(default_factory=dict)
    """What answers the student's own code, in place of some of their functions."""
    own_where_undefined: bool = False
    """Whether those functions still answer where a stand-in gives nan."""
    from_models: Collection[Task] = ()
    """The other tasks for which the checks' own calls go to the model answer."""

    def stand_in_options(self, task: Task) -> tuple[Any, bool, Any, bool]:
        """What a stand-in needs to know beside the student's code, where there are no tasks."""
        return task.parameters, task.elementwise, task.shortcut, self.own_where_undefined


class ReadingSummary(NamedTuple):
    """One way in which the student may have run their file."""

    is_plain_run: bool = False
    """Whether it runs the whole file, even code that seems to have nothing to do with the task."""
    forbidden: Sequence[str] = ()
    """The packages that the task's code uses in it, and that the task forbids."""
    earlier: str = ""
    """A result that it takes as it stood before a later statement changed it."""


@dataclass(frozen=True)
class Description:
    """What can be said of the student's code for one task, without running it."""

    readings: Sequence[ReadingSummary] = (ReadingSummary(),)
    """Those that may give the task different answers."""
    first_reading: int = 0
    """Functions with the same number can be loaded together."""
    uses: Collection[str] = ()
    """The student's own names that it relies on, without looking inside other tasks."""
    is_placeholder: bool = False
    """Whether it returns something without having worked anything out."""
    is_typed: bool = False
    """Whether it is a result that is typed in as plain numbers."""
    remark: str = ""
    may_hide_imports: bool = False
    digest: str = ""
    """Of the code that it depends on, if that can be told from the rest."""


class Work:
    """Functions and results in this process. Subclasses offer them from a notebook or a sandbox."""

    takes_shortcuts = False
    """Whether a search calls the student's other functions by way of their `Task.shortcut`."""
    shows_output = False
    """Whether feedback shows what a call printed. In grading, that could give inputs away."""

    def __init__(self, answers: Mapping[str, Any], student_id: str = "") -> None:
        self._answers, self._student_id = answers, student_id

    @contextmanager
    def open(self, task: Task, setup: Setup) -> Iterator[Caller]:
        """Loads the code for a run of this task's checks. Raises a Failure if it is not written."""
        self.answer(task)
        yield self._call

    def describe(self, task: Task) -> Description:
        return Description()

    def ids(self) -> tuple[str, str]:
        """The id that the student's data are made from, and the id in their file."""
        return self._student_id, self._student_id

    def with_data(self, data: object) -> AbstractContextManager["Work"]:
        """The same work, run with these data as the student's own."""
        return nullcontext(self)

    def look_ahead(self, task: Task, calls: Iterable[bytes]) -> Iterator[bytes]:
        """Makes these calls early, several at a time, and gives a digest of each reply in turn.

        The test gets that reply when it makes the call. It ends if the test asks anything else.
        """
        return iter(())

    def has_kept_to_plan(self) -> bool:
        """Whether the test has taken the latest of those replies, and has asked nothing else."""
        return False

    def has_reordered(self, task: Task) -> bool:
        """Whether looking ahead has put its calls out of order. If so, it is not done again."""
        return False

    def shortcuts(self, task: Task) -> list[Task]:
        """The functions that this task may call by way of their shortcuts."""
        return []

    def is_running_late(self) -> bool:
        """Whether this run has used enough of its time that further drawn inputs are left out."""
        return False

    def is_out_of_time(self) -> bool:
        return False

    def reached(self, task: Task, among: Collection[Task]) -> list[Task]:
        """The other tasks that its code mentions, directly or through each other."""
        found = [task]
        for caller in found:
            uses = self.describe(caller).uses
            found += [other for other in among if other.name in uses and other not in found]
        return found[1:]

    def answer(self, task: Task) -> Any:
        if (answer := self._answers.get(task.name)) is None or answer is Ellipsis:
            raise Failure(f"`{task.name}` is not written yet.", "not_attempted")
        return answer

    def _call(self, task: Task, arguments: Arguments) -> Reply:
        if task.is_result:
            return Reply(self.answer(task))
        return call_here(self.answer(task), arguments, self._name_of, with_output=True)

    def _name_of(self, frame: FrameType) -> str:
        """What feedback calls the file of a frame, if it is the student's."""
        return ""


class ModelWork(Work):
    """The model answers, apart from any that are `replaced`. A result is replaced by a function."""

    def __init__(self, exercise: Exercise, student_id: str, replaced: Mapping[Task, Model]) -> None:
        super().__init__({}, student_id)
        self._exercise, self._replaced = exercise, replaced

    def answer(self, task: Task) -> Any:
        answer = self._replaced.get(task) or task.reference()
        if not task.is_result:
            return answer
        return task.worked_out(self._exercise.with_model_answers(task, self._student_id), answer)

    def _call(self, task: Task, arguments: Arguments) -> Reply:
        answer = self.answer(task)
        function = (lambda: answer) if task.is_result else answer
        return call_as_if_sandboxed(function, arguments, self._name_of)

    def _name_of(self, frame: FrameType) -> str:
        return file if "reference" in (file := frame.f_code.co_filename) else ""

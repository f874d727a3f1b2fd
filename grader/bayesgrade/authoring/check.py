"""A check, and the student's function as it sees it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from bayesgrade.authoring.cases import Case
from bayesgrade.authoring.result import Call, Result
from bayesgrade.core.errors import Failure
from bayesgrade.core.values import copied, differs, plain

if TYPE_CHECKING:
    from bayesgrade.authoring.task import Task

Functions = Mapping[str, Callable[..., object]]
Reference = Callable[..., Any]


@dataclass
class Function:
    """A student's function. Calling it gives a `Result`."""

    task: "Task"
    functions: Functions
    printed: Callable[[], str] = str
    """Gives what the latest call printed, where that is to be shown."""
    results: list[Result] = field(default_factory=list)
    """What each call has returned."""
    notes: list[str] = field(default_factory=list)
    """Remarks for the student that cost no marks."""
    inherited: set[str] = field(default_factory=set)
    """The other functions whose faults a check has excused."""
    changed: set[str] = field(default_factory=set)
    """The parameters whose arrays it has changed in place."""

    def __call__(self, *arguments: object) -> Result:
        task, copies = self.task, copied(arguments)
        call = Call(task.name, task.parameters, arguments)
        try:
            value = plain(self.functions[task.name](*copies))
        except Failure as failure:
            failure.call, failure.arguments, failure.printed = call, arguments, self.printed()
            raise
        for name, before, after in zip(call.parameters, arguments, copies, strict=False):
            if differs(before, after):
                self.changed.add(name)
        result = Result(call, value, printed=self.printed(), rtol=task.rtol, atol=task.atol)
        self.results.append(result)
        return result

    def other(self, task: "Task") -> "Function":
        """The same student's answer to another task."""
        return Function(task, self.functions)


@dataclass(frozen=True)
class Check:
    kind: Literal["example", "property", "comparison"]
    statement: str
    """What should be true, in words for the student."""
    cases: Callable[[int], list[Case]]
    """Its inputs for a seed, from the smallest up."""
    judge: Callable[[Function, Reference, Case], None]

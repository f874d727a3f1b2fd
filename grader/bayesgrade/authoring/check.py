"""A check: one pytest test of one task, with the inputs that it is run on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from hypothesis.strategies import SearchStrategy

from bayesgrade.authoring.cases import MANY, Case

if TYPE_CHECKING:
    import pytest

    from bayesgrade.authoring.task import Task

ONE_CASE = [Case({})]
SHARED = ""
"""The name of the part of a task whose tests carry no points of their own."""


class Plan(NamedTuple):
    """What is known of one case before a student's work is tried on it."""

    call: bytes
    """The arguments of its first call, as they are sent to the sandbox."""
    passed: set[bytes]
    """Digests of the replies to that call with which the case has passed."""


@dataclass(frozen=True, eq=False)
class Check:
    test: Callable[..., object]
    """It takes its fixtures and the values of one case, all by name."""
    statement: str
    """What should be true, in words for the student."""
    place: tuple[str, int]
    """The file and line at which the author wrote it."""
    is_comparison: bool = False
    """Whether it takes the reference, and so runs only in final grading."""
    cases: Callable[[int], list[Case]] = lambda seed: ONE_CASE
    """Its inputs for a seed."""
    strategy: SearchStrategy[dict[str, Any]] | None = None
    """How Hypothesis draws the values of a case, if it can shrink them."""
    max_examples: int = MANY
    is_fair: Callable[[dict[str, Any]], bool] = lambda values: True
    """Whether all right answers agree on these drawn values. It is asked after a failure."""
    source: object = None
    """The author's own function, if there is one."""
    name: str = ""

    # Collection fills these in.
    item: "pytest.Function | None" = None
    is_declared: bool = True
    """Whether a method of `Task` wrote the test, and not the author."""
    tasks: Sequence["Task"] = ()
    """The tasks that it takes as fixtures."""
    part: str = SHARED
    share: float = 0
    """The share of the task's points that its part carries, if it has points of its own."""
    has_own_fixtures: bool = False
    """Whether it takes any but the tasks and the reference. One case may then affect the next."""

    plans: WeakKeyDictionary[Case, Plan] = field(default_factory=WeakKeyDictionary, init=False)

    @property
    def is_self_check_only(self) -> bool:
        return getattr(self.source, "is_self_check_only", False)

    @property
    def where(self) -> str:
        return "{}, line {}".format(*self.place)

"""The trusted process's side of a workbench, where edits to a student's code are tried."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from bayesgrade.core.distance import RAISED
from bayesgrade.core.errors import Failure
from bayesgrade.loader.shortcuts import Shortcuts
from bayesgrade.loader.workbench import Probe
from bayesgrade.sandbox.process import Child

Reached = set[tuple[str, int]]
"""Lines, each with the name of its cell or file."""
MOST_STARTS = 40


class Loaded(NamedTuple):
    """Where one of the student's top-level statements is."""

    place: str
    first: int
    last: int
    is_suspect: bool


class RemoteWorkbench:
    """Student code could say anything here. That would only spoil its own author's feedback."""

    def __init__(
        self,
        load: Callable[[], Child],
        names: Collection[str],
        settled: Collection[str],
        shortcuts: Shortcuts | None,
        seconds: float,
    ) -> None:
        """`load` starts a child with the code in it. It is called again if that child has gone."""
        self._load, self._options = load, (names, settled, shortcuts, seconds)
        self._child: Child | None = None
        self._probes: list[Probe] = []
        self._starts, self._used, self._seconds = 0, 0.0, seconds
        self._patience = 0.0
        """How long one request to try edits may take. It allows for code that is slow as it is."""
        self.places: Mapping[str, str] = {}
        """The real name of each cell that the loader was given under another."""
        self.seconds_left: Callable[[], float] = lambda: 10 * seconds

    def used(self) -> float:
        return self._used + (self._child.used() if self._child else 0)

    def statements(self) -> tuple[list[Loaded], list[str], dict[str, str]]:
        places, names, modules = self._ask("statements")
        loaded = [
            Loaded(self._place(place), int(a), int(b), bool(own)) for place, a, b, own in places
        ]
        return loaded, [*map(str, names)], {str(name): str(own) for name, own in modules.items()}

    def answers(self, probes: Sequence[Probe]) -> list[object]:
        """Ask this first, while the child has none of the model's answers."""
        return [
            *self._ask("answers", [probe._replace(wanted=None, after=None) for probe in probes])
        ]

    def add(self, probes: Sequence[Probe]) -> list[tuple[float, Reached]]:
        found = self._ask("add", probes)
        self._probes += probes
        return [(_far(far), {(self._place(name), n) for name, n in lines}) for far, lines in found]

    def attempt(
        self, versions: Sequence[Mapping[int, str]], probes: Sequence[int], gate: float = math.inf
    ) -> list[list[float] | None]:
        found: list[list[float] | None] = []
        self._patience = self._patience or 2 * self._seconds + 3 * self.used()
        is_one_by_one = False
        while rest := versions[len(found) :]:
            try:
                some = self._ask("attempt", rest[:1] if is_one_by_one else rest, probes, gate)
            except Failure:  # one of the next few has crashed, or has hung inside a library
                if self._starts >= MOST_STARTS or self.seconds_left() <= 0:
                    raise
                some, is_one_by_one = [None] * is_one_by_one, not is_one_by_one
            else:
                some = some[: len(rest)] or [None]
            found += [own and [_far(own[n]) for n in range(len(probes))] for own in some]
        return found

    def close(self) -> None:
        if self._child:
            self._used, child, self._child = self.used(), self._child, None
            child.close()

    def _ask(self, *request: object) -> Any:
        if not self._child or self._child.status is not None:
            self.close()
            self._starts, self._child = self._starts + 1, self._load()
            self._child.send("be a workbench", *self._options)
            if self._probes:
                self._ask("add", self._probes)
        most = self._patience if request[0] == "attempt" else math.inf
        self._child.allow(min(self.seconds_left(), most), "")
        self._child.send("workbench", *request)
        kind, content, *_ = self._child.receive()
        return content if kind == "returned" else self._child.reject()

    def _place(self, filename: str) -> str:
        name = filename.removeprefix("<student: ").removesuffix(">")
        return self.places.get(name, name)


def _far(value: Any) -> float:
    return float(value) if 0 <= value <= 2 * RAISED else 2 * RAISED

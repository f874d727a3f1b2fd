"""Loading a file for its results: the readings, the student's own data, and the figures."""

import ast
import io
import json
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

import bayesgrade
from bayesgrade.formats import ids
from bayesgrade.loader.pictures import Pictures
from bayesgrade.loader.plain_run import whole
from bayesgrade.loader.program import closure
from bayesgrade.loader.readings import Reading
from bayesgrade.loader.source import Source
from bayesgrade.loader.statements import Statement

MOST_FIGURES = 3
MOST_EARLIER_READINGS = 3

_ids: list[str] = []
_figures: list[Any] = []


class ResultsSource(Source):
    """A student's files, with one list of readings that all of the results share.

    The first reading gives the values at the end of the file, and the last runs the whole file.
    Each of the others gives one result as it stood before a later statement changed it.
    """

    def reading(self, name: str, number: int) -> Reading:
        return self._shared[number][1]

    def describe(self, forbid: object) -> dict[str, dict[str, object]]:
        readings = [[reading.is_plain_run, [], earlier] for earlier, reading in self._shared]
        return {
            name: {
                # A value that is typed in is the same when the whole file is run.
                "readings": readings[:-1]
                if self._is_typed(name) and name != ids.VARIABLE
                else readings,
                "uses": self._functions_behind(name),
                "is_typed": self._is_typed(name),
                "digest": self.digest(name),
            }
            for name in self.graded
        }

    @cached_property
    def _shared(self) -> list[tuple[str, Reading]]:
        """Each reading, with the name of the result whose earlier value it gives, or else ""."""
        program = self.program
        # If a value is typed in, the slow code that first worked it out need not run.
        spare = {s for n in self.graded if self._is_typed(n) for s in program.binders[n][:-1]}
        earlier = [
            (name, reading)
            for name in self.graded
            if name != ids.VARIABLE
            for reading in [
                *dict.fromkeys(self._as_it_stood(name, m) for m in self._moments(name))
            ][:MOST_EARLIER_READINGS]
        ]
        everything = Reading(whole(program, self.graded), True, True, frozenset())
        return [("", self._needed(self.graded, spare)), *earlier, ("", everything)]

    def _functions_behind(self, name: str) -> list[str]:
        """The student's functions that a result is worked out with. A typed value may use any."""
        used = self.program.live if self._is_typed(name) else self.program.needed_by([name])
        statements = [*used, *(s for helper in self._programs()[1:] for s in helper.live)]
        written = (
            s for s in statements if s.is_definition and not (s.is_stub and self._is_typed(name))
        )
        return sorted({bound for statement in written for bound in statement.binds})[:100]

    def _needed(self, names: Iterable[str], without: set[Statement]) -> Reading:
        with_data = {n for s in self.program.live if "my_data" in s.mentions for n in s.binds}
        return Reading(tuple(self.program.needed_by({*names, *with_data}, without)), True)

    def _moments(self, name: str) -> list[int]:
        """The places at which the student may have reported a result that is changed later.

        These are where it is checked, and then just before the statements that rework its last
        assignment, such as `aics -= min(aics)`. A new assignment replaces a value never checked.
        """
        program, order = self.program, self.program.order
        assigned = [s for s in program.binders[name] if not s.is_stub]
        if not assigned:
            return []
        changes = sorted({order[s] for s in program.sources(name, set()) if not s.is_stub})
        checks = [*program.checked[name], *(s for s in program.live if _checks(s, name))]
        checked = sorted(m for s in checks if order[assigned[0]] <= (m := order[s]) < changes[-1])

        afresh = [s for s in assigned if not self._builds_on(s, name)] or assigned[:1]
        reworked = [moment - 1 for moment in changes if moment > order[afresh[-1]]]
        return [*reversed(checked[-2:]), *reworked[:1], *reworked[-1:]]

    def _builds_on(self, statement: Statement, name: str) -> bool:
        """Whether it uses the value that the name had, directly or through other variables."""
        order, binders = self.program.order, self.program.binders
        used = closure(
            statement.reads, lambda n: (s for s in binders[n] if order[s] < order[statement])
        )
        return any(name in s.binds for s in used)

    def _as_it_stood(self, name: str, moment: int) -> Reading:
        """The reading for a result as it stood at a moment.

        Later statements are left out, unless they supply a name that is missing. Other results that
        are changed later are loaded too, since this one may follow from them.
        """
        program = self.program
        before = [s for s in program.live if program.order[s] <= moment and not s.is_stub]
        known = {bound for statement in before for bound in statement.binds}
        later = [s for s in program.live if program.order[s] > moment]
        without = {s for s in later if s.binds <= known or name in s.binds}
        *replaced, last = (statement for statement in before if name in statement.binds)
        changed = [other for other in self.graded if other == name or self._moments(other)]
        return self._needed(changed, without.union(replaced if _is_literal(last) else ()))

    def _is_typed(self, name: str) -> bool:
        last = self.program.binders[name][-1:]
        return any(map(_is_literal, last)) and not self.program.is_changed(name)


def _is_literal(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Assign) and not statement.reads


def _checks(statement: Statement, name: str) -> bool:
    match statement.node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("bayesgrade"), "check"), [first, *_])):
            return isinstance(first, ast.Constant) and first.value == name
    return False


def lend_data(data_for: Callable[[object], Any], account: str) -> None:
    """Provides `bayesgrade.my_data`. Work from an account always gets that account's data."""

    def my_data(student_id: object, exercise: object = None) -> Any:
        _ids.append(ids.as_id(student_id))
        return data_for(account or student_id)

    vars(bayesgrade)["my_data"] = my_data


def student_id() -> str:
    """The id in the usual variable, or else the first one that was passed to `my_data`."""
    named = ids.as_id(getattr(sys.modules["__main__"], ids.VARIABLE, None))
    return next(filter(None, [named, *_ids]), "")


def keep_figures() -> None:
    from matplotlib import pyplot

    new_manager: Any = pyplot.new_figure_manager

    def keep(*arguments: Any, **options: Any) -> Any:
        manager = new_manager(*arguments, **options)
        _figures[:] = [*_figures, manager.canvas.figure][-MOST_FIGURES:]
        return manager

    vars(pyplot).update(new_figure_manager=keep, show=lambda *_, **__: pyplot.close("all"))


def figures() -> bytes:
    """The last few figures, as JSON that maps their names in Markdown to data URIs."""
    pictures = Pictures({})
    for figure in (figure for figure in _figures if figure.axes):
        with suppress(Exception):  # a label may have TeX that cannot be drawn
            figure.savefig(drawn := io.BytesIO(), format="png", dpi=100)
            pictures.add(drawn.getvalue())
    return json.dumps(pictures.kept).encode()

"""For result tasks: what to run, the student's own data, and the figures that a run draws."""

import ast
import io
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import bayesgrade
from bayesgrade.formats import ids
from bayesgrade.sandbox.child.pictures import Pictures
from bayesgrade.sandbox.child.plain_run import whole
from bayesgrade.sandbox.child.readings import Reading
from bayesgrade.sandbox.child.source import Source
from bayesgrade.sandbox.child.statements import Statement

MOST_FIGURES = 3

_ids: list[str] = []
_figures: list[Any] = []


class Results(Source):
    """A value is what it is at the end of the file, so all of them share two readings."""

    def reading(self, name: str, number: int) -> Reading:
        return self.readings(name)[number]

    def readings(self, name: str) -> list[Reading]:
        program = self.program
        with_data = {n for s in program.live if "my_data" in s.mentions for n in s.binds}
        # Students type a value in so that the slow code for it need not run.
        spare = {s for n in self.graded if self._is_typed(n) for s in program.binders[n][:-1]}
        needed = program.needed_by({*self.graded, *with_data}, spare)
        everything = whole(program, self.graded)
        return [Reading(tuple(needed), True), Reading(everything, True, True, frozenset())]

    def describe(self, forbid: object) -> dict[str, dict[str, object]]:
        live = (statement for program in self._programs() for statement in program.live)
        functions = sorted({name for s in live if s.is_definition for name in s.binds})[:100]
        shared = {"readings": ["first", "plain run"], "uses": functions}
        return {
            name: {**shared, "is_typed": self._is_typed(name), "digest": self.digest(name)}
            for name in self.graded
        }

    def _is_typed(self, name: str) -> bool:
        last = self.program.binders[name][-1:]
        return any(map(_is_literal, last)) and not self.program.is_changed(name)


def _is_literal(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Assign) and not statement.reads


def lend_data(data_for: Callable[[object], Any], account: str) -> None:
    """Work that is handed in by an account gets that account's data, whatever id it gives."""

    def my_data(student_id: object, exercise: object = None) -> Any:
        _ids.append(ids.as_id(student_id))
        return data_for(account or student_id)

    vars(bayesgrade)["my_data"] = my_data


def student_id() -> str:
    """The variable may have been renamed."""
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
    """The last few, as JSON: their data URIs, by their names in Markdown."""
    pictures = Pictures({})
    for figure in (figure for figure in _figures if figure.axes):
        with suppress(Exception):  # a label may have TeX that cannot be drawn
            figure.savefig(drawn := io.BytesIO(), format="png", dpi=100)
            pictures.add(drawn.getvalue())
    return json.dumps(pictures.kept).encode()

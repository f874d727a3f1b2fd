"""The readings of a file: the ways in which its author may have run it.

A function earns its marks if it is right in any reading. One reading is the file run from top to
bottom. Another is the file as it stood when the student checked the function, before later cells
changed the names that it uses. If nothing shows when that was, we try each moment since the
function was written.
"""

import ast
import builtins
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from bayesgrade.core import limits
from bayesgrade.loader.plain_run import is_ordinary, whole
from bayesgrade.loader.program import Program
from bayesgrade.loader.sharing import REFLECTION, Sharing
from bayesgrade.loader.statements import Statement


@dataclass(frozen=True)
class Reading:
    statements: tuple[Statement, ...]
    """What is run, in the order of the file."""
    is_to_the_end: bool = False
    is_complete: bool = False
    """Whether it has every statement that could matter, and not just those that clearly do."""
    unrelated: frozenset[Statement] | None = None
    """For a plain run, the statements that no other reading has. Otherwise it is None."""

    @property
    def is_plain_run(self) -> bool:
        return self.unrelated is not None


class Readings:
    def __init__(self, program: Program, wanted: Collection[str]) -> None:
        """Every reading loads all the `wanted` names. Their last definitions always count."""
        self._program, self._wanted, self._order = program, set(wanted), program.order
        self._end = len(program.statements)
        # `mean = mean(...)` is nearly always a result, and may be slow to work out.
        self._results = {s for n in wanted for s in program.binders[n] if _calls_what_it_binds(s)}
        self._loaded: dict[frozenset[Statement], tuple[Statement, ...]] = {}

    def of(self, names: Collection[str]) -> Iterator[Reading]:
        """The readings for some of the wanted names, quickest first.

        Two of them may be the same.
        """
        needed = self._program.needed_by(names, self._results)
        late, hiding = self._rebinding(needed), self._hiding_builtins(needed)
        first, *others = self._moments(names, needed, late)

        def plain(moment: int) -> tuple[Statement, ...]:
            if moment == self._end:
                return self._without(frozenset())
            return self._without(frozenset(s for s in late if self._order[s] > moment) | hiding)

        def complete(moment: int) -> Reading:
            before = {s for s in touching if self._order[s] <= moment}
            more = before.difference(plain(moment), () if moment == self._end else hiding)
            # Leave out later statements that only other functions need, if they could change this.
            kept = set(plain(moment)) - (touching - before).difference(needed)
            statements = kept | (more if any(map(self._may_act, more)) else set())
            in_order = tuple(sorted(statements, key=self._order.__getitem__))
            return Reading(in_order, moment == self._end, is_complete=True)

        yield Reading(plain(first))
        yield Reading(plain(self._end), is_to_the_end=True)
        touching = self._sharing.touching(set(names))
        yield from [complete(self._end), complete(first)]
        yield from (Reading(plain(moment)) for moment in others[: limits.READINGS])

    def plain_run(self, name: str, *, has_helpers: bool) -> Reading | None:
        """The reading that runs the whole file, or None if it could not differ from the others."""
        program, touching = self._program, self._sharing.touching({name})
        if not has_helpers and is_ordinary(program, self._wanted, touching):
            return None
        statements = whole(program, self._wanted)
        unrelated = frozenset(statements).difference(touching, self._without(frozenset()))
        return Reading(statements, is_to_the_end=True, is_complete=True, unrelated=unrelated)

    def first_change(self, name: str) -> Statement | None:
        """The first statement after a function's check that changes something which it uses."""
        needed = self._program.needed_by([name], self._results)
        late = self._rebinding(needed)
        moment = self._moments([name], needed, late)[0]
        return next((s for s in late if self._order[s] > moment), None)

    @cached_property
    def _sharing(self) -> Sharing:
        return Sharing(self._program)

    def _without(self, omitted: frozenset[Statement]) -> tuple[Statement, ...]:
        if omitted not in self._loaded:
            needed = self._program.needed_by(self._wanted, omitted | self._results)
            self._loaded[omitted] = tuple(needed)
        return self._loaded[omitted]

    def _may_act(self, statement: Statement) -> bool:
        """Whether running it could have an effect. An unused definition usually has none."""
        if statement.runs_code:
            return not statement.is_from_library
        return any(self._program.users[name] for name in REFLECTION)

    def _rebinding(self, needed: list[Statement]) -> list[Statement]:
        """The statements that change a value which already exists, instead of supplying a name."""
        binders = self._program.binders
        read = {name for statement in needed for name in statement.reads}

        def supplies(statement: Statement, name: str) -> bool:
            first, *rest = binders[name]
            is_repeated = not self._program.is_changed(name) and all(map(first.is_copy_of, rest))
            return statement is first or (is_repeated and name not in statement.reads)

        def is_kept(statement: Statement) -> bool:
            if "*" in statement.binds:
                return not statement.is_from_library
            used = statement.binds & read
            is_supply = bool(used) and all(supplies(statement, name) for name in used)
            return is_supply or not statement.binds.isdisjoint(self._wanted)

        return [statement for statement in needed if not is_kept(statement)]

    def _hiding_builtins(self, needed: list[Statement]) -> frozenset[Statement]:
        """Statements such as `sum = 0`, which cannot have run before a working call of `sum`."""
        called = {call.name for s in needed for call in s.calls if call.receiver is None}
        hidden = called & vars(builtins).keys()
        return frozenset(s for s in needed if s.binds & hidden and s.runs_code and not s.is_import)

    def _moments(
        self, names: Collection[str], needed: list[Statement], late: list[Statement]
    ) -> list[int]:
        """The places at which the student may have checked it, likeliest first."""
        own = self._checks(names) or [self._end - 1]
        # A function that it calls may have been checked before a name was reused.
        callees = {name for statement in needed for name in statement.binds & self._wanted}
        theirs = [moment for name in sorted(callees) for moment in self._checks([name])]
        changes = (self._order[s] - 1 for s in reversed(late) if self._order[s] > min(own))
        return list(dict.fromkeys([*own, *theirs, *changes]))

    def _checks(self, names: Collection[str]) -> list[int]:
        """The places where the last definition is checked, followed by the definition's own
        place."""
        program, order = self._program, self._order
        defined = [s for name in names for s in program.binders[name] if s not in self._results]
        if not defined:
            return []
        written = max(order[s] for s in [s for s in defined if s.is_definition] or defined)
        checked = [order[s] for name in names for s in program.checked[name]]
        return [*(moment for moment in checked if moment >= written), written]


def _calls_what_it_binds(statement: Statement) -> bool:
    called = {call.name for call in statement.calls if call.receiver is None}
    return isinstance(statement.node, ast.Assign) and not called.isdisjoint(statement.binds)

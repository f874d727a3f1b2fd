"""An assignment from nbgrader or otter, as plain data that no longer needs either tool."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["given", "locked", "answer", "test"]


@dataclass
class TestCase:
    """An nbgrader test cell, or one case of an otter question."""

    __test__ = False

    kind: Literal["cell", "doctest", "function"]
    source: str
    points: float
    hidden_lines: list[int] = field(default_factory=list)
    message: str = ""
    """The instructor's words for a student who fails it."""
    shared: list[str] = field(default_factory=list)
    """The names that it sets, and that the student's code may see."""

    @property
    def visible(self) -> str:
        lines = enumerate(self.source.split("\n"), 1)
        return "\n".join("" if number in self.hidden_lines else line for number, line in lines)


@dataclass
class SourceCell:
    role: Role
    source: str
    """As the instructor wrote it, with its solution."""
    released: str | None
    """As students get it. It is None if they do not."""
    is_code: bool = True
    labels: list[str] = field(default_factory=list)
    """Its ids, which a student's copy usually keeps."""
    name: str = ""
    """The task that it tests, or the written question that it belongs to."""
    points: float = 0
    cases: list[TestCase] = field(default_factory=list)
    is_all_or_nothing: bool = False

    # `course.imported.analysis` fills these in.
    setup: list[str] = field(default_factory=list)
    """Its imports and test helpers, of which the tests have their own copies."""
    binds: list[str] = field(default_factory=list)
    """The other names that it sets or changes. From here on, the tests take the student's."""
    needs: list[int] = field(default_factory=list)
    """For a test, the places of the answer cells that it depends on."""
    tests: list[int] = field(default_factory=list)
    """For a test, those of them that it is about."""
    doubt: str = ""
    """Why a test cannot be run faithfully, if that is plain from its code."""

    @property
    def is_written(self) -> bool:
        """Whether a person marks it."""
        return self.role != "test" and bool(self.name)


@dataclass
class SourceNotebook:
    name: str
    cells: list[SourceCell]
    before_each: str = ""
    """Code that is run before each of a student's cells. otter seeds them in this way."""

    # `course.imported.analysis` fills these in.
    imports: list[str] = field(default_factory=list)
    function_globals: list[str] = field(default_factory=list)
    """The global names that its functions read."""
    is_seeded: bool = False
    shares_files: bool = False
    shares_random: bool = False

    def tests(self) -> dict[int, SourceCell]:
        return {place: cell for place, cell in enumerate(self.cells) if cell.role == "test"}


@dataclass
class Assignment:
    tool: Literal["nbgrader", "otter"]
    notebooks: list[SourceNotebook]
    seconds: float
    """The time limit for one cell."""
    editable: list[str] = field(default_factory=list)
    """The files for which a student's own copy counts."""
    secret: list[str] = field(default_factory=list)
    """The files that only the tests get."""

"""The tester: it runs the instructor's tests, in a process that has no student's code in it."""

import ast
import builtins
import doctest
import inspect
import io
import re
import sys
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from bayesgrade.core import codec
from bayesgrade.core.errors import Failure, Stopped
from bayesgrade.core.proxy import Proxy
from bayesgrade.core.surroundings import GENERATORS, set_state, state_of
from bayesgrade.formats.assignment import SourceNotebook, TestCase
from bayesgrade.kernel import namespace, rewriting
from bayesgrade.kernel.explaining import WrongOutput, explained
from bayesgrade.kernel.link import FromTheStudent, StudentLink
from bayesgrade.loader import notebook_shims
from bayesgrade.loader.printed import Printed
from bayesgrade.loader.syntax import parse

NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:float|u?int|str_)\d*\(([^()]*)\))")
MOST_PRINTED_LINES = 3


class Unsafe(Exception):
    pass


class Tester:
    def __init__(
        self,
        notebook: SourceNotebook,
        files: Mapping[str, bytes],
        words: Collection[str],
        seed: int,
        relay: Callable[[bytes], bytes],
    ) -> None:
        """`words` are all those in the student's code. It is sent no name that it cannot want."""
        self._notebook, self._words, self._set_up = notebook, {*words}, 0
        self.link = link = StudentLink(notebook, relay)
        link.given = files.keys()
        link.mirror.write(files if notebook.shares_files else {})
        redefined = {name for cell in notebook.cells if cell.role != "test" for name in cell.binds}
        self._names = namespace.Namespace(link, redefined)
        notebook_shims.reset(seed)
        namespace.install(link, self._names, {n: c for n, c in files.items() if n.endswith(".py")})
        self._has_their_file = False
        if notebook.shares_files:
            sys.addaudithook(self._refuse_their_pickles)

    def test(
        self, place: int, number: int, allowed: Collection[str] | None, wants_calls: bool
    ) -> dict[str, object]:
        """Runs one case of the test cell at `place`. `allowed` is None for the model answer."""
        self._catch_up(place, allowed)
        cell, link, names = self._notebook.cells[place], self.link, self._names
        case, file, own = cell.cases[number], f"<test: {place}.{number}>", dict(dict.items(names))
        names.shared = self._words.intersection(case.shared)
        names.owned = self._notebook.function_globals
        rewriting.latest.clear()
        found = dict[str, object](share=0)
        with redirect_stdout(said := _Said()), redirect_stderr(complaint := _Said()):
            try:
                self._begin()
                found["share"] = self._run(case, file)
                if complaint.size and case.kind == "cell":
                    found = {"share": 0, "details": [["", complaint.text()]]}
            except BaseException as error:
                found |= self._failure(error, case, file, said.text())
        if case.kind != "cell":  # as in otter, one case leaves no names behind for the next
            dict.clear(names)
            dict.update(names, own)
        self._hand_over(cell.binds)
        if wants_calls and (found["share"] != 1 or allowed is None):
            calls: list[list[object]] = [
                [c.name, [*c.arguments[0]], c.value, c.arguments[1]]
                for c in link.calls
                if c.arguments
            ]
            calls += ([s.name, None, s.value, {}] for s in link.seen if not s.arguments)
            found["calls"] = [call for call in calls if codec.is_data(call)]
        return found | {"needs": sorted(link.needs), "has_lent_a_class": link.has_lent_a_class}

    def stand_in(self, place: int) -> bool:
        """Runs the instructor's solution here, and lends what it defines to the student's code."""
        self._catch_up(place + 1, None)
        cell, self.link.hides_code = self._notebook.cells[place], True
        self._names.shared = ()
        try:
            with redirect_stdout(Printed()):
                self._begin()
                self._execute(cell.source, f"<solution: {place}>")
        except BaseException:
            return False
        finally:
            self._hand_over(
                [*cell.binds, *(w for line in cell.setup for w in re.findall(r"\w+", line))]
            )
        return True

    def _catch_up(self, place: int, allowed: Collection[str] | None) -> None:
        """Makes the tests' own copies of the imports and helpers in the cells before `place`."""
        self.link.begin(None)
        self._names.shared = ()
        for number, cell in enumerate(self._notebook.cells[self._set_up : place], self._set_up):
            for name in cell.binds if cell.role != "test" else ():
                dict.pop(self._names, name, None)
            for part, code in enumerate(cell.setup):
                with suppress(Exception, Stopped), redirect_stdout(Printed()):
                    self._execute(code, f"<test: setup {number}.{part}>")
        self._set_up = max(self._set_up, place)
        self.link.begin(allowed)

    def _begin(self) -> None:
        """Takes the student's files, and their random generators if the assignment seeds those."""
        if self._notebook.shares_random and self._notebook.is_seeded:
            for generator, state in zip(GENERATORS, self.link("generators"), strict=False):
                with suppress(Exception):
                    set_state(generator, state)
        elif self._notebook.shares_files:
            self.link("names")

    def _hand_over(self, wanted: Collection[str]) -> None:
        """Gives the student's later cells the names that they use, as one kernel would."""
        names = self._names
        names.shared = names.owned = self._words.intersection(wanted)
        for name in names.shared:
            if dict.__contains__(names, name):
                names[name] = names[name]
        with suppress(Exception), redirect_stdout(Printed()):
            self.link.end([*map(state_of, GENERATORS)] if self._notebook.shares_random else [])

    def _run(self, case: TestCase, file: str) -> float:
        """The share of the case's points that it earns, unless it raises."""
        if case.kind == "doctest":
            self._run_doctest(case, file)
            return 1
        value = self._execute(case.source, file)
        if case.kind == "function":
            test = self._names[re.findall(r"^def (\w+)", case.source, re.M)[0]]
            wanted = inspect.signature(test).parameters
            test(
                **{name: self._names if name == "env" else self._names.get(name) for name in wanted}
            )
            return 1
        return _partial_credit(value, case)

    def _execute(self, source: str, file: str) -> object:
        """Gives the value of the last statement, as a notebook would show it."""
        parsed = parse(source)
        for broken in parsed.broken:
            raise SyntaxError(broken.reason)
        for name, text in parsed.written.items():
            Path(name).write_text(text, encoding="utf-8")
        body = rewriting.rewritten(ast.Module(parsed.nodes, []), source, file).body
        last = body[-1] if body and isinstance(body[-1], ast.Expr) else None
        exec(compile(ast.Module(body[: -1 if last else None], []), file, "exec"), self._names)
        value = last and eval(compile(ast.Expression(last.value), file, "eval"), self._names)
        return None if re.search(r";\s*(#.*\s*)*\Z", source) else value

    def _run_doctest(self, case: TestCase, file: str) -> None:
        examples = doctest.DocTestParser().get_examples(case.source)
        lines = [""] * (case.source.count("\n") + 1)
        for example in examples:
            own = example.source.splitlines()
            lines[example.lineno : example.lineno + len(own)] = own
        tree = rewriting.rewritten(ast.parse(source := "\n".join(lines)), source, file)
        sys.displayhook = sys.__displayhook__
        for example in examples:
            last = example.lineno + example.source.count("\n")
            nodes = [node for node in tree.body if example.lineno < node.lineno <= last]
            with redirect_stdout(output := io.StringIO()):
                try:
                    exec(
                        compile(
                            ast.Interactive(nodes or [ast.parse("pass").body[0]]), file, "single"
                        ),
                        self._names,
                    )
                except Exception as error:
                    if not (example.exc_msg or "").startswith(type(error).__name__):
                        raise
                    continue
                finally:
                    vars(builtins).pop("_", None)
            if not self._is_as_wanted(example, got := output.getvalue()):
                raise WrongOutput(got, example.want, example.lineno + 1)

    def _is_as_wanted(self, example: doctest.Example, got: str) -> bool:
        flags = sum(flag for flag, is_on in example.options.items() if is_on)
        matches = doctest.OutputChecker().check_output
        if matches(example.want, got if got.endswith("\n") or not got else f"{got}\n", flags):
            return True
        # The expected output may have been stored by another major version of NumPy.
        wanted, got = (NUMPY_SCALAR.sub(r"\1\2", text) for text in (example.want, got))
        return matches(wanted, got, flags) and self.link.may("any NumPy's output")

    def _failure(
        self, error: BaseException, case: TestCase, file: str, said: str
    ) -> dict[str, object]:
        doubt, raised = self.link.doubt, vars(error).get("raised_by_student")
        if isinstance(error, Stopped) and isinstance(error.reason, Failure):
            return {"details": [[d.label, d.text] for d in error.reason.details()]}
        if raised and raised.flag:
            doubt = raised.flag.text
        elif isinstance(error, Unsafe | ImportError) and not raised:
            doubt = f"{type(error).__name__}: {error}"
        details = [["", "The test fails."]]
        with suppress(Exception, Stopped), warnings.catch_warnings(action="ignore"):
            details = [[*detail] for detail in explained(error, case, file, self.link) if detail[1]]
        lines = [line for line in said.splitlines() if line.strip()][-MOST_PRINTED_LINES:]
        details += [["Hint", text] for text in ("\n".join(lines), case.message) if text]
        missing = error.name if isinstance(error, NameError) else None
        if raised and raised.error.kind == "NameError":
            missing = "".join(re.findall(r"'(\w+)'", raised.error.summary)[:1])
        return {"details": details, "doubt": doubt, "missing": missing or ""}

    def _refuse_their_pickles(self, event: str, arguments: Sequence[Any]) -> None:
        """To unpickle a student's file here would run their code beside the tests."""
        if event == "open" and self.link.received and isinstance(arguments[0], str | Path):
            is_read = arguments[1] is None or "r" in str(arguments[1])
            names = {Path(name).name for name in self.link.received}
            self._has_their_file |= is_read and Path(arguments[0]).name in names
        elif event == "pickle.find_class" and self._has_their_file:
            raise Unsafe("the test unpickles a file of the student's")


class _Said(Printed):
    """What the test itself prints, which is often a hint."""

    def write(self, text: str) -> int:
        return len(text) if type(text) is FromTheStudent else super().write(text)


def _partial_credit(value: object, case: TestCase) -> float:
    """As in nbgrader, a cell whose value looks like a number earns that many points."""
    try:
        points = float("" if type(value) is Proxy or isinstance(value, str) else repr(value))
    except ValueError:
        return 1
    if points > case.points:
        raise Unsafe(f"the cell's value, {points:g}, is more than its points")
    return points / case.points if 0 <= points < case.points else 1

"""Finding the faulty line of one failing task, whichever kind of course it is from."""

import ast
import time
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from bayesgrade.core import limits
from bayesgrade.core.distance import PLAINLY_WRONG
from bayesgrade.core.errors import Failure
from bayesgrade.core.findings import Finding, Repair
from bayesgrade.core.proxy import pickled
from bayesgrade.core.report import TaskResult, printable
from bayesgrade.course.course import digest_of
from bayesgrade.loader.workbench import Probe
from bayesgrade.repair import wording
from bayesgrade.repair.behaviour import behaviour_of
from bayesgrade.repair.code import Code, Span, as_script, diff, edited, is_editable, text_of
from bayesgrade.repair.right_answers import pieces_in
from bayesgrade.repair.search import Candidate, Problem, Search, Version
from bayesgrade.repair.slips import Vocabulary
from bayesgrade.sandbox.workbench import Reached, RemoteWorkbench

MOST_IN_A_BEHAVIOUR = 30


class Suspect(Protocol):
    """A failing task, with the ways to run its code."""

    result: TaskResult
    main: str
    """The file that it is in."""
    function: str
    """The function that it is about, if there is just one."""
    is_cheap: bool

    def probes(self) -> tuple[list[Probe], list[Probe]]:
        """Calls that are the same for every student: some of the checks', and any others."""

    def right_answers(self) -> list[str]:
        """The source of the course's own."""

    def workbench(self, code: Code) -> RemoteWorkbench: ...

    def judge(self, code: Code, *, is_thorough: bool) -> list[Probe] | None:
        """None if the task passes its checks, and otherwise the calls that it failed on.

        If it `is_thorough`, it must pass on fresh inputs too, and spoil no task that had passed.
        """


@dataclass
class Progress:
    """One student's code, with the repairs so far. A later task may need an earlier one's."""

    written: Code
    code: Code
    findings: list[Finding] = field(default_factory=list)


def find(
    suspect: Suspect, progress: Progress, classmates: Sequence[str], time_factor: float
) -> Finding:
    """`classmates` are the source of right answers, for a task that needs more than one edit."""
    inquiry = _Inquiry(suspect, progress, time_factor)
    with suppress(Failure), closing(inquiry.workbench):
        inquiry.run(classmates)
    return wording.with_the_raising_line(inquiry.finding, suspect.result, progress.written)


class _Inquiry:
    def __init__(self, suspect: Suspect, progress: Progress, time_factor: float) -> None:
        self._suspect, self._progress, self._code = suspect, progress, progress.code
        self.finding = Finding(suspect.result.name)
        self._usual, self._others = suspect.probes()
        self._probes: list[Probe] = []
        self._found: list[tuple[float, Reached]] = []
        self._spans: list[Span] = []
        self.workbench = suspect.workbench(self._code)
        seconds = limits.REPAIR_SECONDS if suspect.is_cheap else limits.COSTLY_REPAIR_SECONDS
        self._end = time.thread_time() + seconds * time_factor
        self.workbench.seconds_left = lambda: self._seconds_left() + seconds * time_factor / 4

    def run(self, classmates: Sequence[str]) -> None:
        suspect, failed = self._suspect, list[Probe]()
        if suspect.result.status != "too_slow":  # or that would take all of its time limit again
            if (judged := suspect.judge(self._code, is_thorough=False)) is None:
                self._share_an_earlier_repair()
                return
            failed = judged
        problem = self._problem(failed)
        if not problem.statements or not _has_working(problem.statements.values()):
            return
        search = Search(problem, lambda: self._seconds_left() <= 0)
        own = [piece for source in suspect.right_answers() for piece in pieces_in(source)]
        found = search.one_edit(own)
        is_slip = bool(found) and found[0].count == 1
        if not found and suspect.is_cheap:
            others = (piece for source in classmates for piece in pieces_in(source))
            found = search.several_edits([*own, *others])
        if found:
            self._report(problem, found, is_slip)

    def _problem(self, failed: list[Probe]) -> Problem:
        suspect, code = self._suspect, self._code
        loaded, names, modules = self.workbench.statements()
        self._spans = [(s.place, s.first, s.last) for s in loaded]
        numbers = {self._spans[n]: n for n in reversed(range(len(loaded))) if loaded[n].is_suspect}
        texts = {n: text_of(code, span) for span, n in numbers.items() if is_editable(code, span)}
        texts = dict(sorted(texts.items())[-limits.REPAIR_STATEMENTS :])
        self._note_behaviour([texts[number] for number in sorted(texts)])

        # A change to the arguments is taken to be the fault only if the value is right.
        calls = self._add([p if p.wanted is None else p._replace(after=None) for p in failed])
        if all(self._found[number][0] < 1e-6 for number in calls):
            calls += self._add([probe for probe in failed if probe.after is not None])
        self._add(self._usual)
        strict = self._add(self._others)
        far = [own for own, _ in self._found]
        worst = max(calls or [0], key=lambda n: far[n] if far else 0)
        if not (calls and far[worst] > 1e-12):
            plain = (n for n, own in enumerate(far) if own >= PLAINLY_WRONG)
            worst = next(plain, max(range(len(far)), key=far.__getitem__, default=0))
        failing = worst if far and far[worst] > 1e-12 else None
        reached = self._found[worst][1] if far else set()
        lines = {
            n: {
                line - self._spans[n][1] + 1
                for place, line in reached
                if place == self._spans[n][0]
            }
            for n in texts
            if any(place in code for place, _ in reached)
        }
        words = Vocabulary(names, modules)
        problem = texts, lines, self._probes, far, failing, words, self.workbench, self._judge
        return Problem(*problem, suspect.is_cheap, strict)

    def _note_behaviour(self, texts: list[str]) -> None:
        probes = [*self._usual, *self._others]
        probes = probes[:: len(probes) // MOST_IN_A_BEHAVIOUR + 1]
        behaviour = behaviour_of(self.workbench.answers(probes), [p.wanted for p in probes])
        inputs = digest_of(pickled(probe[:2]) for probe in probes)
        imports = [text_of(self._code, span) for span in self._spans]
        draft = wording.draft(self._suspect.function, imports, texts)
        self.finding = replace(self.finding, behaviour=behaviour, inputs=inputs, draft=draft)

    def _add(self, probes: Sequence[Probe]) -> list[int]:
        """Gives their numbers."""
        first = len(self._probes)
        self._found += self.workbench.add(probes)[: len(probes)] if probes else []
        self._probes += probes
        return [*range(first, len(self._probes))]

    def _judge(self, version: Version) -> list[int] | None:
        self.workbench.close()  # only one child may be alive at a time
        started = time.monotonic() - time.thread_time()
        failed = self._suspect.judge(self._with(version), is_thorough=True)
        self._end -= time.monotonic() - time.thread_time() - started  # the time in its children
        if failed is None:
            return None
        return self._add([p if p.wanted is None else p._replace(after=None) for p in failed])

    def _with(self, version: Version) -> Code:
        return edited(self._code, {self._spans[number]: text for number, text in version.items()})

    def _seconds_left(self) -> float:
        return self._end - time.thread_time() - self.workbench.used()

    def _report(self, problem: Problem, found: list[Candidate], is_slip: bool) -> None:
        best, progress = found[0], self._progress
        progress.code = self._with(best.version)
        changed = {self._spans[number]: text for number, text in best.version.items()}
        statements = [
            (span, changed.get(span) or text_of(self._code, span)) for span in self._spans
        ]
        source = as_script(self._code, statements, self._suspect.main)
        difference = printable(diff(self._code, progress.code), limits.FEEDBACK)
        repair = Repair(best.count, source, difference, wording.change(best))
        places = wording.places(
            found, problem.statements, self._spans, self._code, progress.written
        )
        where, excerpts = wording.shown(places, progress.written)
        self.finding = replace(
            self.finding, where=where, excerpts=excerpts, repair=repair, is_slip=is_slip
        )

    def _share_an_earlier_repair(self) -> None:
        """The latest repair has mended this task too, as when the two share a helper."""
        earlier = [finding for finding in self._progress.findings if finding.repair]
        if earlier and self._suspect.judge(self._code, is_thorough=True) is None:
            self.finding = replace(earlier[-1], task=self.finding.task, behaviour=[], draft="")


def _has_working(statements: Collection[str]) -> bool:
    """An answer that is typed in, or that ignores its arguments, has no slip in it to find."""
    return any(map(_names_in, statements))


def _names_in(text: str) -> bool:
    nodes = [*ast.walk(ast.parse(text))]
    used = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return bool(used & parameters if parameters and len(nodes) < 25 else used)

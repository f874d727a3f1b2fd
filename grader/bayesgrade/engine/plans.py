"""The calls that a check will make, which are worked out once for a whole class.

A class shares one seed, so each case makes the same first call for every student. Knowing those
calls saves time twice. The sandbox can make many of them in one trip. And if a reply is the same,
byte for byte, as one that has passed its case before, the test need not be run on it again.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, repeat, takewhile

from bayesgrade.authoring.cases import FEW, Case
from bayesgrade.authoring.check import Check, Plan
from bayesgrade.authoring.function import Function, packed
from bayesgrade.authoring.running import first_calls
from bayesgrade.authoring.task import Task
from bayesgrade.core.errors import CannotSend
from bayesgrade.submission.work import Work

MOST_REMEMBERED = 100
"""For each case. A service runs for months, and a random function never repeats its reply."""


def in_time(work: Work, cases: Sequence[Case]) -> Iterator[Case]:
    """Slow but right work must not run out of time for being given a hundred inputs."""
    drawn = 0
    for case in cases:
        drawn += case.is_drawn
        if drawn > FEW and work.is_running_late():
            return
        yield case


def with_replies(
    work: Work, check: Check, task: Task, cases: Sequence[Case]
) -> Iterator[tuple[Case, bytes]]:
    """The cases that there is time for, each with a digest of its reply if that has come early.

    Planning sets the check's fixtures up, so call this before running the check.
    """
    digests = work.look_ahead(task, _planned_calls(check, task, cases))
    return zip(in_time(work, cases), chain(digests, repeat(b"")), strict=False)


def with_passes(
    work: Work, check: Check, f: Function, cases: Iterable[tuple[Case, bytes]]
) -> Iterator[tuple[Case, bool]]:
    """Says whether each case is known to pass. The caller runs the rest, up to a failure."""
    for case, digest in cases:
        passed = check.plans[case].passed if digest else set()
        yield case, digest in passed
        if work.has_kept_to_plan() and len(passed) < MOST_REMEMBERED and _is_plain_pass(f):
            passed.add(digest)


def _is_plain_pass(f: Function) -> bool:
    """Whether the case has left nothing for the report, which a student who skips it would lose."""
    return not (f.notes or f.inherited or f.changed or any(r.printed for r in f.results[-1:]))


def _planned_calls(check: Check, task: Task, cases: Sequence[Case]) -> Iterator[bytes]:
    """They end at the first case that does not begin by calling the task's function."""
    if task.is_result or not task.is_cheap():
        return
    if new := [case for case in cases if case not in check.plans]:
        plans = {case: Plan(b"", set()) for case in new}
        with suppress(CannotSend):  # the call itself will report this
            for case, arguments in first_calls(check, task, new).items():
                plans[case] = Plan(packed(arguments), set())
        check.plans.update(plans)
    yield from takewhile(bool, (check.plans[case].call for case in cases))

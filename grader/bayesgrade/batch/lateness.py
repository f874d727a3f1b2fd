"""How late a piece of work is, from the policy, `manual.csv` and what the LMS says."""

import math
from collections.abc import Sequence
from datetime import datetime

from bayesgrade.batch.manual import MANUAL
from bayesgrade.formats.times import read_time
from bayesgrade.integrations.gradebook import Arrival
from bayesgrade.marks.policy import Extension, Policy


def lateness(
    policy: Policy,
    exercise: str,
    arrival: Arrival,
    submitted: datetime | None,
    extensions: Sequence[Extension],
) -> tuple[float, str]:
    """Gives the days late, and a reason if they are unknown and that matters to the mark.

    `submitted` is a time from `manual.csv`, and `extensions` are the policy's for this work.
    """
    granted, until = [*extensions], read_time(arrival.extension)
    if until and 1970 < until.year < 9000:
        granted.append(Extension(student="", until=until))
    due, moment = policy.deadline(exercise, granted), submitted or read_time(arrival.time)
    days, problem, extra = 0.0, "", _days_granted(policy, exercise, extensions)
    if due and moment:
        days = policy.days_late(moment, due)
        if days and arrival.extension and not granted:
            problem = (
                f"Moodle gives it an extension, whose end, {arrival.extension[:60]!r}, cannot be "
                "read. Put the extension in the policy."
            )
    elif not due and (arrival.time or submitted):
        problem = f"the policy has a rule for late work, but no due date for {exercise}."
    elif arrival.time:
        problem = (
            f"its time, {arrival.time[:60]!r}, cannot be read. Enter it under submitted in "
            f"{MANUAL}."
        )
    elif arrival.days_late and not extra:
        days = arrival.days_late
    elif arrival.is_time_unknown:
        problem = "its time is not known. Export the worksheet again, and give it as --gradebook."
    elif arrival.is_flagged_late and policy.late.has_rule():
        if not extra:
            days = policy.late.flagged_days
        elif extra < policy.late.flagged_days:
            problem = (
                "it is flagged as late, and its extension is shorter than flagged_days. Enter its "
                f"time under submitted in {MANUAL}."
            )
    return days, problem if policy.late.has_rule() else ""


def _days_granted(policy: Policy, exercise: str, extensions: Sequence[Extension]) -> float:
    """The longest extension, rounded up to whole days."""
    due, end = policy.deadline(exercise, []), policy.deadline(exercise, extensions)
    if not (due and end):  # a new date is taken to be long enough, as nothing can measure it
        return max((math.inf if e.until else math.ceil(e.days or 0) for e in extensions), default=0)
    if policy.instant(end) <= policy.instant(due):
        return 0
    return max(policy.days_late(end, due), 1)

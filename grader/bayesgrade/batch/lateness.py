"""How late a piece of work is, from the policy, `manual.csv` and what the LMS says."""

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
    days, problem = 0.0, ""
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
    elif arrival.days_late and not extensions:
        days = arrival.days_late
    elif arrival.is_time_unknown:
        problem = "its time is not known. Export the worksheet again, and give it as --gradebook."
    elif arrival.is_flagged_late and not extensions and policy.late.has_rule():
        days = policy.late.flagged_days
    return days, problem if policy.late.has_rule() else ""

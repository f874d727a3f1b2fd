"""What a student is shown of their mark. The pages, the API and the archives all use this."""

from dataclasses import replace

from bayesgrade.core.report import MarkInForce, Report, printable
from bayesgrade.marks import wording
from bayesgrade.service.records import ScoredAttempt, StudentRecord

HELD = "Scores and marks are held back until the staff release them."
NO_ATTEMPT = "This uses no attempt, and changes no mark."


def remarks(record: StudentRecord, *, for_staff: bool = False) -> list[str]:
    """How the mark came about."""
    return [HELD] if record.assignment.is_held and not for_staff else wording.remarks(record.mark)


def report_on(
    record: StudentRecord, entry: ScoredAttempt, *, for_staff: bool = False
) -> Report | None:
    """An upload's report, headed by the mark in force. It is None until there is one to show."""
    if not (report := entry.report):
        return None
    mark, days = record.mark, entry.upload.days_late
    lines = [f"This came {days} day(s) late."] if days else []
    if not entry.is_attempt:
        lines = [NO_ATTEMPT]
    if record.assignment.is_held and not for_staff:
        return wording.without_scores(report, [*lines, HELD])
    if entry is record.counted and entry.scores:
        return wording.with_mark(report, mark)

    in_force, own = wording.headline(mark), record.tally(entry)
    headline = "no attempt" if report.is_blank else "not graded"
    if not entry.scores:
        headline = "not counted yet"
        lines.append("The exercise has changed. This counts once staff have confirmed the change.")
    if entry.is_attempt and own.so_far is not None:
        so_far = "" if own.is_settled else " so far"
        headline = f"{own.so_far} of {mark.most}{so_far} for this upload (the mark is {in_force})"
    if record.counted and record.counted is not entry:
        number = record.counted.attempt.number
        how = "The marker has set the mark" if mark.override else f"Upload {number} counts"
        lines.append(f"{how}: {in_force}.")
    for answer in (answer for answer in own.written if answer.upload is entry.upload):
        lines += wording.on_an_answer(answer)
    if mark.final is not None and any(answer.upload is entry.upload for answer in mark.to_mark):
        lines.append("This upload may take its place, once a person has marked its answer.")
    for decision in record.in_force:
        if decision.kind == "comment" and decision.upload == entry.upload.key:
            lines.append(f"From the marker: {printable(decision.text)}")
    tasks = wording.given_by_hand(own)
    return replace(report, mark=MarkInForce(headline, mark.final, mark.most, lines, tasks))

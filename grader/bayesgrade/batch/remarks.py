"""Remarks for staff about their own input, where it had no effect or seems to be missing."""

from collections.abc import Collection, Iterator, Sequence

from bayesgrade.batch.manual import MANUAL
from bayesgrade.batch.marking import ClassMarking
from bayesgrade.batch.term import Term
from bayesgrade.integrations.gradebook import Gradebook
from bayesgrade.integrations.systems import system
from bayesgrade.marks.final import Mark
from bayesgrade.marks.student import Student


def on_strays(
    marker: ClassMarking, marks: Sequence[Mark], gradebook: Gradebook | None
) -> Iterator[tuple[str, bool]]:
    """Remarks on rows and extensions that match nobody, each with whether a mark may be wrong."""
    for row in marker.stray_rows:
        yield (
            f"{MANUAL} has a row for {row.student or 'no student'} and {row.exercise}, who is not "
            "among the submissions. Correct the row, or remove it.",
            any(each.decision.kind != "comment" for each in row.entered),
        )
    if strays := marker.stray_extensions:
        # An extension may be granted before the work is in, so a typo matters only once work is
        # late.
        late = {mark.exercise for mark in marks if mark.days_late and marker.policy.late.has_rule()}
        unknown = [e for e in strays if not (gradebook and _lists(gradebook, str(e.student)))]
        may_matter = any(late and e.exercise in (None, *late) for e in unknown)
        names = "; ".join(dict.fromkeys(str(extension.student) for extension in strays))
        advice = " Some work is late, so check that none of them is misspelt." if may_matter else ""
        yield (
            f"These have an extension, but are not among the submissions: {names}.{advice}",
            may_matter,
        )


def on_earlier_decisions(term: Term, marker: ClassMarking, marks: Sequence[Mark]) -> Iterator[str]:
    """Remarks on the comments and acceptances in `manual.csv` that no longer count."""
    hidden, lapsed = [], []
    for mark in marks:
        made = marker.decisions(term.people[mark.student.key], mark.exercise)
        for decision in (decision for decision in made if not decision.is_withdrawn):
            if decision.kind == "comment" and decision not in mark.decisions:
                hidden.append(f"{mark.student.key}, {mark.exercise}")
            elif decision.kind == "accept" and mark.counted and mark.counted.upload.scores:
                flags = mark.counted.upload.scores.flags
                if any(flag in flags for flag in mark.flags):
                    lapsed.append(f"{mark.student.key}, {mark.exercise}")
    if hidden:
        yield (
            f"Comments that were for earlier work are not shown to the student ({len(hidden)}): "
            f"{'; '.join(hidden)}. To keep one, add a space and * to its end in {MANUAL}."
        )
    if lapsed:
        yield (
            f"The work or its flags have changed since you accepted it ({len(lapsed)}): "
            f"{'; '.join(lapsed)}. To accept it again, add * to its cell in {MANUAL}."
        )


def on_missing_times(term: Term, marker: ClassMarking, marks: Collection[Mark]) -> Iterator[str]:
    late, untimed = marker.policy.late, []
    for mark in (mark for mark in marks if mark.counted and late.has_rule()):
        person = term.people[mark.student.key]
        arrival, row = person.work[mark.exercise].arrival, marker.row(person, mark.exercise)
        is_waiting = mark.counted and mark.counted.upload.late_problem
        if not (arrival.time or is_waiting or (row and row.submitted)):
            untimed.append(mark.student)
    if lms := next((system(s.lms) for s in untimed if system(s.lms).flags_late_work), None):
        yield (
            f"A {lms.title} download has no times. Work that it flags as late counts as "
            f"{late.flagged_days:g} day(s) late, unless {MANUAL} has its time."
        )
    elif untimed:
        yield (
            f"{len(untimed)} submission(s) have no time, and count as on time. To apply a penalty, "
            f"give the policy a due date, and enter the late times under submitted in {MANUAL}."
        )


def on_drafts(students: Sequence[Student], gradebook: Gradebook | None) -> Iterator[str]:
    lms = next((system(s.lms) for s in students if system(s.lms).has_drafts), None)
    if lms and not gradebook:
        yield (
            f"A {lms.title} download includes drafts, and only its worksheet shows which those "
            "are. Until you give that with --gradebook, new work counts as submitted."
        )


def on_other_questions(term: Term, marker: ClassMarking, marks: Sequence[Mark]) -> Iterator[str]:
    """Remarks on written marks whose column is now for another question."""
    moved = []
    for mark in marks:
        row = marker.row(term.people[mark.student.key], mark.exercise)
        filled = {e.decision.subject for e in row.entered if e.cell} if row else set()
        for answer in mark.counted.written if mark.counted and not mark.override else ():
            place, given = str(answer.question.number), answer.decision
            is_unused = place in filled and answer.waiting and not answer.is_marked_before
            if is_unused or (given and given.subject != place):
                moved.append(f"{mark.student.key}, {mark.exercise}")
    if rows := [*dict.fromkeys(moved)]:
        yield (
            f"The written questions have changed since these were marked ({len(rows)}): "
            f"{'; '.join(rows)}. Each mark stays with the question that it was given for. To give "
            f"a cell of {MANUAL} to the question that now has its column, change it or add *."
        )


def _lists(gradebook: Gradebook, name: str) -> bool:
    return name in gradebook.by_id or bool(gradebook.rows_of(Student(name, name)))

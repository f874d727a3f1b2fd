"""Final marks: each raw score, with what people have decided and any penalty for lateness."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from bayesgrade.errors import UsageError
from bayesgrade.formats.spreadsheet import as_text
from bayesgrade.marks.manual import MANUAL, Manual, read_time
from bayesgrade.marks.policy import Extension, Policy
from bayesgrade.marks.student import Student
from bayesgrade.report import Report, round_points

WRITTEN_UNMARKED = "the written answer is not marked yet"


@dataclass(frozen=True)
class Mark:
    student: Student
    report: Report
    final: float | None = None
    """None while it waits for a person."""
    most: float | None = None
    days_late: float = 0
    waiting: Sequence[str] = ()
    """What a person has to do."""
    remarks: Sequence[str] = ()
    """For the student."""
    is_by_hand: bool = False


def final_marks(
    students: Sequence[Student],
    reports: Mapping[str, list[Report]],
    policy: Policy,
    manual: Sequence[Manual],
    times: Mapping[str, str],
    say: Callable[[str], None],
) -> list[Mark]:
    """`times` are as the LMS wrote them, by student."""
    directory = _Directory(students)
    entries: dict[str, dict[str, Manual]] = defaultdict(dict)
    for entry in manual:
        if student := directory.called(entry.student, MANUAL):
            if entry.exercise in entries[student.key]:
                raise UsageError(f"{MANUAL} has two rows for {student.key} and {entry.exercise}.")
            entries[student.key][entry.exercise] = entry
        else:
            say(f"{MANUAL} has a row for {entry.student}, who is not among the submissions.")
    granted: dict[str | None, list[Extension]] = defaultdict(list)
    for extension in policy.extensions:
        owner = directory.called(str(extension.student), "The policy")
        granted[owner.key if owner else None].append(extension)
    if absent := [str(extension.student) for extension in granted[None]]:
        say(f"These have an extension, but are not among the submissions: {'; '.join(absent)}.")

    marks, untimed = [], 0
    for student in sorted(students, key=lambda student: student.key):
        own = entries[student.key]
        for report in _with_overridden(policy, reports[student.key], own):
            entry = own.get(report.exercise, Manual())
            extensions = [e for e in granted[student.key] if e.exercise in (None, report.exercise)]
            time = times.get(student.key, "")
            mark = mark_of(student, report, policy, extensions, entry, time)
            remarks = [*mark.remarks, *_comments(policy, mark, reports[student.key], own)]
            is_by_hand = entry.written is not None or entry.override is not None
            marks.append(replace(mark, remarks=remarks, is_by_hand=is_by_hand))
            untimed += _has_deadline(policy, report.exercise) and not (entry.submitted or time)
    if untimed and any(student.lms == "canvas" for student in students):
        say(
            "A Canvas download has no times. Work that it flags as late counts as "
            f"{policy.late.flagged_days:g} day(s) late, unless {MANUAL} says when it came."
        )
    elif untimed:
        say(
            f"{untimed} submission(s) have no time, and count as on time. Give Moodle's worksheet "
            f"with --gradebook, or enter times in {MANUAL}."
        )
    return marks


class _Directory:
    def __init__(self, students: Sequence[Student]) -> None:
        self._by_key = {key: s for s in students for key in (as_text(s.key), s.key)}
        self._by_id = {s.id: s for s in students if s.id}
        self._by_name = {name: s for s in students if s.id for name in _spellings(s.name)}

    def called(self, name: str, where: str) -> Student | None:
        """By folder of results, or by the LMS's id, which outlasts a change of name."""
        if found := self._by_key.get(name) or self._by_id.get(name.rpartition("_")[2]):
            return found
        # A namesake may have yet to hand anything in, so even one match is no proof.
        for student in filter(None, map(self._by_name.get, _spellings(name))):
            raise UsageError(
                f"{where} gives only a name, {name}. Use the id, such as {student.id}."
            )
        return None


def _spellings(name: str) -> tuple[str, str]:
    """Its words in any order, and run together."""
    words = re.findall(r"\w+", name.casefold())
    return " ".join(sorted(words)), "".join(words)


def _with_overridden(
    policy: Policy, reports: list[Report], entries: Mapping[str, Manual]
) -> list[Report]:
    """A person may say which exercise an unreadable file was for, by giving it a mark."""
    handed = {report.exercise for report in reports}
    named = [n for n, entry in entries.items() if n not in handed and entry.override is not None]
    known = [
        report for report in reports if report.exercise in policy.course.exercises or not named
    ]
    note, seed = "No work on this exercise could be read.", reports[0].seed
    return known + [Report(exercise=n, status="unreadable", seed=seed, notes=[note]) for n in named]


def _comments(
    policy: Policy, mark: Mark, reports: list[Report], entries: Mapping[str, Manual]
) -> list[str]:
    """A comment on an exercise that was not found goes on whatever was."""
    others = {report.exercise for report in reports} - {mark.report.exercise}
    found = [entries.get(name) for name in policy.course.exercises if name not in others]
    return [remark for entry in found if entry for remark in entry.remarks()]


def _has_deadline(policy: Policy, exercise: str) -> bool:
    late = policy.late
    return (
        bool(late.per_day or late.zero_after_days is not None)
        and exercise in policy.course.exercises
    )


def _days_late(
    student: Student,
    policy: Policy,
    exercise: str,
    extensions: Sequence[Extension],
    entry: Manual,
    time: str,
) -> float | str:
    """The days that count, or else why they cannot be told."""
    due, submitted = policy.deadline(exercise, extensions), entry.submitted or read_time(time)
    if due and submitted:
        return policy.days_late(submitted, due)
    if not _has_deadline(policy, exercise):
        return 0
    if not due and (time or entry.submitted):
        return f"the policy has a rule for late work, but no due date for {exercise}."
    if time:
        return f"its time, {time[:60]!r}, cannot be read. Enter it under submitted in {MANUAL}."
    return policy.late.flagged_days if student.is_flagged_late and not extensions else 0


def mark_of(
    student: Student,
    report: Report,
    policy: Policy,
    extensions: Sequence[Extension],
    entry: Manual,
    time: str = "",
) -> Mark:
    """`extensions` are those that this student has for this exercise."""
    if report.exercise not in policy.course.exercises:
        return Mark(student, report, waiting=report.review)
    days = _days_late(student, policy, report.exercise, extensions, entry, time)
    written, late = policy.rules(report.exercise).written, policy.late
    most = round_points(policy.full_marks(report.exercise))
    if entry.override is not None:
        remark = f"Final mark: {round_points(entry.override)} of {most}, set by the marker."
        return Mark(student, report, round_points(entry.override), most, remarks=[remark])

    waiting = [*report.review, *([days] if isinstance(days, str) else [])]
    if written and entry.written is None:
        waiting.append(WRITTEN_UNMARKED)
    if waiting or report.score is None or isinstance(days, str):
        remark = "This mark is not final: a person has yet to look at the work."
        return Mark(student, report, None, most, waiting=waiting, remarks=[remark])

    earned = report.score + (entry.written or 0)
    is_too_late = late.zero_after_days is not None and days > late.zero_after_days
    final = round_points(0 if is_too_late else max(earned - most * late.per_day * days, 0))
    details = []
    if written:
        got = round_points(entry.written or 0)
        details.append(f"{got} of {round_points(written)} for the written answer")
    if final < round_points(earned):
        details.append(f"{round_points(earned - final)} off for {days:g} day(s) late")
    remarks = [f"Final mark: {final} of {most}, with {' and '.join(details)}."] if details else []
    return Mark(student, report, final, most, round_points(days), remarks=remarks)

"""From a raw score to a final mark: the policy and manual marks."""

import json
from dataclasses import replace

import pytest

from bayesgrade.batch.decisions import Ledger
from bayesgrade.batch.manual import read_manual
from bayesgrade.batch.marking import ClassMarking
from bayesgrade.batch.results import ResultsFolder
from bayesgrade.batch.term import StoredWork, Term
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import Answer, Report, TaskResult
from bayesgrade.integrations.gradebook import Arrival
from bayesgrade.marks.policy import read_policy
from bayesgrade.marks.scheme import schemes
from bayesgrade.marks.student import Student
from bayesgrade.marks.wording import by_hand, remarks
from bayesgrade.marks.work import Scores
from uploads import flags, reasons, report_of
from work import COURSE, EXAMPLE, write

LATE = """
timezone = "Europe/London"
late = { per_day = 0.1, zero_after_days = 3, grace_minutes = 10 }
exercises.bayes.due = 2027-03-26T17:00:00
"""
EXTENSION = '[[extensions]]\nstudent = "1"\n'
WRITTEN = "exercises.bayes.written = 2\n"
SEVEN = report_of(7, written="Because.")
ONE = Student("Student One_1", "Student One", "moodle", "1")
HEADER = "student,exercise,written,override,submitted,comment"


@pytest.fixture
def mark(tmp_path):
    """Each call marks one student in one results folder, whose pages show this `report`."""

    def mark(policy="", manual="", time="", report=SEVEN, header=HEADER, course=COURSE):
        write(tmp_path, {"policy.toml": policy, "manual.csv": f"{header}\n{manual}"})
        policy = read_policy(course, tmp_path / "policy.toml")
        rows = read_manual(tmp_path / "manual.csv", schemes(policy))
        person = (term := Term()).add(ONE)
        person.take_part_in([report.exercise])
        person.work[report.exercise] = StoredWork(
            repr(report), Scores.of(report), arrival=Arrival(time)
        )
        term.finish_showing()
        marker = ClassMarking(term, policy, rows, Ledger(ResultsFolder(course, tmp_path, [])))
        marker.note()
        return marker.marks()[-1]

    return mark


@pytest.mark.parametrize(
    ("time", "more", "final"),
    [
        ("2027-03-26 17:10", "", 7),
        ("2027-03-26 17:11", "", 6),
        ("2027-03-26T18:05+01:00", "", 7),
        ("Saturday, 27 March 2027, 5:01 PM", "", 5),
        ("2027-03-30 09:00", "", 0),
        # The clocks go forward on the 28th.
        ("2027-03-29 17:05", EXTENSION + "days = 3", 7),
        ("2027-03-29 17:30", EXTENSION + "days = 3", 6),
        ("2027-03-29 23:00", EXTENSION + "until = 2027-03-29", 7),
        ("2027-03-27 09:00", EXTENSION + "days = 3\nexercise = 'intervals'", 6),
        ("2027-03-27 09:00", "[[extensions]]\nstudent = 99\ndays = 3", 6),
        ("", "", 7),
        ("03/04/2027 09:00", "", None),
        ("Samstag, 27. März 2027, 17:01", "", None),
    ],
)
def test_lateness(mark, time, more, final):
    assert mark(LATE + more, time=time).final == final


@pytest.mark.parametrize(
    ("due", "time", "days"),
    [
        ("2026-10-31T20:00:00", "2026-11-01 19:30", 1),
        ("2026-10-31T20:00:00-04:00", "2026-11-02T00:30Z", 1),
        ("2026-10-31T20:00:00", "2026-11-01 20:01", 2),
        ("2027-03-13T20:00:00", "2027-03-14 20:00", 1),
        ("2027-03-13T20:00:00", "2027-03-14 20:30", 2),
        ("2026-11-01T01:30:00", "2026-11-01T01:10-05:00", 1),
    ],
)
def test_late_days_follow_the_courses_clock(mark, due, time, days):
    policy = f'timezone = "America/New_York"\nlate.per_day = 0.1\nexercises.bayes.due = {due}'
    assert mark(policy, time=time).days_late == days


def test_a_policy_that_is_nested_too_deeply_is_refused(mark):
    with pytest.raises(UsageError, match="nested too deeply"):
        mark("a = " + "[" * 1000 + "]" * 1000)


def test_a_manual_time_or_override_has_the_last_word(mark):
    assert mark(LATE, "1,bayes,,,26 Mar 2027 16:00,", time="2027-03-30 09:00").final == 7
    assert mark(LATE, "1,bayes,,9.5,,", time="2027-03-30 09:00").final == 9.5


@pytest.mark.parametrize(
    "report",
    [
        report_of(7, review=["too slow"]),
        Report(exercise="bayes", status="unreadable", seed=0, flags=flags(["cut off"])),
        Report(exercise="unknown", status="unreadable", seed=0, flags=flags(["cut off"])),
    ],
)
def test_flagged_work_has_no_final_mark_until_a_person_gives_one(mark, report):
    assert mark(report=report).final is None
    settled = mark(manual="1,bayes,,0,,", report=report)
    assert (settled.final, settled.waiting) == (0, [])


def test_a_mark_follows_the_id_through_a_change_of_name(mark):
    assert mark(manual="Old Name_1,bayes,,2,,").final == 2


def test_a_comment_reaches_a_student_whose_work_could_not_be_read(mark):
    unknown = Report(exercise="unknown", status="unreadable", seed=0, flags=flags(["cut off"]))
    assert (
        remarks(mark(manual="1,bayes,,,,Send it again", report=unknown))[-1]
        == "From the marker: Send it again"
    )


def test_a_late_rule_with_no_due_date_waits_for_a_person(mark):
    assert "no due date" in mark("late.per_day = 0.1", time="2027-03-30 09:00").waiting[0]


@pytest.mark.parametrize(
    ("policy", "manual", "words"),
    [
        ("[late]\nperday = 0.1", "", "late.perday: there is no such setting"),
        ("[late]\nper_day = 10", "", "late.per_day: .* less than or equal to 1"),
        ("[exercises.bays]", "", "no exercise is called bays"),
        ("[exercises.bayes.points]\nupdates = 1", "", "bayes has no task updates"),
        ("[exercises.bayes]\ndue = '1 Feb'", "", "due: write a date or time with no quotes"),
        ("timezone = 'Mars/Base'", "", "timezone"),
        (EXTENSION, "", "extensions.1: give either days or until"),
        (EXTENSION + "days = 1\nexercise = ''", "", "extensions.1: exercise is empty"),
        ("credit.mistakes.typo = 0.5", "", "no mistake is called typo"),
        ("exercises.bayes.rubric.typo = 1", "", "has no item typo"),
        (WRITTEN, "1,bayes,numbers typo,,,", "Its items are numbers, reason"),
        ("[late", "", "not valid TOML"),
        ("", "1,bayes,2,,,", "row 2: no policy gives .* exercises.bayes.written = 2"),
        ("", "1,bayes,,11,,", "row 2: override is '11', and must be 0 to 10"),
        ("", "1,bayes,,nan,,", "row 2: override"),
        ("", "1,bayes,,,01/02/2027 10:00,", "row 2: submitted"),
        ("", "1,bayes,,1,,\nStudent One_1,bayes,,,,hello", "two rows for Student One_1"),
        ("", '1,bayes,,,,"Good\n2,bayes,,0,,Copied', "quotation mark"),
        ("", '1,bayes,,,,"Good\n2,bayes,,0,,Copied"', "row 2: a quotation mark"),
        ("", "1,bayes,,7,5,,", "row 2: it has more values"),
        ("", "1,bayes,,,1 Feb 2027 16:00 EST,", "row 2: submitted"),
        ("", "1,bayes,,,Feb 2027 16:00,", "row 2: submitted"),
        ('[[extensions]]\nstudent = "One, Student"\ndays = 1', "", "Use the id, such as 1"),
    ],
)
def test_a_fault_is_refused_with_its_place(mark, policy, manual, words):
    with pytest.raises(UsageError, match=words):
        mark(policy, manual)


@pytest.mark.parametrize(
    ("header", "row", "final"),
    [
        (f"{HEADER},updated", "1,bayes,,,13/02/2027 17:05,,ask", 0),
        (HEADER, "1.0,bayes,,,2027/02/01,", 7),
        (HEADER, "1,bayes,,,2/2/2027 17:05,", 5),
        (HEADER, "1,bayes,,,1/31/27 5:05 PM,", 7),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(mark, header, row, final):
    policy = LATE.replace("03-26", "02-01")
    assert mark(policy, row, header=header).final == final


def test_a_misspelt_column_is_not_taken_for_the_markers_own(mark):
    with pytest.raises(UsageError, match="If that means override"):
        mark(manual="1,bayes,3", header="student,exercise,overide")


def test_a_written_mark_is_for_its_words_and_its_points(mark, tmp_path):
    assert (mark(WRITTEN).final, mark(WRITTEN).so_far) == (None, 7)
    assert mark(WRITTEN, "1,bayes,1.5,,,").final == 8.5
    assert (
        mark(WRITTEN, '1,bayes,"1,50",,,', report=report_of(10, written="Because.")).final == 11.5
    )
    assert mark(WRITTEN, "1,bayes,1.5,,,", report=report_of(10)).final == 11.5
    other = report_of(10, written="Other words.")
    assert "has changed" in mark(WRITTEN, "1,bayes,1.5,,,", report=other).waiting[0]
    assert mark(WRITTEN, "1,bayes,1.5*,,,", report=other).final == 11.5
    doubled = mark(WRITTEN.replace("2", "4"), "1,bayes,1.5*,,,", report=other)
    assert doubled.waiting == ["the written answer was given 1.5 of 2, and is now out of 4"]
    lines = json.loads((tmp_path / "decisions.json").read_bytes())
    assert len(lines) == 2
    assert all(line["decision"]["by"] and line["decision"]["made"] for line in lines)


def test_an_override_does_not_change_its_meaning_with_the_points(mark):
    assert by_hand(mark(WRITTEN, "1,bayes,,9.5,,")) == ["override"]
    assert mark(WRITTEN.replace("2", "4"), "1,bayes,,9.5,,").final is None
    later = mark(WRITTEN, "1,bayes,,9.5,,", report=report_of(10))
    assert (later.final, reasons(later)) == (
        9.5,
        ["this work came after the override, and may be better"],
    )


def test_rubric_items_follow_their_points(mark):
    row = "1,bayes,numbers reason,,,"
    assert mark(WRITTEN, row).final == 8
    assert mark(WRITTEN.replace("2", "4"), row).final == 9
    changed = mark(WRITTEN + "exercises.bayes.rubric.numbers = 1", row)
    assert changed.final == 8.33  # the other three items share the point that is left
    assert {"✓ 1 of 1: Finds both probabilities"} < set(remarks(changed))


def test_each_question_has_its_share_and_its_column(mark):
    tasks = [TaskResult(t.name, "passed", 0, 0) for t in EXAMPLE.exercises["lifetime"].tasks]
    answers = [Answer("", "One."), Answer("", "Two.")]
    report = Report(
        exercise="lifetime", status="graded", score=0, seed=0, tasks=tasks, answers=answers
    )
    options = {"header": "student,exercise,written,written_1,written_2", "course": EXAMPLE}
    for cells, points in [(",1,", [1, None]), (",1,0.5", [1, 0.5]), ("1.5,,", [0.5, 1])]:
        made = mark(
            "exercises.lifetime.written = 3", f"1,lifetime,{cells}", report=report, **options
        )
        assert [answer.points for answer in made.counted.written] == points


def test_flagged_work_is_accepted_or_has_one_task_changed(mark):
    flagged, header = (
        report_of(7, review=["update: too slow"]),
        "student,exercise,written,accept,update",
    )
    assert mark(WRITTEN, "1,bayes,2,,", report=flagged, header=header).final is None
    assert mark(WRITTEN, "1,bayes,2,yes,", report=flagged, header=header).final == 9
    assert mark(WRITTEN, "1,bayes,2,,2", report=flagged, header=header).final == 11
    resent = mark(WRITTEN, "1,bayes,2,,2", report=report_of(7), header=header)
    assert (resent.final, reasons(resent)) == (11, [])
    rewritten = mark(WRITTEN, "1,bayes,2,,2", report=report_of(7, code="new"), header=header)
    assert rewritten.final == 9
    assert reasons(rewritten)[0].startswith(
        "update was given 2 in earlier work. Its code may have changed"
    )


@pytest.mark.parametrize(
    ("policy", "mistake", "final"),
    [
        ("", "wrong_evidence", 7),
        ("credit.named = 0.5", "wrong_evidence", 8.5),
        ("credit.named = 0.5", None, 7),
        ("credit.named = 0.5", "data_ignored", 7),
        ("credit = { named = 0.5, mistakes.wrong_evidence = 0 }", "wrong_evidence", 7),
        ("credit.mistakes.data_ignored = 0.1", "data_ignored", 7.3),
    ],
)
def test_credit_for_a_named_mistake(mark, policy, mistake, final):
    tasks = [replace(task, mistake=mistake if task.needs_work else None) for task in SEVEN.tasks]
    made = mark(policy, report=replace(SEVEN, tasks=tasks))
    assert made.final == made.scheme.weighted(replace(SEVEN, tasks=tasks)).score == final


def test_lateness_shows_while_a_mark_waits_or_is_overridden(mark):
    policy = LATE + WRITTEN
    waiting = mark(policy, time="2027-03-30 09:00")
    assert (waiting.so_far, waiting.most, waiting.days_late) == (0, 12, 4)
    assert remarks(waiting)[0].startswith("So far: 0 of 12, with up to 2 to come")
    assert mark(policy, "1,bayes,,5,,", time="2027-03-30 09:00").days_late == 4


def test_a_time_is_for_the_work_that_it_was_entered_for(mark):
    row = "1,bayes,,,26 Mar 2027 16:00"
    assert mark(LATE, row).final == 7
    assert "was for earlier work" in reasons(mark(LATE, row, report=report_of(10)))[0]
    assert mark(LATE, f"{row}*", report=report_of(10)).final == 10


@pytest.mark.parametrize(
    ("day", "final", "spent"), [(26, 7, 0), (28, 7, 2), (29, 6, 2), (31, 4, 2)]
)
def test_free_days_come_before_the_penalty_and_before_the_last_day(mark, day, final, spent):
    found = mark(LATE.replace("per_day", "free_days = 2, per_day"), time=f"2027-03-{day} 16:00")
    assert (found.final, found.free_days, found.days_late) == (final, spent, day - 26)

"""From a raw score to a final mark: the policy and manual marks."""

import pytest

from bayesgrade.errors import UsageError
from bayesgrade.marks.final import final_marks
from bayesgrade.marks.manual import read_manual
from bayesgrade.marks.policy import read_policy
from bayesgrade.marks.student import Student
from bayesgrade.report import Report
from work import COURSE, write

LATE = """
timezone = "Europe/London"
late = { per_day = 0.1, zero_after_days = 3, grace_minutes = 10 }
exercises.bayes.due = 2027-03-26T17:00:00
"""
EXTENSION = '[[extensions]]\nstudent = "1"\n'
SEVEN = Report(exercise="bayes", status="graded", score=7, max_score=10, seed=0)
ONE = Student("Student One_1", "Student One", "moodle", "1")


@pytest.fixture
def mark(tmp_path):
    def mark(policy="", manual="", time="", report=SEVEN, students=(ONE,)):
        header = "student,exercise,written,override,submitted,comment\n"
        write(tmp_path, {"policy.toml": policy, "manual.csv": header + manual})
        policy = read_policy(COURSE, tmp_path / "policy.toml")
        entries = read_manual(tmp_path / "manual.csv", policy)
        reports = {student.key: [report] for student in students}
        return final_marks(students, reports, policy, entries, {ONE.key: time}, print)[0]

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
        Report(exercise="bayes", status="graded", score=7, seed=0, review=["too slow"]),
        Report(exercise="bayes", status="unreadable", seed=0, review=["cut off"]),
        Report(exercise="unknown", status="unreadable", seed=0, review=["cut off"]),
    ],
)
def test_flagged_work_has_no_final_mark_until_a_person_gives_one(mark, report):
    assert mark(report=report).final is None
    settled = mark(manual="1,bayes,,0,,", report=report)
    assert (settled.final, settled.waiting) == (0, ())


def test_a_mark_follows_the_id_through_a_change_of_name(mark):
    assert mark(manual="Old Name_1,bayes,,2,,").final == 2


def test_a_comment_reaches_a_student_whose_work_could_not_be_read(mark):
    unknown = Report(exercise="unknown", status="unreadable", seed=0, review=["cut off"])
    assert mark(manual="1,bayes,,,,Send it again", report=unknown).remarks == [
        "From the marker: Send it again"
    ]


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
        ("[late", "", "not valid TOML"),
        ("", "1,bayes,2,,,", "row 2: no policy gives the written answer"),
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

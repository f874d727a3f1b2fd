"""Which attempt counts, and the marks that staff give and export."""

import csv
import io
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

import pytest

from bayesgrade.service.models import Assignment, Attempt, Extension, Offering
from bayesgrade.service.records import record_of
from uploads import DUE, attempt, exercise, file


@pytest.fixture
def student(users):
    Offering.objects.update(per_day=0.1, zero_after_days=5, grace_minutes=10)
    Assignment.objects.filter(name="bayes").update(due=DUE)
    return users["student_1"]


def final(student):
    return record_of(student, Assignment.objects.get(name="bayes")).mark.final


@pytest.mark.parametrize(
    ("uploads", "best", "last"),
    [
        ([(10, -2), (7, -1)], 10, 7),
        ([(7, -1), (10, 0.1)], 10, 10),
        ([(7, -1), (10, 1)], 9, 9),
        ([(7, -1), (10, 24 * 3 + 1)], 7, 6),
        ([(7, -1), (10, 24 * 6)], 7, 7),
        ([(10, 24 * 6)], 0, 0),
        ([("unreadable", -2), (7, -1)], 7, 7),
        ([(7, -2), ("unreadable", -1)], 7, 7),
        ([(10, -2), ("blank", -1)], 10, 10),
        ([("blank", -1)], None, None),
        ([("grader_error", -2), (7, -1)], None, 7),
        ([(10, -2), ("grader_error", -1)], 10, None),
        ([(7, -2), (None, -1)], 7, None),
        ([(None, -1)], None, None),
    ],
)
def test_which_attempt_counts(student, uploads, best, last):
    for outcome, hours_late in uploads:
        attempt(student, outcome, hours_late)
    assert final(student) == best
    Assignment.objects.update(counts="last")
    assert final(student) == last


def test_flagged_work_waits_unless_later_work_is_as_good(student):
    attempt(student, 7, review=["too slow"])
    assert final(student) is None
    attempt(student, 7)
    assert final(student) == 7


def test_with_no_due_date_nothing_is_late(student):
    Assignment.objects.update(due=None)
    attempt(student, 10, 1000)
    assert final(student) == 10


def test_an_extension_is_for_one_student_and_keeps_its_hour_when_the_clocks_change(users, student):
    Offering.objects.update(timezone="Europe/London")
    Assignment.objects.update(due=datetime(2027, 3, 27, 17, tzinfo=UTC))
    Extension.objects.create(student=student, days=2)
    Extension.objects.create(student=users["student_2"], assignment=exercise("intervals"), days=9)
    for who in (student, users["student_2"]):
        attempt(who, 10)
    Attempt.objects.update(received=datetime(2027, 3, 29, 16, 5, tzinfo=UTC))
    assert (final(student), final(users["student_2"])) == (10, 7)
    Attempt.objects.update(received=datetime(2027, 3, 29, 16, 30, tzinfo=UTC))
    assert final(student) == 9


def test_the_export_has_students_alone_and_no_zero_for_ungraded_work(users, student, staff):
    attempt(student, 10, 1)
    attempt(users["student_2"], "grader_error")
    attempt(users["marker"], 10)
    rows = [*csv.reader(io.StringIO(staff.get("/class/grades.csv").getvalue().decode()))]
    assert [row[:11] for row in rows[1:]] == [
        ["student_1", "bayes", "graded", "10", "10", "", "9", "10", "1", "9", ""],
        [
            "student_2",
            "bayes",
            "grader_error",
            "",
            "10",
            "It is grader_error.",
            "",
            "10",
            "0",
            "",
            "",
        ],
    ]
    canvas = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Bayes (7)\nPoints Possible,,,,,20\n"
        "One,101,,Student_1,A,\nTwo,102,,student_2,A,\n"
    )
    page = staff.post("/class/gradebook", file(canvas, "export.csv") | {"exercises": "bayes"}).text
    filled = unquote(re.search(r'charset=utf-8,([^"]+)', page)[1])
    assert filled.endswith("One,101,,Student_1,A,18\nTwo,102,,student_2,A,\n")
    assert "Not filled (1): student_2" in page


def test_a_policy_file_for_grade_is_taken_whole_or_not_at_all(student, staff):
    policy = (
        'timezone = "America/New_York"\n[late]\nper_day = 0.5\n'
        "[exercises.bayes]\ndue = 2027-01-30T12:00:00\npoints = { update = 13 }\n"
        '[[extensions]]\nstudent = "student_1"\ndays = 1\n'
    )
    attempt(student, 10)
    refused = staff.post("/class/policy", file(policy.replace("_1", "_9"), "policy.toml"))
    assert ("student_9 has an extension" in refused.text, final(student)) == (True, 10)
    staff.post("/class/policy", file(policy, "policy.toml"))
    assert Assignment.objects.get(name="bayes").due == DUE - timedelta(days=2)
    assert final(student) == 10  # half of 20
    staff.post("/class/policy", file(policy.replace("days = 1", "days = 0"), "policy.toml"))
    assert final(student) == 0
    Extension.objects.create(student=student, days=10)  # by hand, so an import leaves it
    staff.post("/class/policy", file(policy, "policy.toml"))
    assert final(student) == 20
    assert "year must be" in staff.post("/class/policy", file(policy.replace("2027", "2999"))).text

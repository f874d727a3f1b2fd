"""What an instructor sets, and what students then see."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from bayesgrade.service.models import Assignment, Extension, Offering, Query, Token, Upload, current
from bayesgrade.service.people import enrol
from uploads import DUE, attempt, client_of, file, submit, text_of
from work import notebook

SETTINGS = "/class/bayes/settings"


@pytest.fixture
def own(users):
    return client_of(users["student_1"])


def bayes():
    return Assignment.objects.get(name="bayes")


def test_a_date_means_what_it_says(staff):
    submit(staff, "/class/settings", timezone="America/New_York")
    submit(staff, SETTINGS, due_0="2027-02-01")
    assert bayes().due == datetime(2027, 2, 2, 4, 59, 59, tzinfo=UTC)
    for date, time, said in [
        ("2027-02-01", "00:00", "the start of that day"),
        ("01/02/2027", "", "Write the date as"),
        ("2027-03-14", "02:30", "may not exist"),
    ]:
        assert said in submit(staff, SETTINGS, due_0=date, due_1=time).text
    for due in (DUE + timedelta(seconds=30), datetime(2027, 2, 1, 5, tzinfo=UTC)):
        Assignment.objects.update(due=due)
        assert (submit(staff, SETTINGS, attempts=3).status_code, bayes().due) == (302, due)


def test_points_and_credit_are_checked_as_a_policy_files_are(staff):
    submit(staff, SETTINGS, task_update=5)
    assert bayes().points == {"update": 5}
    nothing = {f"task_{name}": 0 for name in ("prob_disease", "update", "prob_disease_after")}
    assert "worth no points" in submit(staff, SETTINGS, **nothing).text
    assert "no mistake is called" in submit(staff, "/class/settings", credit_by_mistake="a 1").text
    submit(staff, "/class/settings", credit_by_mistake="percent = 0,9\r\n\r\n")
    assert current().credit_by_mistake == {"percent": 0.9}


def test_an_extension_has_to_change_something(users, staff):
    def grant(**fields):
        return submit(staff, "/class/extensions", student=users["student_1"].pk, **fields).text

    assert "no due date" in grant(days=2)
    Assignment.objects.filter(name="bayes").update(due=DUE)
    assert "Give either days or a time" in grant()
    assert "would change nothing" in grant(until_0="2027-01-01")
    assert "would change nothing" in grant(days=0)
    assert (grant(days=2), "would change nothing" in grant(days=1)) == ("", True)


def test_an_extension_outlasts_closing_and_opens_nothing_early(users, staff, own):
    Assignment.objects.update(due=timezone.now() - timedelta(days=1))
    Extension.objects.create(student=users["student_1"], days=2)
    submit(staff, SETTINGS, is_open="")
    assert own.post("/exercises/bayes/", file("1")).status_code == 302
    assert own.get("/exercises/intervals/").status_code == 403
    assert client_of(users["student_2"]).post("/exercises/bayes/", file("1")).status_code == 403
    Extension.objects.update(days=0.5)
    assert own.post("/exercises/bayes/", file("2")).status_code == 403


def test_the_page_promises_only_what_an_extension_gives(users, staff, own):
    Offering.objects.update(per_day=0.1, grace_minutes=10)
    Assignment.objects.update(due=timezone.now() - timedelta(days=1))
    extension = Extension.objects.create(student=users["student_1"], days=2)
    assert "10 minute(s) of grace after that. Each day late" in text_of(
        own.get("/exercises/bayes/")
    )
    submit(staff, SETTINGS, is_open="")
    page = text_of(own.get("/exercises/bayes/"))
    assert "takes no later work from you" in page
    assert "Each day late" not in page
    Extension.objects.filter(pk=extension.pk).update(days=0.5)
    assert "your extension ended on" in own.post("/exercises/bayes/", file("1")).text

    Assignment.objects.update(due=None)
    Extension.objects.update(days=None, until=datetime(2099, 2, 1, 17, tzinfo=UTC))
    for address in ("/", "/exercises/bayes/"):
        assert "Your extension ends on 1 Feb 2099, 17:00" in text_of(own.get(address))


def test_held_marks_reach_no_student_until_they_are_released(users, staff, own):
    made = attempt(users["student_1"], 7)
    submit(staff, SETTINGS, is_held="on")
    submit(staff, "/class/student_1/bayes.html", override=8.25, comment="Well argued.")

    def seen():
        pages = "".join(
            own.get(page).text for page in ("/", "/exercises/bayes/", f"/attempts/{made.pk}/")
        )
        return "8.25" in pages, "Well argued" in pages

    assert seen() == (False, False)
    staff.post("/class/bayes/release")
    assert seen() == (True, True)


def test_a_hold_hides_every_score_and_fills_no_gradebook(users, staff, own):
    made = attempt(users["student_1"], 7)
    Assignment.objects.update(is_held=True)
    for page in ("/", "/exercises/bayes/", f"/attempts/{made.pk}/"):
        assert not re.search(r"\d of (3|4|10)\b", text_of(own.get(page))), page
    token = {"Authorization": f"Bearer {Token.issue(made.student, 'laptop')}"}
    report = own.get(f"/api/attempts/{made.pk}/?details", headers=token).json()["report"]
    assert {report["score"], report["mark"]["final"], *(t["score"] for t in report["tasks"])} == {
        None
    }
    assert "7 of 10" in staff.get(f"/attempts/{made.pk}/").text

    canvas = file("Student,ID,SIS Login ID,Bayes (7)\nOne,101,student_1,\n", "export.csv")
    page = staff.post("/class/gradebook", canvas | {"exercises": "bayes"}).text
    assert "its marks are held back" in page
    assert unquote(re.search(r'charset=utf-8,([^"]+)', page)[1]).endswith("One,101,student_1\n")


def test_a_late_uploads_page_is_headed_by_its_mark(users, own):
    Offering.objects.update(per_day=0.1)
    Assignment.objects.update(due=DUE)
    made = attempt(users["student_1"], 10, hours_late=30)
    assert "theorem: <span>8 of 10</span>" in own.get(f"/attempts/{made.pk}/").text


def test_a_query_goes_to_the_staff_and_comes_back(users, staff, own):
    def ask(text="<b>Why?"):
        return own.post("/exercises/bayes/query", {"text": text}).status_code

    assert ask() == 403
    attempt(users["student_1"], 7)
    assert (ask(), ask(), ask("And another thing.")) == (302, 302, 403)
    assert "1 query has no reply" in staff.get("/class/summary.html").text
    assert "&lt;b&gt;Why?" in staff.get("/class/queries").text
    address = f"/class/queries/{Query.objects.get().pk}"
    staff.post(address, {"text": "It is not normalised."})
    assert "has replied already" in client_of(users["marker"]).post(address, {"text": "x"}).text
    assert "Your query has a reply" in own.get("/").text
    assert "It is not normalised." in own.get("/exercises/bayes/").text
    assert "has a reply" not in own.get("/").text
    assert (ask(), Query.objects.count()) == (302, 2)


def test_the_summary_counts_answers_that_are_not_marked(users, staff):
    Assignment.objects.update(written=2)
    attempt(users["student_1"], 7, written="Because.")
    page = text_of(staff.get("/class/summary.html"))
    assert "Who needs a person 1. Bayes' theorem: 1 written answer to mark" in page


@pytest.mark.parametrize(
    ("query", "listed"),
    [
        ("", "12"),
        ("q=TWO", "2"),
        ("section=A", "1"),
        ("missing=*", "2"),
        ("missing=intervals", "12"),
    ],
)
def test_the_class_can_be_searched_and_filtered(users, staff, query, listed):
    attempt(users["student_1"], 7)
    enrol(users["student_1"], section="A")
    User.objects.filter(username="student_2").update(last_name="Two")
    page = staff.get(f"/class/students?{query}").text
    assert "".join(n for n in "12" if f"student_{n}" in page) == listed
    assert "1 student handed in nothing" in staff.get("/class/summary.html").text


def test_staff_read_the_code_beside_a_report_that_names_its_student(users, staff, own):
    made = attempt(users["student_1"], 7)
    Upload.objects.update(content=notebook("x = 1", "print('<b>')").encode())
    page = staff.get(f"/attempts/{made.pk}/").text
    for words in ("student_1", "work.py, cell 2", "print(&#39;&lt;b&gt;&#39;)", "Fix this first"):
        assert words in page
    assert "1. Bayes&#39; theorem: <span>7 of 10" in own.get(f"/attempts/{made.pk}/").text


def test_the_class_page_asks_only_for_what_has_not_been_set(users):
    Assignment.objects.update(is_open=False, has_opened=False)
    staff = client_of(users["instructor"])
    assert "rule for late work" in staff.get("/class/").text
    policy = 'timezone = "Europe/London"\n[late]\nper_day = 0.1\n'
    assert staff.post("/class/policy", file(policy, "policy.toml")).status_code == 302
    page = staff.get("/class/").text
    assert "No exercise is open" in page
    assert ("rule for late work" in page, "time zone" in page) == (False, False)


def test_the_setting_that_holds_marks_back_says_what_students_still_see(users):
    assert "which tasks passed" in client_of(users["instructor"]).get("/class/bayes/settings").text

"""A student's data, and the end of a term."""

import io
import json
import re
import shutil
import subprocess
import zipfile
from datetime import timedelta
from urllib.parse import urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup
from django.apps import apps
from django.contrib.auth.models import User
from django.urls import resolve

from bayesgrade.marks.policy import read_policy
from bayesgrade.service import archives, urls
from bayesgrade.service.models import (
    Assignment,
    Attempt,
    Extension,
    GroupMark,
    Offering,
    Query,
    Token,
    current,
)
from bayesgrade.service.people import enrol, members
from bayesgrade.service.starting import install
from uploads import DUE, attempt, client_of, fields_of, file, submit
from work import COURSE, EXAMPLE, ROOT, write

END = {"title": "Next", "sure": "on", "anyway": "on"}


@pytest.fixture
def staff(users, settings, tmp_path):
    settings.HOME, staff = tmp_path, client_of(users["instructor"])
    Assignment.objects.filter(name="bayes").update(due=DUE, written=2, points={"update": 5})
    for name in ("student_1", "student_2"):
        attempt(student := users[name], 7, written=f"Words of {name}.")
        submit(staff, f"/class/{name}/bayes.html", override=9, comment=f"For {name}.")
        client_of(student).post("/exercises/bayes/query", {"text": f"From {name}."})
        client_of(None).post("/sign-in/", {"username": name, "password": name})
        Extension.objects.create(student=student, days=1)
        Token.issue(student, name), enrol(student, section=name)
    return staff


def contents(response):
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def erase(staff, place):
    page = staff.post("/class/erase", {"username": "student_1"}).text
    return submit(staff, "/class/erase", page, places=place)


def database():
    return repr([[*model._base_manager.values()] for model in apps.get_models()])


def test_an_export_has_all_of_one_student_and_nothing_of_another(users, staff):
    everything = repr(contents(staff.get(f"/class/people/{users['student_1'].pk}/export")))
    for words in ("# private work", "Words of student_1", "For student_1", "From student_1"):
        assert words in everything
    assert ("student_2" in everything, '"seed": 0' in everything) == (False, False)


def test_erasing_leaves_no_trace(staff):
    assert "No student has that name" in staff.post("/class/erase", {"username": "marker"}).text
    assert "student_1 is erased from this term" in staff.get(erase(staff, "This term").url).text
    assert ("student_1" in database(), "Words of student_2" in database()) == (False, True)


def test_erasing_takes_only_whom_and_what_its_page_showed(users, staff):
    page = staff.post("/class/erase", {"username": "student_1"}).text
    refused = submit(staff, "/class/erase", page, username="student_2", places="This term")
    assert "Nothing was done" in refused.text
    attempt(users["student_1"], 10)
    assert "Nothing was done" in submit(staff, "/class/erase", page, places="This term").text
    assert Attempt.objects.count() == 3


def end_term(staff, **fields):
    """Gives what the closed class's addresses start with."""
    Assignment.objects.update(is_open=False)
    closing = current()
    assert submit(staff, "/class/term", **END | fields).status_code == 302
    closing.refresh_from_db()
    return closing.prefix


def marks_at(staff, start):
    return staff.get(f"{start}class/grades.csv").getvalue().decode()


def test_a_term_ends_only_when_its_instructor_knows_what_is_left_undone(users, staff):
    def end(**more):
        return submit(staff, "/class/term", title="Next", sure="on", **more).text

    assert "although 2 query(s) have no reply" in end()
    assert "Close every exercise" in end(anyway="on")
    Assignment.objects.update(is_open=False)
    page = staff.get("/class/term").text
    attempt(users["student_1"]), attempt(User.objects.create(username="student_3"), 7)
    refused = submit(staff, "/class/term", page, **END).text
    assert "Nothing was done" in refused
    assert fields_of(refused)["title"] == "Next"
    assert "still being graded" in submit(staff, "/class/term", **END).text
    assert Offering.objects.get().closed is None


def test_the_next_term_has_the_settings_with_the_dates_moved(users, staff):
    Offering.objects.update(timezone="Europe/London", per_day=0.1, free_days=2)
    Assignment.objects.filter(name="intervals").update(due=DUE + timedelta(days=7))
    User.objects.create(username="from_the_lms", is_staff=True, password="!")
    assert fields_of(staff.get("/class/term").text)["first_due"] == "2028-01-31"
    end_term(staff, first_due="2027-10-25")
    assert (current().title, current().per_day, current().free_days) == ("Next", 0.1, 2)
    bayes, intervals, *others = Assignment.objects.all()
    assert (bayes.written, bayes.points, bayes.is_open) == (2, {"update": 5}, False)
    # Both are at 17:00 in London, where the clocks go back between them.
    assert [own.due.isoformat()[:16] for own in (bayes, intervals)] == [
        "2027-10-25T16:00",
        "2027-11-01T17:00",
    ]
    assert {own.due for own in others} == {None}
    assert [person.username for person in members()] == ["instructor", "marker"]
    assert (Attempt.objects.count(), Extension.objects.count()) == (0, 0)
    assert "student_" not in marks_at(staff, "/") + staff.get("/class/roster").text


def test_a_past_term_offers_no_form_that_it_would_refuse(users, staff):
    enrol(users["student_2"], is_present=False, is_leaver=True)
    signature = dict.fromkeys(("exercise", "inputs", "behaviour", "change"), "") | {
        "task": "update"
    }
    group = {"signature": signature, "points": 1, "out_of": 3, "is_for_later": True}
    GroupMark.objects.create(assignment=Assignment.objects.get(name="bayes"), **group)
    values = {"name": "bayes", "username": "student_1", "number": 1, "pk": users["student_1"].pk}
    past, refused = end_term(staff), set()
    taken = urls.IN_A_PAST_TERM | {name for *_, name in urls.FOR_ACCOUNTS}
    for route, _, name in [*urls.FOR_STAFF, *urls.FOR_INSTRUCTORS]:
        address = re.sub(r"<\w+:(\w+)>", lambda part: str(values[part[1]]), f"{past}class/{route}")
        page = BeautifulSoup(staff.get(address).getvalue(), "html.parser")
        for button in page.select("main form[method=post] button"):
            action = button.get("formaction") or button.find_parent("form").get("action", "")
            path = urlsplit(urljoin(address, action)).path.removeprefix(past[:-1])
            if resolve(path).url_name not in taken:
                refused.add(f"{name}: {button.text}")
    assert refused == set()
    assert 'value="5' in staff.get(f"{past}class/bayes/settings").text
    assert "student_1, every exercise" in staff.get(f"{past}class/extensions").text
    assert "changes to confirm" not in staff.get(f"{past}class/").text


def test_an_appeal_is_heard_in_a_past_term(users, staff):
    before, upload = marks_at(staff, "/"), Attempt.objects.first().pk
    past, student = end_term(staff), client_of(users["student_1"])
    assert marks_at(staff, past) == before
    assert staff.get(f"{past}attempts/{upload}/file").getvalue() == b"# private work"
    assert "9 of 14" in student.get(f"/attempts/{upload}/", follow=True).text
    assert student.post(f"{past}exercises/bayes/", file("# more")).status_code == 403
    assert staff.post(f"{past}class/bayes/settings", {"is_open": "on"}).status_code == 403
    assert staff.post(f"{past}class/bayes/regrade").status_code == 403

    address = f"{past}class/student_1/bayes.html"
    assert submit(staff, address, override=11).status_code == 200
    assert marks_at(staff, past) == before
    submit(staff, address, override=11, reason="The board upheld it.")
    assert "student_1,bayes,graded,7,12,,11,14" in marks_at(staff, past)
    assert "Reason: The board upheld it." in staff.get(address).text
    assert "upheld" not in student.get(f"{past}exercises/bayes/").text


def test_a_past_term_keeps_its_course_when_the_service_gets_another(staff, settings):
    before, past = marks_at(staff, "/"), end_term(staff)
    settings.COURSE = EXAMPLE
    install("main", EXAMPLE, "")
    assert marks_at(staff, past) == before
    assert "Words of student_1" in staff.get(f"{past}class/student_1/bayes.html").text
    assert "<section" not in staff.get(f"{past}class/changes").text
    assert staff.get("/class/counts/marks").status_code == 200


def test_only_a_past_term_is_removed_and_only_as_its_page_showed(users, staff, tmp_path):
    assert staff.post("/class/term/remove", {"sure": "on"}).status_code == 409
    address = f"{(past := end_term(staff))}class/term/remove"
    page = staff.get(address).text
    assert "2 student(s), 2 upload(s), 4 decision(s) and 2 query(s)" in page
    submit(staff, f"{past}class/student_1/bayes.html", override=11, reason="An appeal.")
    assert "Nothing was done" in submit(staff, address, page, sure="on").text
    assert (Attempt.everywhere.count(), [*tmp_path.glob("archives/*")]) == (2, [])


@pytest.mark.parametrize("mishap", ["the disk spoils the zip", "a reply is sent meanwhile"])
def test_nothing_is_deleted_unless_the_archive_has_it(staff, tmp_path, monkeypatch, mishap):
    def sync(path):
        if "reply" in mishap:
            Query.objects.update(reply="Too late?", answered=DUE)
        elif path.is_file():
            path.write_bytes(path.read_bytes().replace(b"student_2_/bayes", b"student_9_/bayes", 1))

    monkeypatch.setattr(archives, "sync", sync)
    assert (
        "Nothing was deleted"
        in submit(staff, f"{end_term(staff)}class/term/remove", sure="on").text
    )
    assert (Attempt.everywhere.count(), [*tmp_path.glob("archives/*")]) == (2, [])


def test_an_archive_and_an_export_have_the_marks_in_force_even_of_a_leaver(users, staff):
    enrol(users["student_1"], is_present=False)
    exported = contents(staff.get(f"/class/people/{users['student_1'].pk}/export"))
    staff.post("/class/term/export")
    archived = contents(staff.get(f"/class/term/archives/{archives.stored()[0].name}"))
    for files, folder in [(exported, ""), (archived, "students/student_1_/")]:
        assert files[f"{folder}bayes/upload-1/report.txt"].startswith("bayes: 9 of 14")
        report = json.loads(files[f"{folder}bayes/upload-1/report.json"])
        assert (report["max_score"], report["mark"]["final"]) == (12, 9)
        assert "student_1,bayes,graded,7,12,,9,14" in files["grades.csv"]


def test_a_removed_term_is_in_its_archive_and_a_student_can_be_erased_there(users, staff, tmp_path):
    def archive():
        (path,) = tmp_path.glob("archives/*")
        return contents(staff.get(f"/class/term/archives/{path.name}"))

    attempt(users["marker"], 10)
    past = end_term(staff)
    enrol(users["student_2"])  # they take the course again
    assert submit(staff, f"{past}class/term/remove", sure="on").url == "/class/term"
    assert "students/marker_/bayes/upload-1/report.json" in (files := archive())
    assert "student_1,bayes,graded,7,12,,9,14" in files["grades.csv"]
    assert files["students/student_2_/bayes/upload-1/work/work.py"] == "# private work"
    assert read_policy(COURSE, write(tmp_path, files) / "policy.toml").rules("bayes").due == DUE
    assert not any(words in database() for words in ("student_1", "Words of"))
    assert client_of(users["student_2"]).get("/").status_code == 200

    User.objects.create(username="student_1")
    erase(staff, "This term")
    assert "Words of student_1" in repr(archive())
    erase(staff, next(tmp_path.glob("archives/*")).name)
    assert "student_1" not in repr(archive())
    assert "Words of student_2" in repr(archive())


def test_erasing_reaches_only_the_terms_that_are_ticked(users, staff):
    past = end_term(staff)
    enrol(users["student_1"])
    attempt(users["student_1"], 10)
    erase(staff, "This term")
    assert "student_1,bayes,graded,7" in marks_at(staff, past)
    erase(staff, f"{Offering.objects.first()} ({past.split('/')[2]})")
    assert "student_1" not in database()


def load(staff, name):
    return submit(staff, f"/class/term/archives/{name}/load", title="Loaded", course="main")


def test_an_archive_loads_back_whole(users, staff):
    Assignment.objects.filter(name="bayes").update(counts="last")
    Offering.objects.update(per_day=0.1)
    student = User.objects.create(username="student_3")
    attempt(student, 10, written="Why."), attempt(student, 7, hours_late=30, written="Why.")
    submit(staff, f"/class/answers/{Attempt.objects.last().pk}/1", points=1.5, comment="Nearly.")
    before, past = marks_at(staff, "/"), end_term(staff)
    submit(staff, f"{past}class/term/remove", sure="on")
    done = load(staff, archives.stored()[0].name)
    start = done.url.removesuffix("class/")
    assert "overrides" not in staff.get(done.url).text
    assert marks_at(staff, start) == before
    page = staff.get(f"{start}class/student_1/bayes.html").text
    assert all(f"{words} student_1" in page for words in ("Words of", "For", "From"))


def test_a_released_archive_loads_and_a_namesake_does_not_get_its_work(staff, tmp_path):
    (path,) = (ROOT / "tests/stored/backup-b951ecc/archives").iterdir()
    write(tmp_path, {f"archives/{path.name}": path.read_bytes(), "archives/spoilt.zip": "PK"})
    namesake = client_of(User.objects.create(username="student_8"))
    assert "damaged" in load(staff, "spoilt.zip").text
    start = load(staff, path.name).url.removesuffix("class/")
    rows = [row.split(",") for row in marks_at(staff, start).splitlines()[1:]]
    assert [(row[0], row[6], row[7]) for row in rows] == [
        ("student_8-2", "15", "15"),
        ("student_9", "12", "15"),
    ]
    assert namesake.get(start, follow=True).redirect_chain == [("/classes/", 302)]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_the_unit_is_sound():
    done = subprocess.run(
        ["systemd-analyze", "verify", ROOT / "docs/bayesgrade.service"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "bayesgrade.service" in done.stderr) == (0, False)

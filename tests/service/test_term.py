"""A student's data, and the end of a term."""

import io
import json
import shutil
import subprocess
import zipfile

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from bayesgrade.marks.policy import read_policy
from bayesgrade.service import archives
from bayesgrade.service.models import Assignment, Attempt, Extension, Query, Term, Token
from bayesgrade.service.people import update_profile
from uploads import DUE, attempt, client_of, fields_of, submit
from work import COURSE, ROOT, write

END = {"title": "Next", "sure": "on", "anyway": "on"}


@pytest.fixture
def staff(users, settings, tmp_path):
    settings.HOME, staff = tmp_path, client_of(users["instructor"])
    Assignment.objects.filter(pk="bayes").update(due=DUE, written=2, points={"update": 5})
    for name in ("student_1", "student_2"):
        attempt(student := users[name], 7, written=f"Words of {name}.")
        submit(staff, f"/class/{name}/bayes.html", override=9, comment=f"For {name}.")
        client_of(student).post("/exercises/bayes/query", {"text": f"From {name}."})
        client_of(None).post("/sign-in/", {"username": name, "password": name})
        Extension.objects.create(student=student, days=1)
        Token.issue(student, name), update_profile(student, section=name)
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


def test_a_term_ends_only_as_its_page_showed_it(users, staff, tmp_path):
    Assignment.objects.update(is_open=False)
    page = staff.get("/class/term").text
    assert "2 student(s), 2 upload(s), 4 decision(s) and 2 query(s)" in page
    attempt(users["student_1"], 10)
    refused = submit(staff, "/class/term", page, **END).text
    assert "Nothing was done" in refused
    assert fields_of(refused)["title"] == "Next"
    assert "sure" not in fields_of(refused)
    assert (Attempt.objects.count(), [*tmp_path.glob("archives/*")]) == (3, [])


@pytest.mark.parametrize("mishap", ["the disk spoils the zip", "a reply is sent meanwhile"])
def test_nothing_is_deleted_unless_the_archive_has_it(staff, tmp_path, monkeypatch, mishap):
    def sync(path):
        if "reply" in mishap:
            Query.objects.update(reply="Too late?", answered=DUE)
        elif path.is_file():
            path.write_bytes(path.read_bytes().replace(b"student_2_/bayes", b"student_9_/bayes", 1))

    monkeypatch.setattr(archives, "sync", sync)
    Assignment.objects.update(is_open=False)
    assert "Nothing was deleted" in submit(staff, "/class/term", **END).text
    assert (Attempt.objects.count(), [*tmp_path.glob("archives/*")]) == (2, [])


def test_an_archive_and_an_export_have_the_marks_in_force_even_of_a_leaver(users, staff, tmp_path):
    User.objects.filter(username="student_1").update(is_active=False)
    exported = contents(staff.get(f"/class/people/{users['student_1'].pk}/export"))
    Assignment.objects.update(is_open=False)
    submit(staff, "/class/term", **END)
    archived = contents(staff.get(f"/class/term/archives/{archives.stored()[0].name}"))
    for files, folder in [(exported, ""), (archived, "students/student_1_/")]:
        assert files[f"{folder}bayes/upload-1/report.txt"].startswith("bayes: 9 of 14")
        report = json.loads(files[f"{folder}bayes/upload-1/report.json"])
        assert (report["max_score"], report["mark"]["final"]) == (12, 9)
        assert "student_1,bayes,graded,7,12,,9,14" in files["grades.csv"]


def test_a_term_is_archived_and_the_next_has_its_rules(staff, tmp_path):
    def archive():
        (path,) = tmp_path.glob("archives/*")
        return contents(staff.get(f"/class/term/archives/{path.name}"))

    def end(**more):
        return submit(staff, "/class/term", title="Next", sure="on", **more).text

    assert "although 2 query(s) have no reply" in end()
    assert "Close every exercise" in end(anyway="on")
    Assignment.objects.update(is_open=False)
    attempt(User.objects.get(username="marker"), 10)
    end(anyway="on")
    assert "students/marker_/bayes/upload-1/report.json" in archive()
    assert "student_1,bayes,graded,7,12,,9,14" in (files := archive())["grades.csv"]
    assert files["students/student_2_/bayes/upload-1/work/work.py"] == "# private work"
    assert read_policy(COURSE, write(tmp_path, files) / "policy.toml").rules("bayes").due == DUE

    bayes = Assignment.objects.get(pk="bayes")
    assert Term.get().title == "Next"
    assert bayes.due is None
    assert bayes.written == 2
    assert bayes.points == {"update": 5}
    assert User.objects.count() == 2
    assert Attempt.objects.count() == 0
    assert "student_" not in database()
    User.objects.create(username="student_1")
    erase(staff, "This term")
    assert "Words of student_1" in repr(archive())
    erase(staff, next(tmp_path.glob("archives/*")).name)
    assert "student_1" not in repr(archive())
    assert "Words of student_2" in repr(archive())


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")
def test_the_unit_is_sound():
    done = subprocess.run(
        ["systemd-analyze", "verify", ROOT / "docs/bayesgrade.service"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "bayesgrade.service" in done.stderr) == (0, False)

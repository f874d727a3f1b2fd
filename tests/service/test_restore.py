"""A backup restores with the line that it prints, and so does a released one."""

import csv
import html
import io
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from dataclasses import replace
from urllib.request import Request, urlopen

import pytest

from bayesgrade.core.errors import UsageError
from bayesgrade.course import read_course
from bayesgrade.service import course_copy, home
from live import Service
from work import COURSE, EXAMPLE, ROOT, example_with, run, write

RELEASED = ROOT / "tests/stored/backup-b951ecc"
COLUMNS = ("student", "exercise", "score", "final", "final_max")
MIXED = """
title = "Mixed"
exercises = ["counts", "bundled/bayes"]
tasks.bayes.prob_disease.points = 8
"""
SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
client = Client()
instructor = User.objects.get(enrolments__role="instructor")
client.force_login(instructor, "django.contrib.auth.backends.ModelBackend")
print(client.session.session_key)
"""


def restore(printed):
    subprocess.run(printed.splitlines()[-1], shell=True, check=True)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def marks_in(table):
    rows = csv.DictReader(table.splitlines())
    return [[row[n] for n in COLUMNS] for row in rows]


@pytest.mark.slow
def test_a_released_backup_opens_whole_and_a_new_one_brings_its_course(tmp_path):
    def page(path):
        request = Request(service.url + path, headers={"Cookie": f"bayesgrade_session={session}"})
        with urlopen(request) as response:
            return html.unescape(response.read().decode())

    old = write(tmp_path / "old", {"secret-key": "k" * 50})
    shutil.copytree(RELEASED / "archives", old / "archives")
    with closing(sqlite3.connect(old / "service.sqlite3")) as database:
        database.executescript((RELEASED / "service.sql").read_text(encoding="utf-8"))
    course = example_with(tmp_path / "course", {"course.toml": MIXED})
    marks = marks_in((RELEASED / "grades.csv").read_text(encoding="utf-8"))

    refused = run("serve", "--port=0", "--home", old, timeout=100)
    assert (refused.returncode, "folder with --course" in refused.stderr) == (2, True)
    with Service(old, "--jobs=1", "--course", course) as service:
        session = service.manage("shell", "-v0", "-c", SIGN_IN).strip()
        assert marks_in(page("/class/grades.csv")) == marks
        assert "its code could not be compared" in page("/class/bayes/marks")
        assert "13 of 14</td><td>14 of 14" in page("/class/changes")  # its rubric did not add up
        assert "Why not 14?" in page("/class/queries")
        assert "mixed.zip: 1 upload(s)" in page("/class/erase?username=student_9")
        printed = run("backup", tmp_path / "a backup", "--home", old).stdout

    shutil.rmtree(old), shutil.rmtree(course)
    restore(printed)
    with Service(old, "--jobs=1") as service:
        assert marks_in(page("/class/grades.csv")) == marks
        assert "def upper_limit" in page("/exercises/counts/")
        assert page("/class/changes").count("<section") == 1
        assert "mixed.zip" in page("/class/term")


@pytest.mark.slow
def test_a_restore_goes_into_the_usual_home_and_leaves_the_backup_as_it_was(tmp_path, capfd):
    usual, backup = tmp_path / "the home", tmp_path / "a backup"
    with Service(usual, "--jobs=1") as service:
        assert f"new, empty home in {usual}" in capfd.readouterr().err
        (token,) = service.enrol(1)
        printed = run("backup", backup, "--home", usual).stdout
        assert f"Copied the home {usual}, with its database, to {backup}." in printed
        service.upload(token, "# after the backup")

    before = files_in(backup)
    restore(printed)
    with Service(usual, "--jobs=1") as service:
        assert "empty home" not in capfd.readouterr().err
        assert service.upload(token, "# after the restore") == 1
        run("backup", tmp_path / "after", "--home", usual)
    assert files_in(backup) == before
    assert b"# after the restore" in b"".join(files_in(tmp_path / "after").values())
    assert b"# after the backup" in b"".join(files_in(tmp_path / "the home.~1~").values())


@pytest.mark.slow
def test_students_keep_the_table_that_they_were_given_until_an_install_says_otherwise(tmp_path):
    def table():
        cookie = {"Cookie": f"bayesgrade_session={session}"}
        with urlopen(Request(f"{service.url}/handout.zip", headers=cookie)) as response:
            handout = zipfile.ZipFile(io.BytesIO(response.read()))
        return handout.read("handout/data/supernovae.csv")

    own = write(tmp_path, {"own.csv": "z,mu,sigma\n" + "0.5,42.25,0.125\n" * 5}) / "own.csv"
    with Service(tmp_path / "home", "--jobs=1", "--supernovae", own) as service:
        service.enrol(1)
        session = service.manage("shell", "-v0", "-c", SIGN_IN.replace("instructor", "student"))
        session = session.strip()
        assert b"42.25,0.125" in (given := table())
    own.unlink()
    with Service(tmp_path / "home", "--jobs=1") as service:
        assert table() == given
        for name in ("other", "main"):
            kept = service.home / "tables-copy/supernovae.csv"
            run("install", name, "--home", service.home, "--supernovae", kept)
            said = run("install", name, "--home", service.home).stderr
            assert "give --supernovae" in said
        assert table() == (ROOT / "data/supernovae.csv").read_bytes()
    assert course_copy.with_remembered_tables(COURSE, service.home) == COURSE


def test_a_home_remembers_its_own_course_and_not_the_bundled_one(tmp_path):
    copy = EXAMPLE
    for _ in ("from its folder", "from the copy itself"):
        course_copy.keep(copy, tmp_path)
        copy = read_course(course_copy.remembered(tmp_path))
        assert (copy.config, copy.files) == (EXAMPLE.config, EXAMPLE.files)
    course_copy.keep(COURSE, tmp_path)
    assert course_copy.remembered(tmp_path) is None


def test_a_home_sets_aside_each_course_and_table_that_a_start_replaces(tmp_path):
    for _ in ("a start", "the same start again"):
        course_copy.keep(replace(EXAMPLE, own_tables={"counts": b"n\n1\n"}), tmp_path)
    course_copy.keep(COURSE, tmp_path)
    course, tables = sorted((tmp_path / "earlier-copies").iterdir())
    assert read_course(course).files == EXAMPLE.files
    assert (tables / "counts.csv").read_text() == "n\n1\n"
    assert not (tmp_path / "tables-copy").exists()


def test_a_home_on_postgresql_does_not_start_empty_without_it(tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESGRADE_HOME", str(tmp_path))
    monkeypatch.setenv("DATABASE_URL", "postgresql://localhost/class")
    home.require_its_database()
    monkeypatch.delenv("DATABASE_URL")
    with pytest.raises(UsageError, match="Set DATABASE_URL"):
        home.require_its_database()

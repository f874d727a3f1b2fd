"""What users made with 0.1.0 still works. `stored/` was written by that release."""

import json
import sqlite3
from contextlib import closing

import pytest

from live import Service
from work import ROOT, WRONG_BAYES, write

STORED = ROOT / "tests/stored"
PAGES = """
from django.contrib.auth.models import User
from django.test import Client
from bayesgrade.service.models import Extension, Token, current
client = Client(SERVER_NAME="localhost")
instructor, student = (User.objects.get(username=name) for name in ("instructor", "student_1"))
client.force_login(instructor, "django.contrib.auth.backends.ModelBackend")
print(Token.issue(student, "test"), current().timezone, Extension.objects.get())
for p in ["", "grades.csv", "summary.html", "student_0/bayes.html", "bayes/questions/1/"]:
    print(b"".join(client.get(f"/class/{p}")).decode())
print(client.get("/attempts/2/").text)
"""


def test_a_filled_notebook(grade):
    report = grade((STORED / "filled-0.1.0.ipynb").read_bytes())
    assert (report.score, report.review, report.written) == (10, [], "Their priors differ.")


@pytest.mark.slow
def test_a_database_and_the_submit_of_a_handout(tmp_path):
    with closing(
        sqlite3.connect(write(tmp_path, {"secret-key": "k" * 50}) / "service.sqlite3")
    ) as db:
        db.executescript((STORED / "service-0.1.0.sql").read_text(encoding="utf-8"))
    with Service(tmp_path, "--jobs=1") as service:
        token, pages = service.manage("shell", "-v0", "-c", PAGES).split(" ", 1)
        number = service.upload(token, f"{WRONG_BAYES}# again")
        report = service.report(token, number)
    for words in [
        "Europe/London student_1, every exercise",
        "· Bayesian methods",
        "The checks of 1. Bayes&#39; theorem have changed since 2 upload(s)",
        "student_0,bayes,graded,8,8,,9.5,10,0",
        "student_1,bayes,graded,7,8,the written answer is not marked yet,,10,0",
        "posterior not normalised",
        "Their priors differ.",
        "Expected: [0.2, 0.6, 0.2]",
    ]:
        assert words in pages
    # That `submit` takes no keys but those that it knows.
    known = json.loads((STORED / "report-format-1.json").read_bytes())
    assert (number, [*report], [*report["tasks"][0]]) == (3, [*known], [*known["tasks"][0]])

"""The whole service, in its own processes."""

import json
import os
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.error import HTTPError

import pytest

import bayesgrade
from bayesgrade.cli import main
from bayesgrade.publish.handout import handout_files
from live import Service
from work import (
    AFTER,
    BAYES,
    COURSE,
    PROB_DISEASE,
    SLOW_BAYES,
    UPDATE,
    WRONG_BAYES,
    answer,
    needs,
    notebook,
    run,
    wait_until,
    write,
)

SPY = """
def update(prior, likelihood):
    import os
    found = [os.environ.get("DATABASE_URL")]
    for name in ("secret-key", "service.sqlite3", "service.sqlite3-wal"):
        try:
            found.append(open(os.path.join({home!r}, name), "rb").read(20))
        except OSError:
            found.append(None)
    raise ValueError(found)
"""


def new_database():
    server, name = needs("TEST_POSTGRES_URL", "PostgreSQL"), f"test_{uuid.uuid4().hex}"
    subprocess.run(["psql", "-qc", f"create database {name}", f"{server}/postgres"], check=True)
    return f"{server}/{name}"


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgres", marks=pytest.mark.servers)])
@pytest.mark.slow
def test_nothing_is_lost_to_kills_or_a_restore(tmp_path, kind):
    database = new_database() if kind == "postgres" else None
    with Service(tmp_path / "home", "--jobs=1", database=database) as service:
        assert f"first instructor at {service.url}/first/" in service.said()
        tokens = service.enrol(4)
        works = [SLOW_BAYES, SLOW_BAYES, WRONG_BAYES, SPY.format(home=str(service.home))]
        sent = [(t, service.upload(t, work)) for t, work in zip(tokens, works, strict=True)]
        service.wait_for_grading(*sent[0])
        for worker in service.workers():
            worker.kill()
        service.wait_for_grading(*sent[1])
        service.stop("kill")

        service.start()
        reports = [service.report(*upload) for upload in sent]
        assert [report["score"] for report in reports] == [10, 10, 7, 0]
        assert "[None, None, None, None]" in reports[3]["tasks"][1]["feedback"]
        assert {f.stat().st_mode & 0o077 for f in service.home.glob("s*")} == {0}

        # Uploads at the same instant are each stored once, and cannot outrun the limit.
        def rush(n):
            try:
                return service.upload(tokens[2], f"{BAYES}# {n}")
            except HTTPError as error:
                return -error.code

        with ThreadPoolExecutor(12) as pool:
            numbers = sorted(pool.map(rush, range(12)))
        assert (numbers[:3], len(set(numbers[3:]))) == ([-429] * 3, 9)
        unfinished = service.upload(tokens[0], f"{SLOW_BAYES}# again")

        backup = run("backup", tmp_path / "restored", env=service.environment)
        assert backup.returncode == 0, backup.stderr
        if database:
            copy = new_database()
            subprocess.run(
                ["pg_restore", "-d", copy, tmp_path / "restored/database.dump"], check=True
            )

    with Service(tmp_path / "restored", "--jobs=1", database=database and copy) as restored:
        assert [restored.report(*upload) for upload in sent] == reports
        assert restored.report(tokens[0], unfinished)["score"] == 10


@pytest.mark.slow
def test_submitting(tmp_path, monkeypatch, capsys):
    files = {
        "right.ipynb": notebook(BAYES, "import bayesgrade\nbayesgrade.submit('right.ipynb')"),
        "wrong.py": WRONG_BAYES,
        "split.py": f"from tools import update\n{PROB_DISEASE}\n{AFTER}",
        "tools.py": UPDATE,
        "cut.ipynb": "{",
        "both.py": BAYES + answer("intervals"),
    }
    monkeypatch.chdir(write(tmp_path / "work", files))
    with Service(tmp_path / "home", "--jobs=1") as service:
        (token,) = service.enrol(1)
        assert "another service" in run("serve", "--home", service.home).stderr

        # As a student has it: the handout alone, which knows the service's address.
        handout = write(
            tmp_path / "handout", handout_files(COURSE, COURSE.chosen(["bayes"]), service.url)
        )
        script = (
            "import sys; sys.modules.update(bayesgrade_reference=None, django=None)\n"
            "from bayesgrade.cli import main; sys.exit(main())"
        )
        done = subprocess.run(
            [sys.executable, "-c", script, "submit", "wrong.py", "--format=json"],
            env=os.environ | {"PYTHONPATH": str(handout), "BAYESGRADE_TOKEN": f" {token}\n"},
            capture_output=True,
        )
        assert (done.returncode, main(["check", "wrong.py", "--format=json", "--no-lines"])) == (
            1,
            1,
        )
        report = json.loads(done.stdout)
        assert report["mark"]["final"] == 7
        for task in report["tasks"]:  # the search may have ended, or it may not
            task.update(where=[], excerpts=[], is_slip=False)
        report |= {"mark": None, "is_searched": False}
        assert report == json.loads(capsys.readouterr().out) | {"seed": None}

        def submit(*arguments, token=token):
            monkeypatch.setenv("BAYESGRADE_TOKEN", token)
            status = main(["submit", *arguments, "--url", f"{service.url}/exercises/bayes/"])
            return status, "".join(capsys.readouterr())

        for arguments, status, said in [
            (["right.ipynb"], 0, "bayes: 10 of 10"),
            (["split.py"], 0, "Upload 3"),
            (["split.py"], 0, "not a new attempt"),
            (["cut.ipynb"], 2, "was not sent"),
            (["cut.ipynb", "--exercise=bayes"], 2, "bayes: not graded"),
            (["both.py"], 2, "Choose one with --exercise"),
            (["both.py", "--exercise=intervals"], 0, "intervals: 10 of 10"),
            (["both.py", "--exercise=nothing"], 2, "No exercise is called"),
        ]:
            got = submit(*arguments)
            assert (got[0], said in got[1]) == (status, True), got
        bayesgrade.submit("wrong.py", url=service.url)
        assert "bayes: 7 of 10" in capsys.readouterr().out
        for address, said in [
            ("/exercises/bayes/", b"Not handed in. That is larger than the limit of 20 MB."),
            ("/api/exercises/bayes/", b'{"error": "That is larger than the limit of 20 MB.'),
        ]:
            with closing(HTTPConnection("127.0.0.1", service.port)) as connection:
                connection.request("POST", address, headers={"Content-Length": "30000000"})
                assert connection.getresponse().read().startswith(said)
        assert submit("wrong.py", token="bg_0") == (
            2,
            "bayesgrade: That token is wrong, or has been revoked.\n",
        )
    assert "no receipt came" in submit("wrong.py")[1]


@pytest.mark.slow
def test_quick_work_passes_endless_work_which_can_be_cancelled(tmp_path):
    def is_idle():
        return not any(server.children() for w in service.workers() for server in w.children())

    endless = "def update(prior, likelihood):\n    while True: pass"
    with Service(tmp_path, "--jobs=1", "--time-factor=1000") as service:
        *others, token = service.enrol(4)
        for other in others:
            service.upload(other, endless)
        assert service.report(token, service.upload(token, BAYES))["score"] == 10
        service.cancel_all()
        wait_until(is_idle)
        assert service.report(token, service.upload(token, WRONG_BAYES))["score"] == 7


END_TERM = """
import zipfile
from django.contrib.auth.models import User
from bayesgrade.service import removing, terms
from bayesgrade.service.models import Assignment, Attempt, Offering, within
editor = User.objects.create_superuser("instructor")
removing.erase("student_0", [removing.THIS_TERM], editor)
Assignment.objects.update(is_open=False)
terms.end_term(editor, "Next", None)
with within(Offering.objects.first()):
    archive = zipfile.ZipFile(removing.remove_term(terms.contents()))
print(archive.read("grades.csv").decode(), Attempt.everywhere.count())
"""


@pytest.mark.servers
def test_a_term_ends_on_postgresql(tmp_path):
    with Service(tmp_path, "--jobs=1", database=new_database()) as service:
        for token in service.enrol(2):
            service.report(token, service.upload(token, WRONG_BAYES))
        _, row, left = service.manage("shell", "-v0", "-c", END_TERM).splitlines()
    assert (row.startswith("student_1,bayes,graded,7,"), int(left)) == (True, 0)


def test_a_token_is_not_sent_without_tls(tmp_path, capsys):
    assert main(["submit", str(tmp_path), "--url", "http://class.invalid"]) == 2
    assert "must start with https://" in capsys.readouterr().err

"""From an upload to its one result, with workers that the tests control."""

import io
import re
import zipfile
from concurrent.futures import Future
from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError
from django.utils import timezone

from bayesgrade.core import limits
from bayesgrade.core.errors import MachineFault
from bayesgrade.jobs.runner import SearchJob
from bayesgrade.service import dispatch, running, turns
from bayesgrade.service.dispatch import Dispatcher
from bayesgrade.service.intake import regrade, unfinished
from bayesgrade.service.models import Assignment, Attempt, Token, Upload
from bayesgrade.service.records import record_of
from bayesgrade.submission.reading import read_upload
from uploads import attempt, client_of, exercise, file, report_of
from work import COURSE, zipped


@pytest.fixture
def send(users):
    client = client_of(users["student_1"])
    return lambda *what, to="bayes": client.post(f"/exercises/{to}/", file(*what))


@pytest.mark.parametrize(
    ("content", "name", "status", "said"),
    [
        ("", "work.py", 400, "is empty"),
        ("%PDF", "work.ipynb.pdf", 400, "is not a notebook"),
        ("#" * (limits.UPLOAD_SIZE + 1), "work.py", 413, "limit of 20 MB"),
    ],
    ids=["empty", "pdf", "large"],
)
def test_refusals_store_nothing(send, content, name, status, said):
    response = send(content, name)
    assert (response.status_code, said in response.text) == (status, True)
    assert send("1", to="intervals").status_code == 403
    assert not Attempt.objects.exists()


SCORES = {b"right": 10, b"other": 7, b"third": 3, b"stray": "unreadable", b"crash": "grader_error"}


@pytest.mark.parametrize("is_quick", [False, True], ids=["after each report", "all at once"])
@pytest.mark.parametrize(
    ("sent", "graded", "left"),
    [
        ("right stray right", "right stray", 1),
        ("right other right", "right other", 0),
        ("other stray right", "other stray right", 0),
        ("other crash right", "other crash right", 0),
        ("other other third right", "other third", 0),
    ],
)
def test_only_new_work_that_can_be_graded_uses_an_attempt(
    users, send, is_quick, sent, graded, left
):
    def grade_all():
        while unfinished().exists():
            dispatcher.step()
            for job, future in (each for each in jobs if not each[1].done()):
                future.set_result([report_of(SCORES[job.work[1]])])

    Assignment.objects.update(attempts=2)
    dispatcher, jobs = dispatcher_with(4)
    for content in sent.split():
        send(content)
        if not is_quick:
            grade_all()
    grade_all()
    assert [*dict.fromkeys(job.work[1].decode() for job, _ in jobs)] == graded.split()
    record = record_of(users["student_1"], Assignment.objects.get(name="bayes"))
    assert record.attempts_left() == left
    assert record.mark.final == (10 if "right" in graded else 7)


def test_the_rate_is_limited_for_each_student(users, send):
    statuses = [send(str(n)).status_code for n in range(limits.UPLOADS_A_MINUTE + 1)]
    assert statuses == [302] * limits.UPLOADS_A_MINUTE + [429]
    assert client_of(users["student_2"]).post("/exercises/bayes/", file("1")).status_code == 302
    Attempt.objects.update(received=timezone.now() - timedelta(seconds=61))
    assert send("again").status_code == 302


def test_a_small_zip_cannot_fill_the_services_memory():
    bomb = zipped({f"{n}.csv": bytes(limits.DATA_FILE_SIZE) for n in range(6)})
    assert read_upload("a.zip", bomb).refused == {
        "a.zip": "it unpacks to more than the limit of 100 MB"
    }


class Held:
    """Workers whose jobs end when the test says so."""

    def __init__(self, count):
        self.count, self.sent, self.searched = count, [], 0

    def capacity(self):
        return self.count

    def submit(self, job):
        future = Future()
        if isinstance(job, SearchJob):
            self.searched += 1
            future.set_result({"bayes": []})
        else:
            self.sent.append((job, future))
        return future

    def stop(self, key):
        (future,) = [future for job, future in self.sent if job.key == key]
        future.set_exception(MachineFault("it was stopped"))


def dispatcher_with(count, seed=None):
    workers = Held(count)
    return Dispatcher(workers, seed, 1), workers.sent


def being_graded():
    return [(a.student.username[-1], a.number) for a in Attempt.objects.filter(state="grading")]


def test_no_search_for_a_line_starts_during_a_rush(users, monkeypatch):
    dispatcher = Dispatcher(workers := Held(20), None, 1)
    for number in range(dispatch.RUSH_UPLOADS):
        attempt(User.objects.create(username=f"rushing_{number}"))
    monkeypatch.setattr(dispatch, "RUSH_SECONDS", 1000)
    dispatcher.step()
    for _, future in workers.sent:
        future.set_result([report_of(7)])
    dispatcher.step(), dispatcher.step()
    assert (unfinished().count(), workers.searched) == (0, 0)
    monkeypatch.setattr(dispatch, "RUSH_SECONDS", 0)
    dispatcher.step()
    assert workers.searched > 0


def test_a_student_has_one_job_in_flight(users):
    for name in ("student_1", "student_1", "student_1", "student_2"):
        attempt(users[name])
    dispatcher_with(4)[0].step()
    assert being_graded() == [("1", 1), ("2", 1)]


def test_students_take_turns_regrades_come_last_and_each_attempt_has_its_own_inputs(users):
    attempt(users["marker"], 7, hours_late=-9001)
    regrade(Attempt.objects.all())
    for name in ("student_1", "student_1", "student_1", "student_2"):
        attempt(users[name], hours_late=-9000)
    (dispatcher, sent), order = dispatcher_with(1), []
    for _ in range(5):
        dispatcher.step()
        order += being_graded()
        sent[-1][1].set_result([report_of(10)])
    assert order == [("1", 1), ("2", 1), ("1", 2), ("1", 3), ("r", 1)]
    *new, regraded = [job.settings.seed for job, _ in sent]
    assert (len({*new, 0}), regraded) == (5, 0)


@pytest.mark.parametrize("what_dies", ["worker", "service"])
def test_a_job_that_keeps_failing_goes_to_a_person(users, what_dies):
    made = attempt(users["student_1"])
    dispatcher, sent = dispatcher_with(1)
    for _ in range(limits.TRIES):
        dispatcher.step()
        assert being_graded() == [("1", 1)]
        if what_dies == "worker":
            sent[-1][1].set_exception(RuntimeError("killed"))
        else:
            dispatcher, sent = dispatcher_with(1)
    dispatcher.step()
    made.refresh_from_db()
    assert (made.state, made.report().status, made.report().score) == ("done", "grader_error", None)
    assert "student_1, 1. Bayes" in client_of(users["marker"]).get("/class/summary.html").text


def fail_every_start(dispatcher, sent):
    for _ in range(limits.TRIES):
        dispatcher.step()
        sent[-1][1].set_exception(MachineFault("the disk is full"))
    dispatcher.step()


def test_the_graders_error_is_tried_again_at_the_next_start(users):
    attempt(users["student_1"])
    fail_every_start(*dispatcher_with(1))
    assert (Attempt.objects.get().status, being_graded()) == ("grader_error", [])
    dispatcher_with(1)[0].step()
    assert being_graded() == [("1", 1)]


def test_a_regrade_that_fails_loses_no_mark(users):
    attempt(users["student_1"], 7)
    regrade(Attempt.objects.all())
    fail_every_start(*dispatcher_with(1))
    assert (Attempt.objects.get().state, Attempt.objects.get().report().score) == ("done", 7)


def test_a_given_seed_fixes_inputs_that_still_differ_for_each_upload(users, send):
    def seeds(given):
        regrade(Attempt.objects.all())
        dispatcher, sent = dispatcher_with(1, given)
        for _ in "12":
            dispatcher.step()
            sent[-1][1].set_result([report_of(10)])
        dispatcher.step()
        return [job.settings.seed for job, _ in sent]

    send("1"), send("2")
    assert (first := seeds(7)) == seeds(7)
    assert len({7, 8, *first, *seeds(8)}) == 6


def test_a_student_is_never_shown_the_seed(users):
    made = attempt(users["student_1"], 7)
    Attempt.objects.update(report_json=replace(made.report(), seed=987654321).to_json())
    client, token = client_of(made.student), Token.issue(made.student, "laptop")
    answer = client.get(f"/api/attempts/{made.pk}/", headers={"Authorization": f"Bearer {token}"})
    assert answer.json()["report"]["score"] == 7
    assert "987654321" not in answer.text + client.get(f"/attempts/{made.pk}/").text


def test_the_dispatcher_opens_no_upload(users, send):
    send(content := zipped({"work.py": "1"}), "work.zip")
    dispatcher, sent = dispatcher_with(1)
    dispatcher.step()
    assert sent[0][0].work == ("work.zip", content)


def test_a_database_that_is_locked_or_full_says_that_nothing_was_stored(users, monkeypatch):
    def locked(**fields):
        raise OperationalError("database is locked")

    monkeypatch.setattr(Upload.objects, "create", locked)
    client = client_of(users["student_1"])
    client.raise_request_exception = False
    response = client.post("/exercises/bayes/", file("1"))
    assert (response.status_code, "Nothing was stored" in response.text) == (503, True)
    assert not Attempt.objects.exists()


def test_orderly_stops_are_not_held_against_a_job(users):
    attempt(users["student_1"])
    for _ in range(2 * limits.TRIES):
        dispatcher, sent = dispatcher_with(1)
        dispatcher.step()
        dispatcher.requeue_running()
        assert len(sent) == 1


def test_the_page_follows_an_upload_from_queued_to_graded(users, send):
    address, client = send("1").url, client_of(users["student_1"])
    dispatcher, sent = dispatcher_with(1)
    for state in ("queued", "grading"):
        page = client.get(address)
        assert f">{state}<" in page.text
        assert client.get(f"{address}?waiting")["X-Waiting"] == state
        dispatcher.step()
    sent[0][1].set_result([report_of(7)])
    dispatcher.step()
    page = client.get(address)
    assert ("7 of 10" in page.text, page.has_header("X-Waiting")) == (True, False)
    assert not client.get(f"{address}?waiting").has_header("X-Waiting")


def test_those_who_wait_are_told_to_ask_less_often_in_a_rush(users, send, monkeypatch):
    monkeypatch.setattr(running, "progress", running.Progress())
    address, client = send("1").url, client_of(users["student_1"])
    assert client.get(f"{address}?waiting")["Retry-After"] == "1"
    Attempt.objects.update(received=timezone.now() - timedelta(seconds=11))
    dispatcher_with(1)[0].step()
    Attempt.objects.update(received=timezone.now())
    assert client.get(f"{address}?waiting")["Retry-After"] == "6"


@pytest.mark.parametrize("name", COURSE.exercises)
def test_an_exercise_has_its_equations_rendered_and_loads_nothing_from_elsewhere(users, name):
    page = client_of(users["marker"]).get(f"/exercises/{name}/").text
    prose = re.sub(r"<pre.*?</pre>", "", page, flags=re.S)
    assert "<math" in prose
    assert re.findall(r'\$|\\[a-z]+|style=|src="(?!/static/)', prose) == []


def test_the_handout_has_the_open_exercises_and_knows_its_service(users):
    content = client_of(users["student_1"]).get("/handout.zip").getvalue()
    handout = zipfile.ZipFile(io.BytesIO(content))
    assert [n for n in handout.namelist() if n.endswith(".ipynb")] == ["handout/bayes.ipynb"]
    assert not [n for n in handout.namelist() if "/service/" in n or "reference" in n]
    assert handout.read("handout/bayesgrade/service-url.txt") == b"http://testserver"
    assert b"django" not in handout.read("handout/pyproject.toml")


def states():
    return "".join(state[0] for state in Attempt.objects.values_list("state", flat=True))


def test_heavy_exercises_leave_a_worker_free_even_for_the_same_student(users):
    for user in users.values():
        Attempt.objects.filter(pk=attempt(user).pk).update(assignment=exercise("supernova_mcmc"))
    dispatcher, _ = dispatcher_with(4)
    dispatcher.step()
    assert states() == "gggq"
    attempt(users["student_1"])
    dispatcher.step()
    assert states() == "gggqg"


def test_a_light_job_that_turns_out_slow_gives_way_and_loses_nothing(users, monkeypatch):
    dispatcher, sent = dispatcher_with(2)
    attempt(users["student_1"]), attempt(users["student_2"])
    dispatcher.step()
    monkeypatch.setattr(turns, "QUICK_SECONDS", 0)
    dispatcher.step()
    assert states() == "gg"
    attempt(users["marker"])
    dispatcher.step(), dispatcher.step()
    assert (states(), Attempt.objects.get(state="queued").starts) == ("gqg", 0)
    for place in (2, 0, 3):
        sent[place][1].set_result([report_of(10)])
        dispatcher.step()
    assert states() == "ddd"


def test_staff_can_cancel_a_job_and_it_costs_no_mark_or_attempt(users, send):
    Assignment.objects.update(attempts=2)
    attempt(users["student_1"], 7, hours_late=-9000)
    send("while True: pass")
    (dispatcher, sent), staff = dispatcher_with(1), client_of(users["marker"])
    dispatcher.step()
    staff.post("/class/jobs", {"cancel": Attempt.objects.last().pk})
    dispatcher.step(), dispatcher.step()
    dispatcher_with(1)[0].step()
    assert (states(), sent[0][1].done()) == ("dd", True)
    assert "cancelled by marker" in Attempt.objects.last().report().notes[0]
    staff.post("/class/bayes/regrade")
    assert states() == "qd"
    staff.post("/class/jobs", {"cancel": "regrades"})
    assert (states(), b",7,10,0,7," in staff.get("/class/grades.csv").getvalue()) == ("dd", True)
    assert send("again").status_code == 302

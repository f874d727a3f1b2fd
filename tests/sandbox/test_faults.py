"""Whatever the machine does during a job, the result is the right mark or no mark."""

import random
import select
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial

import psutil
import pytest

from bayesgrade.core import limits
from bayesgrade.core.errors import MachineFault
from bayesgrade.core.settings import Settings
from bayesgrade.jobs import runner
from bayesgrade.jobs.retries import with_retries
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.sandbox import process
from bayesgrade.sandbox.launcher import Sandbox, Unconfined
from bayesgrade.sandbox.process import Child
from bayesgrade.submission.folder import Folder
from work import BAYES, COURSE, answer, lost, wait_until, write

# It is parsed, loaded, called, given stand-ins and diagnosed.
WORK = answer("bayes", ("fpr * (1 - prev)", "fpr"))
JOB = runner.Job(Folder(code={"work.py": WORK.encode()}), Settings())
SETUP = runner.WorkerSetup(COURSE, confined=True, private=())


def unreadable_proc(child):
    def fail():
        raise ValueError("/proc has another format")

    child._process.cpu_times = fail
    child._watchdog.join()


FAULTS = {
    "killed": lambda child: child._process.kill(),
    "terminated": lambda child: child._process.terminate(),
    "interrupted": lambda child: child._process.send_signal(signal.SIGINT),
    "/proc unreadable": unreadable_proc,
}


KINDS = ["outline", "answers", "read", "describe", "load", "calls", "answer"]


@pytest.fixture
def graded(monkeypatch, sandbox):
    """Grades the job with a fault just before some of its messages. It gives their kinds too."""
    send = Child.send

    def in_the_shared_sandbox():
        return grade_submission(COURSE, JOB.work, sandbox, JOB.settings)

    def graded(fault=None, is_due=lambda step, kind: False, grade=in_the_shared_sandbox):
        kinds = []

        def send_after_fault(child, kind, *details):
            if kind != "probe":
                if is_due(len(kinds), kind):
                    fault(child)
                kinds.append(kind)
            send(child, kind, *details)

        monkeypatch.setattr(Child, "send", send_after_fault)
        (report,) = with_retries(grade, JOB.settings)
        return report, kinds

    yield graded
    runner.close_launchers()


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.slow
def test_one_fault_at_any_step_changes_nothing(graded, name):
    """A kill is tried at every kind of step, and each other fault at two of them."""
    right, kinds = graded()
    assert (right.score, right.tasks[2].status) == (7, "follow_through")
    assert set(kinds) == set(KINDS)
    choose = random.Random(name).choice
    for kind in KINDS if name == "killed" else ["load", "calls"]:
        step = choose([i for i, other in enumerate(kinds) if other == kind])
        assert graded(FAULTS[name], lambda i, _, step=step: i == step)[0] == right, (kind, step)


@pytest.mark.parametrize("kind", ["outline", "calls"])
@pytest.mark.slow
def test_a_sandbox_whose_server_is_killed_is_replaced(graded, kind):
    def kill_the_server(child):
        child._process.parent().kill()

    right, kinds = graded()
    step = kinds.index(kind)
    report, _ = graded(kill_the_server, lambda i, _: i == step, lambda: runner.run(SETUP, JOB))
    assert report == right


def test_a_fault_that_lasts_gives_no_mark(graded):
    report, kinds = graded(FAULTS["killed"], lambda _, kind: kind == "calls")
    assert (report.status, report.score) == ("grader_error", None)
    assert kinds.count("calls") == limits.TRIES


@pytest.mark.slow
def test_a_child_that_is_given_no_time_is_not_too_slow(graded, monkeypatch):
    monkeypatch.setattr(process, "LEAST_SHARE", 10)
    right = graded()[0]
    assert graded(lambda child: child._process.suspend(), lambda i, _: i == 9)[0] == right


def test_a_child_is_not_charged_while_its_answer_waits_for_a_busy_grader(sandbox):
    with closing(sandbox.start()) as child:
        child.send("ping")
        select.select([child._replies], [], [])
        before, child._waiting = child._asleep, True
        wait_until(lambda: child._waited > 0.5)
        assert child._asleep == before


def test_a_kernel_that_words_its_counts_differently_is_no_fault(graded, monkeypatch):
    def fail(process):
        raise ValueError("'rchar' field was not found")

    monkeypatch.setattr(psutil.Process, "io_counters", fail)
    assert graded()[0].score == 7


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "none", folder]).returncode:
        pytest.skip("needs the right to mount a small disk")
    yield folder
    subprocess.run(["umount", "-l", folder], check=True)


@pytest.mark.parametrize(
    ("room", "needs_room"),
    [
        (8192, "# data/line.csv"),
        (8192, "open('cache', 'w').write('.' * 10**5)"),
        (2**18, "with __import__('tempfile').TemporaryFile() as f: f.write(bytes(2**19))"),
    ],
)
@pytest.mark.slow
def test_a_full_disk_gives_no_mark_until_there_is_room(small_disk, monkeypatch, room, needs_room):
    work = f"TABLE = 'line.csv'\n{BAYES}".replace(
        "    products =", f"    {needs_room}\n    products ="
    )
    monkeypatch.setattr("tempfile.tempdir", str(small_disk))
    with closing(Sandbox()) as sandbox:
        folder = Folder(code={"work.py": work.encode()})
        grade = partial(grade_submission, COURSE, folder, sandbox, Settings())
        (small_disk / "filler").write_bytes(bytes(2**20 - room))
        (report,) = with_retries(grade, Settings())
        assert (report.status, report.score) == ("grader_error", None)
        assert "its temporary folder" in report.review[0]
        (small_disk / "filler").unlink()
        assert grade()[0].score == 10


@pytest.mark.slow
def test_without_a_sandbox_the_watch_is_on_python_itself(tmp_path, monkeypatch):
    """In a Windows venv, `sys.executable` only starts the real one, and uses no time."""
    redirector = write(tmp_path, {"python": f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n'})
    (redirector / "python").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(redirector / "python"))
    work = BAYES.replace("    products =", "    while True: pass\n    products =")
    with closing(Unconfined()) as launcher, closing(launcher.start()) as child:
        assert "python" in child._process.exe()
        assert child.used() > 0  # its imports, which must not arrive as a jump in the first call
        folder = Folder(code={"work.py": work.encode()})
        (report,) = grade_submission(COURSE, folder, launcher, Settings(time_factor=0.1))
    assert lost(report) == {"update": "too_slow"}


def test_without_a_sandbox_a_kill_is_still_not_the_students():
    with closing(Unconfined()) as launcher:
        child = launcher.start()
        child._process.kill()
        with pytest.raises(MachineFault, match="stopped from outside"):
            child.receive()

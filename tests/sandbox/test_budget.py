"""One submission has one budget, whatever it is made to do."""

import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

from bayesgrade.core import limits
from bayesgrade.engine.stand_ins import StandIn
from bayesgrade.sandbox.process import Child
from bayesgrade.sandbox.session import Session
from bayesgrade.submission.reading import read_upload
from work import BAYES, ROOT, TASKS, WITH_FUNCTIONS, answer, feedback, lost, zipped

LOOPING = """
def distance_modulus(z, om, ol):
    return z + om

def log_posterior(theta, z, mu, sigma):
    return -sum(distance_modulus(z, *theta))

def run_chain(log_prob, start, seed):
    return [[log_prob(start)] * 2] * 2000

def sample_interval(samples, level=0.68):
    return min(samples), level

def sample_supernovae(z, mu, sigma, seed):
    distance_modulus(z, 0.3, 0.7), log_posterior((0.3, 0.7), z, mu, sigma)
    sample_interval(mu), run_chain(lambda theta: -sum(theta**2), z[:2], seed)
    while True:
        pass
"""


def test_each_exercises_worst_case_is_stated_and_under_ten_minutes():
    manual = (ROOT / "docs/reference/limits.md").read_text(encoding="utf-8")
    for exercise in WITH_FUNCTIONS.values():
        worst = limits.READING_SECONDS + exercise.seconds()
        assert worst < 600
        assert f"| `{exercise.name}` | {worst} |" in manual


@pytest.mark.slow
def test_a_task_that_loops_is_not_run_again_for_each_culprit(grade, monkeypatch):
    allowed, call, allow = [], Session._call, Child.allow

    def note(session, task, arguments):
        with monkeypatch.context() as patch:
            if task.name == "sample_supernovae":
                patch.setattr(Child, "allow", lambda c, s, e: allowed.append(s) or allow(c, s, e))
            return call(session, task, arguments)

    monkeypatch.setattr(Session, "_call", note)
    monkeypatch.setattr(TASKS["sample_supernovae"], "seconds", 2)
    report = grade(LOOPING)
    assert lost(report)["sample_supernovae"] == "too_slow"
    assert allowed == [2, 0.5, 0.5]


def test_when_time_runs_out_a_person_decides_what_is_left(grade, monkeypatch):
    monkeypatch.setattr(limits, "SUBMISSION_SECONDS", 1)
    slow = "    import time; time.sleep(4)\n    products ="
    report = grade(answer("bayes", ("    products =", slow)))
    assert lost(report) == {"update": "too_slow", "prob_disease_after": "too_slow"}
    assert "used all of its 1 s" in feedback(report, "prob_disease_after")
    assert len(report.review) == 2


def test_a_caller_is_not_charged_for_want_of_time_to_excuse_it(grade, monkeypatch):
    def spend_it_all(session, task, setup):
        if setup.stand_ins:
            session._functions.budget._end = 0
        return opened(session, task, setup)

    opened = Session.open
    monkeypatch.setattr(Session, "open", spend_it_all)
    report = grade(answer("bayes", ("fpr * (1 - prev)", "fpr")))
    assert any(reason.startswith("prob_disease_after") for reason in report.review)


@pytest.mark.slow
def test_all_of_a_submissions_files_share_one_limit_on_reading(grade_files, monkeypatch):
    monkeypatch.setattr(limits, "READING_SECONDS", 1)
    send, parsed = Child.send, []
    monkeypatch.setattr(Child, "send", lambda c, *m: parsed.append(m[0]) or send(c, *m))
    heavy = {f"{n}.py": f"x{n} = f(1, [2])\n" * 50_000 for n in range(40)}
    report = grade_files(heavy | {"work.py": BAYES})["bayes"]
    assert (report.score, parsed.count("outline") < 10) == (10, True)
    assert "reading the submission took more than 1 s" in report.review[0]


def test_a_zip_of_very_many_entries_is_refused_unread(monkeypatch):
    content = zipped({f".git/{n}": "" for n in range(limits.ZIP_ENTRIES + 1)})
    monkeypatch.setattr("zipfile.ZipFile", None)
    assert "20000 entries" in read_upload("a.zip", content).refused["a.zip"]


@pytest.mark.parametrize("size", [1_000_000, 7_900_000])
def test_a_stand_in_takes_little_memory_whatever_it_is_asked(size):
    z = np.linspace(0.01, 1.5, size)
    tracemalloc.start()
    with suppress(ValueError):
        StandIn(TASKS["distance_modulus"])(z, 0.3, 0.7)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 250 * limits.MB


def test_large_answers_share_one_limit_and_small_ones_are_free(grade, monkeypatch):
    monkeypatch.setattr(limits, "LARGE_ANSWERS", 3 * limits.MB)
    flood = "    return [0.5] * 250_000\n"
    report = grade(
        answer("bayes", *((s, flood + s) for s in ("    return sens *", "    products =")))
    )
    assert report.review == ["update: large answers came to more than 3 MB"]
    assert report.tasks[2].status == "follow_through"

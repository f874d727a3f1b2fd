"""`--scheduler`: the same marks from a Dask cluster, whatever happens to its workers."""

import os
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from bayesgrade.cli import main
from escapes import CONTAINED, class_with_an_escaper
from live import Service
from work import BAYES, ROOT, SLOW_BAYES, WRONG_BAYES, answer, command, needs, wait_until, write

pytestmark = pytest.mark.servers


@pytest.fixture
def client():
    address = needs("TEST_SCHEDULER", "a Dask scheduler with two workers on this machine")
    from distributed import Client

    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
        yield client


def kill_a_busy_worker(client):
    pids = client.run(os.getpid)
    busy = wait_until(lambda: [worker for worker, jobs in client.processing().items() if jobs])
    psutil.Process(pids[busy[0]]).kill()


def test_marks_equal_local_ones_when_a_worker_is_killed(client, tmp_path):
    with class_with_an_escaper(
        tmp_path, ROOT / "reference/bayesgrade_reference/bayes.py"
    ) as source:
        works = [SLOW_BAYES, SLOW_BAYES, WRONG_BAYES, BAYES, BAYES, answer("intervals"), "{"]
        write(source, {f"a{n}/work.py": work for n, work in enumerate(works)})
        far, near = tmp_path / "out", tmp_path / "near"
        both = ["grade", str(source), "--seed=1", "--out"]
        arguments = command(*both, far, "--scheduler", client.scheduler.address)
        with subprocess.Popen(arguments) as remote:
            kill_a_busy_worker(client)
            assert main([*both, str(near)]) == remote.wait() == 1
    assert CONTAINED in (far / "escaper/model_selection.json").read_text()
    files = [path.relative_to(near) for path in [near / "grades.csv", *near.glob("a*/*.json")]]
    assert len(files) == len(works) + 1
    assert [(far / f).read_text() for f in files] == [(near / f).read_text() for f in files]


def test_the_service_grades_on_the_cluster_when_a_worker_is_killed(client, tmp_path):
    with Service(tmp_path, "--scheduler", client.scheduler.address) as service:
        tokens = service.enrol(3)
        works = [SLOW_BAYES, SLOW_BAYES, WRONG_BAYES]
        sent = [(t, service.upload(t, work)) for t, work in zip(tokens, works, strict=True)]
        kill_a_busy_worker(client)
        reports = [service.report(*upload) for upload in sent]
        assert service.workers() == []
    assert [(r["score"], r["confined"]) for r in reports] == [(10, True), (10, True), (7, True)]


def test_a_cancelled_job_frees_its_worker(client, tmp_path):
    endless = "def update(prior, likelihood):\n    while True: pass"
    options = "--scheduler", client.scheduler.address, "--time-factor=1000"
    with Service(tmp_path, *options) as service:
        (token,) = service.enrol(1)
        service.wait_for_grading(token, service.upload(token, endless))
        wait_until(lambda: any(client.processing().values()))
        service.cancel_all()
        wait_until(lambda: not any(client.processing().values()))
        assert service.report(token, service.upload(token, WRONG_BAYES))["score"] == 7


@contextmanager
def other_software(client, workers):
    def set_version(digest):
        from bayesgrade.course import default_course
        from bayesgrade.jobs.versions import software

        software.cache_clear()
        software(default_course()).update({"bayesgrade": digest} if digest else {})

    client.run(set_version, "edited", workers=workers)
    try:
        yield
    finally:
        client.run(set_version, None, workers=workers)


def test_a_worker_with_other_software_is_refused(client, tmp_path, capsys):
    source = write(tmp_path / "class", {f"{n}/work.py": WRONG_BAYES for n in range(4)})
    workers = [*client.nthreads()]

    def grade(out):
        address = client.scheduler.address
        return main(["grade", str(source), "--out", str(tmp_path / out), "--scheduler", address])

    with other_software(client, workers[:1]):
        assert grade("one") == 0
    assert (
        f"Refused the worker at {workers[0]}: a worker has bayesgrade edited"
        in capsys.readouterr().err
    )
    assert not any("edited" in f.read_text() for f in (tmp_path / "one").glob("*/*.json"))
    with other_software(client, workers):
        assert grade("all") == 2
    assert "every worker" in capsys.readouterr().err
    assert not (tmp_path / "all/grades.csv").exists()

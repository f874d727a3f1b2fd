"""The service with slow work waiting, and with a term's worth of uploads. It needs the dev extra.

python benchmarks/load.py [endless] [pages] [export] [term] [department] [large_department]
"""

import re
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import requests

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from live import Service
from work import BAYES, answer

ENDLESS = answer("supernova_mcmc") + "\ndef run_chain(log_prob, start, seed):\n    while True: pass"
FILL = """
from dataclasses import replace
from datetime import timedelta
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.utils import timezone
from bayesgrade.jobs.versions import versions
from bayesgrade.core.report import Answer, Detail, Report, TaskResult
from bayesgrade.service import terms
from bayesgrade.service.models import *

instructor = User.objects.filter(username="instructor").first()
instructor = instructor or User.objects.create_superuser("instructor")
now, course, main = timezone.now(), current().course, InstalledCourse.objects.get()

def fill():
    Offering.objects.update(per_day=0.1)
    Assignment.objects.update(is_open=True, written=2, due=now - timedelta(days=2))
    start = "" if current().is_home else current().address
    names = (f"{{start}}student_{{n}}" for n in range({count}))
    students = User.objects.bulk_create(User(username=name) for name in names)
    Enrolment.objects.bulk_create(Enrolment(user=s, offering=current()) for s in students)
    for name, exercise in [*course.exercises.items()][:{exercises}]:
        add_work(students, Assignment.objects.get(name=name), exercise)

def add_work(students, assignment, exercise):
    name = exercise.name
    def stored(n):
        wrong = dict(status="failed", score=0, details=[Detail("Output", "0.123 " * 800)])
        tasks = [TaskResult(t.name, "passed", t.points, t.points) for t in exercise.tasks]
        tasks = [replace(t, **wrong) if i + n % 5 < 3 else t for i, t in enumerate(tasks)]
        words = f"Draft {{n // 3}}. " + "The prior matters. " * 30
        answers = [Answer(question.title, words) for question in exercise.starter.questions]
        fields = dict(tasks=tasks, answers=answers, versions=versions(course, name))
        return Attempt.fields_for(Report(exercise=name, status="graded", score=1, seed=1, **fields))
    reports = [stored(n) for n in range(30)]
    with transaction.atomic():
        for s in students:
            made = Attempt.objects.bulk_create(
                Attempt(student=s, assignment=assignment, number=n + 1, name="work.py",
                        received=now - timedelta(days=10 - n), **reports[(s.pk + n) % 30])
                for n in range(10)
            )
            Upload.objects.bulk_create(Upload(attempt=a, digest="", content=b"x = 1") for a in made)

for _ in range({classes}):
    title, is_first = f"Class {{Offering.objects.count()}}", not Attempt.everywhere.exists()
    with within(current() if is_first else terms.new_class(title, main, "UTC", instructor)):
        fill()
        if {closed}:
            Assignment.objects.update(is_open=False)
            terms.end_term(instructor, "", None)
Attempt.everywhere.filter(needs_search=True).update(needs_search=False)
(client := Client()).force_login(instructor, "django.contrib.auth.backends.ModelBackend")
print(client.session.session_key)
"""
REGRADED = """
from dataclasses import replace
from bayesgrade.service.models import *

def failed(attempt):
    tasks = [replace(task, status="failed", score=0) for task in attempt.report().tasks]
    fields = Attempt.fields_for(replace(attempt.report(), tasks=tasks))
    return Regrade(attempt=attempt, report_json=fields["report_json"], scores=fields["scores"])

Regrade.objects.bulk_create(map(failed, Attempt.objects.filter(assignment__name="bayes")))
Assignment.objects.update(is_open=False)
"""
PAGES = """
    / /students /summary.html /bayes/marks /written.html /bayes/questions/1/ /bayes/questions/1/next
    /student_1/bayes.html /../attempts/1/ /jobs /queries /unsent /roster /settings /bayes/settings
    /extensions /lms /term /grades.csv /marks-by-task.csv
"""


def endless(service):
    *others, token = service.enrol(13)
    for other in others:
        service.upload(other, ENDLESS, "supernova_mcmc")
    times = []
    for n in range(8):
        time.sleep(2)
        started = time.monotonic()
        assert service.report(token, service.upload(token, f"{BAYES}# {n}"))["score"] == 10
        times.append(time.monotonic() - started)
    print(f"bayes behind {len(others)} endless chains: {min(times):.2f} to {max(times):.2f} s")


def filled(service, count, classes=1, exercises=7, *, closed=False):
    """A signed-in instructor, on a service that has just started with all this stored."""
    service.stop()
    script = FILL.format(count=count, classes=classes, exercises=exercises, closed=closed)
    key = service.manage("shell", "-v0", "-c", f"exec({script!r}, {{}})").strip()
    started = time.monotonic()
    service.start()
    session = requests.Session()
    session.trust_env, session.cookies["bayesgrade_session"] = False, key
    session.get(f"{service.url}/sign-in/")
    print(f"It answered {time.monotonic() - started:.1f} s after it was started")
    return session


def timed(session, address):
    started = time.monotonic()
    response = session.get(address)
    assert (response.status_code, "sign-in" in response.url) == (200, False), address
    return time.monotonic() - started


def pages(service):
    session = filled(service, 150)
    print(f"The first page after a start: {timed(session, f'{service.url}/class/'):.2f} s")
    for page in PAGES.split():
        first, *later = (timed(session, f"{service.url}/class{page}") for _ in range(4))
        print(f"{page:28} first {first:.2f} s, then at most {max(later):.2f} s")


def export(service):
    session, peak = filled(service, 1500), []
    process = psutil.Process(service.process.pid)
    before = process.memory_info().rss

    def watch():
        while len(peak) < 10_000 and process.is_running():
            peak.append(process.memory_info().rss)
            time.sleep(0.02)

    threading.Thread(target=watch, daemon=True).start()
    for what in ("at once after a start", "again"):
        seconds = timed(session, f"{service.url}/class/grades.csv")
        print(f"grades.csv for 1500, {what}: {seconds:.1f} s")
    print(f"The service grew from {before / 1e6:.0f} MB to at most {max(peak) / 1e6:.0f} MB")
    peak += [0] * 10_000


def term(service):
    def send(to, page=None, **fields):
        address = f"{service.url}/class/{page or to}"
        print(f"/{to}: {timed(session, address):.2f} s to show", end=", ")
        form = session.get(address).text
        fields |= dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]+)"', form))
        started, answer = time.monotonic(), session.post(f"{service.url}/class/{to}", fields)
        assert 'class="message success"' in answer.text
        print(f"and {time.monotonic() - started:.1f} s to carry out")

    session = filled(service, 150)
    service.manage("shell", "-v0", "-c", REGRADED)
    send("changes", action="Confirm")
    send("term/export", page="term")
    send("term", title="Next", sure="on", anyway="on")


def department(service, exercises=1):
    """20 classes of 300 students, each with ten attempts at so many exercises."""

    def memory():
        time.sleep(15 * exercises)  # it works the open classes' marks out meanwhile
        return f"{psutil.Process(service.process.pid).memory_info().rss / 1e6:.0f} MB"

    session, last = filled(service, 300, 20, exercises), f"{service.url}/c/class-19/class"
    print(f"The last class's first page, at once: {timed(session, f'{last}/'):.2f} s")
    print(f"With 20 open classes: {memory()}")
    own = [
        p.replace("student_1", "class-19student_1") for p in PAGES.split() if "attempts" not in p
    ]
    times = {page: max(timed(session, last + page) for _ in range(3)) for page in own}
    slowest = sorted(times, key=times.get, reverse=True)[:4]
    print("The slowest pages:", ", ".join(f"{page} {times[page]:.2f} s" for page in slowest))
    if exercises == 1:
        session = filled(service, 300, 20, exercises, closed=True)
        for number in range(20, 40):
            timed(session, f"{service.url}/c/class-{number}/class/")
        print(f"With 20 closed classes too, each of which has been read: {memory()}")


def large_department(service):
    department(service, exercises=7)


if __name__ == "__main__":
    parts = {f.__name__: f for f in (endless, pages, export, term, department, large_department)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as home, Service(Path(home)) as running:
            parts[name](running)

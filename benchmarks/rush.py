"""A deadline rush on `bayesgrade serve`, on loopback.

    python benchmarks/rush.py [EXERCISE [STUDENTS]]

600 students hand in `bayes`, or as given, at random moments within 60 seconds. Half use the
pages, as a browser would, and half the API, as `bayesgrade submit` does. It needs the dev extra.
"""

import random
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import requests

from classes import kind_of, student_notebook

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from live import Service

EXERCISE = sys.argv[1] if sys.argv[1:] else "bayes"
STUDENTS = int(sys.argv[2]) if sys.argv[2:] else 600
SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
for user in User.objects.order_by("pk"):
    (client := Client()).force_login(user, "django.contrib.auth.backends.ModelBackend")
    print(client.session.session_key)
"""
RESULTS = """
from bayesgrade.service.models import Attempt
for a in Attempt.objects.order_by("student"):
    print((a.graded - a.received).total_seconds(), a.report().score)
"""


def by_pages(session, url, notebook):
    page = session.get(f"{url}/exercises/{EXERCISE}/")
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)', page.text)[1]
    started = time.monotonic()
    form = {"data": {"csrfmiddlewaretoken": token}, "files": {"file": ("work.ipynb", notebook)}}
    page = session.post(page.url, **form)
    while "X-Waiting" in page.headers:
        time.sleep(float(page.headers["Retry-After"]))
        page = session.get(f"{page.url.partition('?')[0]}?waiting")
    if "?" in page.url:  # the script then reloads
        page = session.get(page.url.partition("?")[0])
    assert " of 10" in page.text
    return time.monotonic() - started


def by_api(session, url, notebook):
    started, pause = time.monotonic(), 0.1
    attempt = session.post(f"{url}/api/exercises/{EXERCISE}/?name=work.ipynb", notebook).json()
    while attempt["report"] is None:
        time.sleep(pause := min(1.3 * pause, 3))
        attempt = session.get(f"{url}/api/attempts/{attempt['id']}/").json()
    return time.monotonic() - started


def rush(service, seconds):
    tokens, keys = service.enrol(STUDENTS), service.manage("shell", "-v0", "-c", SIGN_IN)
    notebooks = [student_notebook(EXERCISE, n, kind_of(n)).encode() for n in range(STUDENTS)]
    chance, statuses = random.Random(0), Counter()
    moments = [time.monotonic() + 1 + chance.uniform(0, seconds) for _ in range(STUDENTS)]

    def student(n, key):
        time.sleep(max(moments[n] - time.monotonic(), 0))
        with requests.Session() as session:
            session.trust_env = False
            session.hooks["response"] = [lambda r, **_: statuses.update([r.status_code])]
            session.cookies["bayesgrade_session"] = key
            session.headers["Authorization"] = f"Bearer {tokens[n]}"
            return (by_pages if n % 2 else by_api)(session, service.url, notebooks[n])

    with ThreadPoolExecutor(STUDENTS) as students:
        seen = [*students.map(student, range(STUDENTS), keys.split())]
    stored = np.loadtxt(service.manage("shell", "-v0", "-c", RESULTS).splitlines())
    assert [score < 10 for score in stored[:, 1]] == [
        kind_of(n) == "wrong" for n in range(STUDENTS)
    ]

    print(f"{len(stored)} of {STUDENTS} stored and rightly graded. Responses: {dict(statuses)}")
    for what, times in [("Received to graded", stored[:, 0]), ("Upload to report seen", seen)]:
        median, most, worst = np.percentile(times, [50, 95, 100])
        print(f"{what:22} median {median:.2f} s, 95% {most:.2f} s, worst {worst:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, Service(Path(home)) as running:
        rush(running, 60)

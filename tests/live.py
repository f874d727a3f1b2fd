"""A real `bayesgrade serve`, on a port of its own."""

import json
import os
import re
import subprocess
import sys
from urllib.request import Request, urlopen

import psutil

from work import ROOT, command, wait_until

ENROL = """
from django.contrib.auth.models import User
from bayesgrade.service.models import Assignment, Token
Assignment.objects.update(is_open=True)
for n in range({count}):
    print(Token.issue(User.objects.create_user(f"student_{{n}}"), "test"))
"""
CANCEL = """
from django.contrib.auth.models import User
from bayesgrade.service import intake
intake.cancel(intake.unfinished(), User(username="marker"))
"""


class Service:
    def __init__(self, home, *options, database=None):
        self.home, self.options, self.port = home, options, 0
        self.environment = os.environ | {
            "BAYESGRADE_HOME": str(home),
            "DATABASE_URL": database or "",
        }

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()

    def start(self):
        arguments = command("serve", "--port", self.port, "--home", self.home, *self.options)
        self.process = subprocess.Popen(
            arguments, env=self.environment, stdout=subprocess.PIPE, text=True
        )
        self.url, self.port = re.search(r"http://127.0.0.1:(\d+)", self.said()).group(0, 1)
        return self

    def said(self):
        return self.process.stdout.readline()

    def stop(self, how="terminate"):
        """Nothing that it started may outlive it."""
        descendants = psutil.Process(self.process.pid).children(recursive=True)
        getattr(self.process, how)()
        self.process.communicate()
        wait_until(lambda: not any(map(is_alive, descendants)))

    def workers(self):
        """They are forked from one server, and each has a sandbox's server of its own."""
        return [w for p in psutil.Process(self.process.pid).children() for w in p.children()]

    def manage(self, *arguments):
        arguments = [sys.executable, ROOT / "manage.py", *arguments]
        return subprocess.check_output(arguments, env=self.environment, text=True)

    def enrol(self, count):
        """Opens every exercise, and gives each new student's token."""
        return self.manage("shell", "-v0", "-c", ENROL.format(count=count)).split()

    def cancel_all(self):
        self.manage("shell", "-v0", "-c", CANCEL)

    def ask(self, token, path, content=None):
        request = Request(f"{self.url}/api/{path}", content, {"Authorization": f"Bearer {token}"})
        with urlopen(request) as response:
            return json.load(response)

    def upload(self, token, work, exercise="bayes", name="work.py"):
        return self.ask(token, f"exercises/{exercise}/?name={name}", work.encode())["id"]

    def report(self, token, number):
        return wait_until(lambda: self.ask(token, f"attempts/{number}/")["report"])

    def is_searched(self, token, number):
        return self.ask(token, f"attempts/{number}/?details")["report"]["is_searched"]

    def wait_for_grading(self, token, number):
        wait_until(lambda: self.ask(token, f"attempts/{number}/")["state"] == "grading")


def is_alive(process):
    try:
        return process.is_running() and process.status() != "zombie"
    except psutil.NoSuchProcess:
        return False

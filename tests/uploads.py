"""Attempts in the service's database, with reports made to order."""

import html
import re
from concurrent.futures import Future
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Answer, Report, TaskResult
from bayesgrade.jobs import runner
from bayesgrade.service.models import Assignment, Attempt, Upload
from work import COURSE

DUE = datetime(2027, 2, 1, 17, tzinfo=UTC)
FAILING = {10: [], 7: ["update"], 3: ["update", "prob_disease_after"]}


def exercise(name):
    return Assignment.objects.get(name=name)


def flags(sentences):
    return [Flag.from_sentence(sentence, FAILING[3]) for sentence in sentences]


def reasons(mark):
    """A mark's flags, as staff read them."""
    return [*map(str, mark.flags)]


def report_of(outcome, **fields):
    """`outcome` is a score in `FAILING`, "blank", or the status of a report with none."""
    if outcome == "blank":
        tasks = [
            TaskResult(t.name, "not_attempted", 0, t.points)
            for t in COURSE.exercises["bayes"].tasks
        ]
        return Report(exercise="bayes", status="graded", score=0, max_score=10, seed=0, tasks=tasks)
    if outcome not in FAILING:
        return Report(
            exercise="bayes", status=outcome, seed=0, flags=[Flag(outcome, f"It is {outcome}.")]
        )
    tasks = [
        TaskResult(t.name, "failed", 0, t.points, feedback="<b>wrong</b>")
        if t.name in FAILING[outcome]
        else TaskResult(t.name, "passed", t.points, t.points)
        for t in COURSE.exercises["bayes"].tasks
    ]
    code = fields.pop("code", "")  # a change to it is a change to every task's code
    tasks = [replace(task, code_digest=f"{task.status} {code}") for task in tasks]
    fields["flags"] = flags(fields.pop("review", []))
    fields["answers"] = [Answer("Written question", fields.pop("written", ""))]
    fields |= {"score": outcome, "max_score": 10, "tasks": tasks}
    return Report(exercise="bayes", status="graded", seed=0, **fields)


def attempt(student, outcome=None, hours_late=-1, **fields):
    """With no outcome, it is still queued."""
    report = outcome and report_of(outcome, **fields)
    made = Attempt.objects.create(
        student=student,
        assignment=exercise("bayes"),
        number=student.attempt_set.count() + 1,
        name="work.py",
        received=DUE + timedelta(hours=hours_late),
        **Attempt.fields_for(report) if report else {},
    )
    Upload.objects.create(attempt=made, digest="", content=b"# private work")
    return made


class InProcessWorkers:
    """Workers that grade each job as it is submitted, unless they have graded that work before."""

    def __init__(self, course):
        self.setup, self.results = runner.WorkerSetup(course, True, ()), {}

    def capacity(self):
        return 1

    def stop(self, key):
        pass

    def submit(self, job):
        key = (
            job.work,
            job.account,
            job.setup and job.setup.course,
            type(job),
            getattr(job, "exercise", None),
        )
        if key not in self.results:
            self.results[key] = runner.carry_out(self.setup, job)
        (future := Future()).set_result(self.results[key])
        return future


def client_of(user, **options):
    client = Client(**options)
    if user:
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def file(content, name="work.py"):
    return {
        "file": SimpleUploadedFile(
            name, content if isinstance(content, bytes) else content.encode()
        )
    }


def fields_of(page, address=None):
    """What a browser would send from the page's form for this address, or else its main form."""
    forms = BeautifulSoup(page, "html.parser").select("form[method=post]")
    own = [f for f in forms if f.get("action") == address or f.select(f'[formaction="{address}"]')]
    main = [form for form in forms if form.find_parent("main")]
    form = max((address and own) or main, key=lambda form: len(form.select("input")))
    fields = {box["name"]: box.text.removeprefix("\n") for box in form.select("textarea")}
    fields |= {o.parent["name"]: o["value"] for o in form.select("option[selected]")}
    for box in form.select("input[name]:not([type=submit], [type=checkbox], [type=file])"):
        fields[box["name"]] = box.get("value", "")
    for box in form.select("input[checked]"):
        fields.setdefault(box["name"], []).append(box.get("value", "on"))
    return fields


def submit(client, address, page=None, **changes):
    """Post the page's main form as a browser would, with these fields changed."""
    return client.post(address, fields_of(page or client.get(address).text) | changes)


def import_roster(client, content, start="/", **more):
    """Sends the file, and confirms what the page shows. Gives the page that follows."""
    page = client.post(f"{start}class/roster", file(content, "class.csv"))
    if "Check the roster" not in page.text:
        return page
    return client.post(f"{start}class/roster/confirm", fields_of(page.text) | more, follow=True)


def text_of(response):
    """The words of a page, on one line."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def confirm(client, title="", action=None):
    """Press a button on the page of changes to confirm. Gives the rows that were above it."""
    sections = BeautifulSoup(client.get("/class/changes").text, "html.parser").select("section")
    (section,) = [section for section in sections if title in section.h2.text]
    fields = {box["name"]: box["value"] for box in section.select("input")}
    done = client.post("/class/changes", fields | {"action": action or section.button["value"]})
    assert "Done" in client.get(done.url).text
    return [[cell.text for cell in row.select("th, td")] for row in section.select("tbody tr")]

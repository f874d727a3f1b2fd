"""A whole term in any order: uploads, decisions, course changes, backups, restores and stops.

Three rules must hold after every step:
- a person's decision counts only for work that is identical to what they saw;
- no final mark falls, or reaches the LMS, through a change that staff have not confirmed;
- the student's pages, the reports, the archive, the exports and the LMS show one mark.
"""

import csv
import io
import json
import re
import zipfile
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

import pytest
from django.core.cache import cache
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from hypothesis import Phase
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bayesgrade.core.report import Answer, Report, TaskResult
from bayesgrade.course import read_course
from bayesgrade.jobs.runner import SearchJob
from bayesgrade.jobs.versions import versions
from bayesgrade.service import confirming, overviews
from bayesgrade.service.dispatch import Dispatcher
from bayesgrade.service.intake import unfinished
from bayesgrade.service.lti import restores
from bayesgrade.service.models import Assignment, Attempt, Offering, Token, Upload, current
from bayesgrade.service.records import record_of
from bayesgrade.service.starting import add_exercises
from lms import Lms, account
from uploads import confirm, file, submit, text_of
from work import ODDS, RENAMED, STRICTER, example_with

COURSES = {
    "as it began": {},
    "a task added": ODDS,
    "a task renamed": RENAMED,
    "stricter": STRICTER,
    "other points": {"course.toml": [("packages", "tasks.counts.poisson.points = 9\npackages")]},
}
WORK = st.fixed_dictionaries(
    {
        "poisson": st.sampled_from(["wrong", "also wrong", "right"]),
        "signal_posterior": st.sampled_from(["rough", "right"]),
        "upper_limit": st.sampled_from(["right", "wrong"]),
        "words": st.sampled_from(["One.", "Two."]),
    }
)
PLACES = st.integers(0, 5)


class MadeUpWorkers:
    """An upload says how good each of its functions is. Rough work fails the stricter checks."""

    def capacity(self):
        return 1

    def submit(self, job):
        future = Future()
        future.set_result({"counts": []} if isinstance(job, SearchJob) else [self._report(job)])
        return future

    def _report(self, job):
        work, course = json.loads(job.work[1]), current().course
        is_strict = b"rtol=0.001" in course.files["checks/counts.py"]
        tasks = []
        for task in course.exercises["counts"].tasks:
            code = work.get(task.name, "missing")
            is_right = code == "right" or (code == "rough" and not is_strict)
            status, score = ("passed", task.points) if is_right else ("failed", 0)
            tasks.append(TaskResult(task.name, status, score, task.points, code_digest=code))
        return Report(
            exercise="counts",
            status="graded",
            score=sum(task.score for task in tasks),
            max_score=course.exercises["counts"].points(),
            seed=0,
            tasks=tasks,
            answers=[Answer("Why?", work["words"])],
            versions=versions(course, "counts"),
        )


class ATerm(RuleBasedStateMachine):
    def __init__(self, courses, staff, lms, settings, homes):
        super().__init__()
        self.courses, self.staff, self.lms = courses, staff, lms
        self.settings, self.homes = settings, homes
        self.start = transaction.savepoint()
        self.decided, self.backup = set(), None
        """What markers have seen and given: each a task or "words", its content, and points."""

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    @property
    def record(self):
        return record_of(self.student, Assignment.objects.get(name="counts"))

    @property
    def marking_page(self):
        return f"/class/{self.student.username}/counts.html"

    def start_the_service(self, course):
        self.settings.COURSE = course
        overviews.forget(), cache.clear()
        add_exercises()
        restores.pause_if_restored()
        self.dispatcher = Dispatcher(MadeUpWorkers(), None, 1)

    def grade_all(self):
        while unfinished().exists():
            self.dispatcher.step()

    def final(self):
        return (mark := self.record.mark).final, mark.most

    def work_in(self, key):
        return json.loads(bytes(Upload.objects.get(pk=key).content))

    def graded(self, place):
        entries = [entry for entry in self.record.entries if entry.score is not None]
        return entries[place % len(entries)] if entries else None

    @contextmanager
    def altering_no_mark(self):
        before, in_the_lms = self.final(), self.lms.score("learner-1", "counts")
        yield
        self.lms.sync()
        assert before[0] is None or self.final() == before
        assert in_the_lms is None or self.lms.score("learner-1", "counts") == in_the_lms

    @initialize(
        counts=st.sampled_from(["best", "last"]), written=st.sampled_from([0, 0, 2]), work=WORK
    )
    def begin(self, counts, written, work):
        self.settings.HOME = next(self.homes)
        self.start_the_service(self.courses["as it began"])
        self.lms.gradebook.clear(), self.lms.submissions.clear()
        self.lms.link()
        self.own, _ = self.lms.open("learner-1", "counts")
        self.student = account("learner-1")
        self.token = {"Authorization": f"Bearer {Token.issue(self.student, 'laptop')}"}
        Offering.objects.update(per_day=0.1)
        due = timezone.now() + timedelta(hours=1)
        Assignment.objects.update(is_open=True, counts=counts, written=written, due=due)
        self.upload(work | {"poisson": "wrong at first"}, is_a_day_later=False)
        self.upload(work, is_a_day_later=False)

    @precondition(lambda self: self.own.get("/").status_code == 200)
    @rule(work=WORK, is_a_day_later=st.booleans())
    def upload(self, work, is_a_day_later):
        self.grade_all()
        # Moving all that has happened into the past is the same as waiting.
        Attempt.objects.update(received=F("received") - (wait := timedelta(is_a_day_later, 61)))
        Assignment.objects.update(due=F("due") - wait)
        before = self.record
        assert self.own.post("/exercises/counts/", file(json.dumps(work))).status_code == 302
        self.grade_all()
        is_on_other_tasks = self.record.entries[-1].score is None
        may_fall = before.assignment.counts == "last" and not is_on_other_tasks
        if before.mark.final is not None and not may_fall:
            assert self.record.mark.final >= before.mark.final

    @rule(place=PLACES, points=st.sampled_from([0, 1, 1.5]))
    def give_a_task_a_mark(self, place, points):
        if entry := self.graded(place):
            submit(
                self.staff, f"{self.marking_page}?upload={entry.attempt.pk}", task_poisson=points
            )
            self.decided.add(("poisson", self.work_in(entry.attempt.pk)["poisson"], points))

    @precondition(lambda self: self.record.assignment.written)
    @rule(place=PLACES, points=st.sampled_from([0, 1, 2]))
    def mark_an_answer(self, place, points):
        if entry := self.graded(place):
            submit(self.staff, f"/class/answers/{entry.attempt.pk}/1", points=points, nothing="")
            self.decided.add(("words", self.work_in(entry.attempt.pk)["words"], points))

    @rule()
    def hold_or_release(self):
        Assignment.objects.update(is_held=not self.record.assignment.is_held)

    @rule(name=st.sampled_from([*COURSES]), steps=st.sampled_from([0, 1, 2, None]))
    def restart_with_a_course(self, name, steps):
        """It may be killed after a few steps, with regrades still waiting or half done."""
        self.grade_all()
        with self.altering_no_mark():
            self.start_the_service(self.courses[name])
            if steps is not None:
                for _ in range(steps):
                    self.dispatcher.step()
                self.start_the_service(self.courses[name])
            self.grade_all()

    @rule(checks=st.sampled_from(["stricter", "as it began"]), steps=st.sampled_from([50, 1, 2]))
    def regrade(self, checks, steps):
        self.restart_with_a_course(checks, None)
        final, most = self.final()
        self.staff.post("/class/counts/regrade")
        for _ in range(steps):
            if unfinished().exists():
                self.dispatcher.step()
                assert final is None or (self.final()[0] >= final and self.final()[1] == most)

    @precondition(lambda self: confirming.titles())
    @rule(place=PLACES)
    def confirm_a_change(self, place):
        self.grade_all()
        waiting, before = [*confirming.pending()], self.headline()
        if not waiting or (change := waiting[place % len(waiting)]).key == confirming.ROSTER:
            return
        rows = confirm(self.staff, change.title)
        if change.key == "counts":
            assert self.headline() == (rows[0][2] if rows else before)

    @rule()
    def empty_or_refill_the_roster(self):
        before, is_listed = self.final(), "learner-1" in self.lms.people
        self.lms.people[:] = ["teacher-1"] if is_listed else ["teacher-1", "learner-1"]
        self.lms.fetch_roster()
        assert self.final() == before

    @rule()
    def back_up(self):
        self.backup = (
            transaction.savepoint(),
            self.settings.COURSE,
            self.final(),
            {*self.decided},
        )

    @precondition(lambda self: self.backup)
    @rule()
    def restore(self):
        savepoint, course, final, decided = self.backup
        in_the_lms, self.decided = self.lms.score("learner-1", "counts"), {*decided}
        transaction.savepoint_rollback(savepoint)
        self.settings.HOME = next(self.homes)
        self.start_the_service(course)
        assert self.final() == final
        self.lms.sync()
        assert self.lms.score("learner-1", "counts") == in_the_lms
        assert "sending marks to the LMS" in self.staff.get("/class/").text

    @invariant()
    def a_decision_counts_only_for_work_that_is_the_same(self):
        record = self.record
        for entry in (entry for entry in record.entries if entry.score is not None):
            work, tally = self.work_in(entry.attempt.pk), record.tally(entry)
            for decision in tally.decisions:
                assert ("poisson", work["poisson"], decision.points) in self.decided
            for answer in (answer for answer in tally.written if answer.points is not None):
                assert ("words", work["words"], answer.points) in self.decided

    @invariant()
    def every_surface_shows_one_mark(self):
        row, said, record = self.table("/class/grades.csv"), self.headline(), self.record
        assert self.table("/class/marks-by-task.csv")["counts.final mark"] == row["final"]
        for page in ("/class/counts/marks", "/class/summary.html", self.marking_page):
            assert said in text_of(self.staff.get(page)), page
        exported = self.staff.get(f"/class/people/{self.student.pk}/export").getvalue()
        number, counted = record.counted.attempt.number, record.counted.attempt.pk
        report = zipfile.ZipFile(io.BytesIO(exported)).read(f"counts/upload-{number}/report.txt")
        assert not record.counted.report or report.decode().startswith(f"counts: {said}\n")

        self.lms.sync()
        is_in_the_class = self.own.get("/").status_code == 200
        if is_in_the_class and not (record.assignment.is_held or restores.is_paused()):
            score = self.lms.score("learner-1", "counts")
            # After a restore, the LMS keeps a mark that the restored service knows nothing of.
            assert score == float(row["final"]) if row["final"] else score is None or self.backup
        if is_in_the_class and record.counted.report:
            self.check_the_students_view(
                "held back" if record.assignment.is_held else said, counted
            )

    def check_the_students_view(self, said, counted):
        pages = [
            text_of(self.own.get(p)) for p in ("/", "/exercises/counts/", f"/attempts/{counted}/")
        ]
        assert all(said in page for page in pages)
        report = self.own.get(f"/api/attempts/{counted}/?details", headers=self.token).json()
        assert report["report"]["mark"]["headline"] == said
        if said == "held back":
            assert not re.search(r"\d of \d", " ".join(pages))

    def headline(self):
        row = self.table("/class/grades.csv")
        said = f"{row['so_far']} of {row['final_max']}"
        return "not graded yet" if not row["so_far"] else said if row["final"] else f"{said} so far"

    def table(self, address):
        """The student's row, which must be there whatever has happened."""
        rows = csv.DictReader(io.StringIO(self.staff.get(address).getvalue().decode("utf-8-sig")))
        (row,) = [row for row in rows if row["student"] == self.student.username]
        return row


@pytest.fixture(scope="module")
def courses(tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp("course") for name in COURSES}
    return {name: read_course(example_with(folders[name], COURSES[name])) for name in COURSES}


@pytest.mark.parametrize(
    ("examples", "steps"), [(2, 12), pytest.param(10, 25, marks=pytest.mark.slow)]
)
def test_the_rules_hold_through_a_term(courses, staff, settings, tmp_path_factory, examples, steps):
    homes = (tmp_path_factory.mktemp("home") for _ in count())
    Assignment.objects.all().delete()
    # A failure is not shrunk, because that takes minutes.
    phases = [Phase.generate]
    options = hypothesis_settings(max_examples=examples, stateful_step_count=steps, phases=phases)
    with Lms() as lms:
        run_state_machine_as_test(
            lambda: ATerm(courses, staff, lms, settings, homes), settings=options
        )

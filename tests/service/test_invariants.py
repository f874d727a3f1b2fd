"""What always holds of marks, whatever is uploaded, decided or changed, in whatever order."""

import csv
import io
import re
from datetime import timedelta

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bayesgrade.service.models import Assignment, Attempt, Decision, Extension, Offering
from bayesgrade.service.records import record_of
from uploads import DUE, attempt, client_of, report_of, submit

STUDENT = "/class/student_1/bayes.html"
HOURS = st.sampled_from([0, 1, 20, 50])
WORDS = st.sampled_from(["", "One.", "Two."])
SCORES = st.sampled_from([3, 7, 10])
PLACES = st.integers(0, 9)


class Marks(RuleBasedStateMachine):
    def __init__(self, student, clients):
        super().__init__()
        self.student, (self.own, self.staff) = student, clients
        self.start, self.hours, self.rows = transaction.savepoint(), -30, []

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    @property
    def record(self):
        return record_of(self.student, Assignment.objects.get(name="bayes"))

    def graded(self):
        return [
            entry for entry in self.record.entries if entry.score is not None and entry.is_attempt
        ]

    def uploading(self, hours, outcome, **fields):
        before = self.record
        self.hours += hours
        attempt(self.student, outcome, self.hours, **fields)
        after = self.record
        if before.assignment.counts == "best" and before.mark.final is not None:
            assert after.mark.final >= before.mark.final
        return before, after

    @initialize(counts=st.sampled_from(["best", "best", "last"]), score=SCORES, words=WORDS)
    def begin(self, counts, score, words):
        Offering.objects.update(per_day=0.1, zero_after_days=3)
        Assignment.objects.update(due=DUE, written=4, attempts=50, counts=counts)
        self.uploading(0, score, written=words)

    @rule(
        hours=HOURS, score=SCORES, words=WORDS, review=st.sampled_from([[], [], ["update: slow"]])
    )
    def upload(self, hours, score, words, review):
        self.uploading(hours, score, written=words, review=review)

    @rule(hours=HOURS, outcome=st.sampled_from([None, "grader_error"]))
    def upload_that_has_no_score_yet(self, hours, outcome):
        self.uploading(hours, outcome)

    @precondition(lambda self: Attempt.objects.filter(status="").exists())
    @rule(score=SCORES, words=WORDS)
    def finish_grading(self, score, words):
        before, last = self.record, Attempt.objects.filter(status="").last()
        fields = Attempt.fields_for(report_of(score, written=words))
        Attempt.objects.filter(pk=last.pk).update(**fields)
        is_latest = last.pk == before.entries[-1].attempt.pk
        if is_latest and before.assignment.counts == "best" and before.mark.final is not None:
            assert self.record.mark.final >= before.mark.final

    @rule(hours=HOURS, outcome=st.sampled_from(["blank", "unreadable"]))
    def upload_that_is_no_attempt(self, hours, outcome):
        before, after = self.uploading(hours, outcome)
        old, new = (
            (r.mark.final, r.mark.so_far, r.mark.waiting, r.attempts_left())
            for r in (before, after)
        )
        assert new == old
        page = self.own.get(f"/attempts/{after.entries[-1].attempt.pk}/").text
        assert "uses no attempt" in page

    @rule(fields=st.sampled_from([{"points": 1}, {"items": ["numbers", "reason"]}, {"nothing": 1}]))
    def mark_the_next_answer(self, fields):
        if "/answers/" in (address := self.staff.get("/class/bayes/questions/1/next").url):
            assert (
                submit(self.staff, address, **({"items": [], "points": ""} | fields)).status_code
                == 302
            )
            waiting = [answer.upload.key for answer in self.record.mark.to_mark]
            assert address.split("/")[-2] not in waiting

    @rule(place=PLACES, fields=st.sampled_from([{"task_update": 1}, {"accept": 1}, {"choose": 1}]))
    def decide_on_an_upload(self, place, fields):
        entries = self.graded()
        submit(self.staff, f"{STUDENT}?upload={entries[place % len(entries)].attempt.pk}", **fields)

    @rule(points=st.sampled_from([0, 6.5]))
    def override(self, points):
        submit(self.staff, STUDENT, override=points)
        assert self.record.mark.final == points

    @precondition(lambda self: self.rows)
    @rule(place=PLACES)
    def withdraw(self, place):
        submit(self.staff, STUDENT, withdraw=self.rows[place % len(self.rows)]["id"])

    @rule(days=st.sampled_from([-2, 1, 3]), is_extension=st.booleans())
    def move_the_deadline(self, days, is_extension):
        if is_extension:
            Extension.objects.create(student=self.student, days=abs(days))
        else:
            Assignment.objects.update(due=self.record.assignment.due + timedelta(days=days))

    @rule(written=st.sampled_from([0, 2, 4]), update=st.sampled_from([3, 5]))
    def change_the_points(self, written, update):
        Assignment.objects.filter(name="bayes").update(written=written, points={"update": update})

    @invariant()
    def nothing_that_was_entered_is_lost_or_changes_its_meaning(self):
        rows, record = [*Decision.objects.values()], self.record
        assert rows[: len(self.rows)] == self.rows
        assert all(row["by"] == "instructor" and row["made"] for row in rows)
        self.rows = rows
        worth = {"override": record.scheme.most, "task": record.scheme.tasks["update"]}
        for decision in record.mark.decisions if record.mark.final is not None else ():
            if decision.points is not None:
                assert decision.out_of == worth.get(decision.kind, record.assignment.written)

    @invariant()
    def a_provisional_mark_is_out_of_the_true_total_and_allows_for_lateness(self):
        record = self.record
        mark, assignment = record.mark, record.assignment
        assert mark.most == 7 + assignment.points.get("update", 3) + assignment.written
        if mark.so_far is not None and not mark.override:
            days = record.days_late(record.counted.attempt.received)
            earned = sum(mark.counted.tasks.values()) + sum(
                a.points or 0 for a in mark.counted.written
            )
            assert mark.so_far == pytest.approx(
                max(earned - 0.1 * mark.most * days, 0) * (days <= 3)
            )

    @invariant()
    def every_page_and_export_agrees(self):
        (row,) = self.table("grades.csv")
        said = f"{row['final'] or row['so_far']} of {row['final_max']}"
        said = "not graded yet" if not row["so_far"] else said if row["final"] else f"{said} so far"
        pages = [(self.own, "/"), (self.staff, "/class/bayes/marks"), (self.staff, STUDENT)]
        for client, address in pages:
            page = re.sub(r"</?span[^>]*>", "", client.get(address).text)
            assert re.search(rf"[ >]{said}\s*<", page), address
        assert self.table("marks-by-task.csv")[0]["bayes.final mark"] == row["final"]

    def table(self, name):
        text = self.staff.get(f"/class/{name}").getvalue().decode("utf-8-sig")
        return [*csv.DictReader(io.StringIO(text))]


@pytest.mark.parametrize(
    ("examples", "steps"), [(3, 12), pytest.param(8, 25, marks=pytest.mark.slow)]
)
def test_the_rules_of_marks(users, examples, steps):
    clients = [client_of(users[name]) for name in ("student_1", "instructor")]
    options = settings(max_examples=examples, stateful_step_count=steps)
    run_state_machine_as_test(lambda: Marks(users["student_1"], clients), settings=options)

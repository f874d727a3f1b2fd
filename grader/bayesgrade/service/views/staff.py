"""What instructors do, apart from the settings in the admin. The pages mirror a results folder."""

from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from bayesgrade.classroom.sources import read_gradebook
from bayesgrade.feedback.summary import by_student, summarise
from bayesgrade.formats.spreadsheet import as_csv, as_text
from bayesgrade.marks import tables
from bayesgrade.marks.final import Mark
from bayesgrade.marks.policy import read_policy
from bayesgrade.marks.scheme import schemes
from bayesgrade.report import Report
from bayesgrade.service import forms, intake, pages, running
from bayesgrade.service.models import Assignment, Attempt, Change
from bayesgrade.service.policy_rows import adopt
from bayesgrade.service.records import StudentRecord, class_records, class_students, course_policy
from bayesgrade.service.roster import import_roster
from bayesgrade.service.views.accounts import invitation_link, signed_in
from bayesgrade.service.views.students import download

View = Callable[..., HttpResponseBase]


def staff_only(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not signed_in(request).is_staff:
            raise PermissionDenied
        return view(request, **arguments)

    return checked


def overview(request: HttpRequest) -> HttpResponse:
    assignments, records = [*Assignment.objects.all()], class_records()
    marks = {a: [s.mark for s in records if s.assignment == a and s.counted] for a in assignments}
    outdated = {a: sum(s.outdated() for s in records if s.assignment == a) for a in assignments}
    queued = Attempt.objects.filter(assignment__in=assignments).exclude(state=Attempt.DONE).count()
    return render(request, "class.html", {"marks": marks, "outdated": outdated, "queued": queued})


def summary(request: HttpRequest) -> HttpResponse:
    shown = summarise(running.course(), by_student([*_with_reports(class_records())]))
    return render(request, "summary.html", {"summary": shown})


def grades(request: HttpRequest) -> HttpResponseBase:
    return download(tables.GRADES, tables.grades_table(_marks()).encode())


def by_task(request: HttpRequest) -> HttpResponseBase:
    assignments, marks = [*Assignment.objects.all()], _marks()
    known, used = schemes(course_policy(assignments)), {mark.exercise for mark in marks}
    chosen = [known[a.pk] for a in assignments if a.is_open or a.pk in used]
    students = {student.username: student.get_full_name() for student in class_students()}
    return download(tables.BY_TASK, tables.table_by_task(students, chosen, marks).encode())


def marks(request: HttpRequest, name: str) -> HttpResponse:
    assignment = get_object_or_404(Assignment, pk=name)
    changes = Change.objects.filter(attempt__assignment=assignment).order_by("-pk")
    shown = {
        "assignment": assignment,
        "records": (own := class_records([assignment])),
        "outdated": sum(record.outdated() for record in own),
        "changes": changes.select_related("attempt__student").defer("attempt__report_json")[:500],
    }
    return render(request, "marks.html", shown)


@require_POST
def regrade(request: HttpRequest, name: str) -> HttpResponse:
    attempts = Attempt.objects.filter(assignment=get_object_or_404(Assignment, pk=name))
    student = request.GET.get("student")
    who = get_object_or_404(User, username=student) if student else None
    count = intake.regrade(attempts.filter(student=who) if who else attempts)
    messages.success(request, f"{count} upload(s) will be graded again. Your own marks stay.")
    return redirect("marking", who.username, name) if who else redirect("marks", name)


def gradebook(request: HttpRequest) -> HttpResponseBase:
    form = forms.GradebookForm(request.POST or None, request.FILES or None)
    remarks: list[str] = []

    def fill(path: Path) -> str:
        chosen, title = [*form.cleaned_data["exercises"]], form.cleaned_data["column"]
        names, policy = [assignment.pk for assignment in chosen], course_policy(chosen)
        return read_gradebook(path).fill(_marks(chosen), policy, names, title, remarks.append)

    filled = form.read_with(fill)
    return render(request, "gradebook.html", {"form": form, "filled": filled, "remarks": remarks})


def roster(request: HttpRequest) -> HttpResponse:
    form = forms.FileForm(request.POST or None, request.FILES or None)
    if counts := form.read_with(import_roster):
        messages.success(request, "Added {} student(s). {} had an account.".format(*counts))
        return redirect("roster")
    people = _invitable(request).order_by("-is_staff", "username")
    return render(request, "roster.html", {"form": form, "people": people})


@require_POST
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(_invitable(request), pk=pk)
    link = pages.address(request, invitation_link(person))
    return render(request, "link.html", {"person": person, "link": link})


@require_POST
@transaction.atomic
def invite_all(request: HttpRequest) -> HttpResponseBase:
    """For a mail merge: a link for each student who has yet to choose a password."""
    students = _invitable(request).filter(is_staff=False).order_by("username")
    rows = [
        (s.username, s.get_full_name(), s.email, pages.address(request, invitation_link(s)))
        for s in students
        if not s.has_usable_password()
    ]
    table = as_csv([("username", "name", "email", "link"), *([*map(as_text, r)] for r in rows)])
    return download("invitations.csv", table.encode("utf-8-sig"))


@permission_required("service.change_term", raise_exception=True)
def policy(request: HttpRequest) -> HttpResponse:
    def take(path: Path) -> bool:
        adopt(read_policy(running.course(), path))
        return True

    form = forms.FileForm(request.POST or None, request.FILES or None)
    if form.read_with(take):
        messages.success(request, "The course now has that policy's settings.")
        return redirect("class")
    heading = "Import a policy file"
    return render(request, "form.html", {"form": form, "heading": heading, "action": "Import"})


def _marks(assignments: list[Assignment] | None = None) -> list[Mark]:
    return [record.mark for record in class_records(assignments) if record.has_anything]


def _with_reports(records: list[StudentRecord]) -> Iterator[tuple[Mark, Report]]:
    for record in (record for record in records if record.has_anything):
        report = record.counted.report if record.counted else None
        if report or record.mark.doubts:
            yield (
                record.mark,
                report or Report(exercise=record.assignment.pk, status="unreadable", seed=0),
            )


def _invitable(request: HttpRequest) -> QuerySet[User]:
    """A link hands over the account, so a marker cannot make one for a colleague."""
    people = User.objects.filter(is_active=True)
    is_instructor = signed_in(request).is_superuser
    return people if is_instructor else people.filter(is_staff=False, is_superuser=False)

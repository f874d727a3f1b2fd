"""What students see. Staff see the same, for anyone's work."""

import io
from functools import lru_cache

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from bayesgrade.course import Course
from bayesgrade.formats.zips import zipped
from bayesgrade.service import intake, pages, progress, reading, showing
from bayesgrade.service.access import enrolment_in, signed_in
from bayesgrade.service.intake import Declined, take_in, why_closed
from bayesgrade.service.listings import listings
from bayesgrade.service.models import Assignment, Attempt, Findings, Query, Upload, current
from bayesgrade.service.people import id_of
from bayesgrade.service.records import ScoredAttempt, StudentRecord, record_of, records


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    own = records([user], Assignment.counted())
    shown = [r for r in own if r.has_anything or (r.assignment.is_in_the_course and _is_open(r))]
    replied = {*_unread_replies(user).values_list("assignment__name", flat=True)}
    page = {"records": shown, "replied": replied, "free_days": _free_days_left(own)}
    return render(request, "home.html", page)


def _free_days_left(own: list[StudentRecord]) -> float:
    return current().free_days - sum(record.mark.free_days for record in own)


def _is_open(record: StudentRecord) -> bool:
    return record.is_open(timezone.now())


def _unread_replies(student: User) -> QuerySet[Query]:
    return Query.objects.filter(student=student, answered__isnull=False, is_reply_read=False)


def exercise(request: HttpRequest, name: str) -> HttpResponse:
    user, assignment = signed_in(request), get_object_or_404(Assignment, name=name)
    problem, status = None, 200
    if request.method == "POST":
        try:
            if not (file := request.FILES.get("file")):
                raise Declined(400, "Choose a file.")
            received = request.META["bayesgrade.received"]
            made, receipt = take_in(user, assignment, file.name or "", file.read(), received)
        except Declined as reason:
            problem, status = str(reason), reason.status
        else:
            messages.success(request, receipt)
            return redirect("attempt", made.pk)

    record = record_of(user, assignment)
    is_open = _is_open(record)
    if not (is_open or record.has_anything or record.enrolment.is_staff):
        return pages.notice(request, 403, "Not open", why_closed(record))
    if (unread := _unread_replies(user).filter(assignment=assignment)).exists():
        unread.update(is_reply_read=True)
    shown = {
        "record": record,
        "remarks": showing.remarks(record),
        "is_open": is_open,
        "problem": problem,
        "student_id": id_of(user) if current().course.exercises[name].own_data else None,
        "queries": [*Query.objects.filter(student=user, assignment=assignment)],
        "days_late": record.days_late(timezone.now()),
        "cells": reading.cells(current().course, name) if is_open else [],
    }
    return render(request, "exercise.html", shown, status=status)


def own_attempt(attempts: QuerySet[Attempt], pk: int) -> tuple[StudentRecord, ScoredAttempt]:
    attempts = attempts.filter(assignment__in=Assignment.objects.all())
    found = get_object_or_404(attempts.select_related("student", "assignment"), pk=pk)
    record = record_of(found.student, found.assignment)
    return record, next(entry for entry in record.entries if entry.attempt.pk == pk)


@require_safe
def attempt(request: HttpRequest, pk: int) -> HttpResponse:
    user, is_staff = signed_in(request), enrolment_in(request).is_staff
    if "waiting" in request.GET:
        return _poll(_visible_to(request), pk)
    if "searching" in request.GET:
        found = get_object_or_404(
            _visible_to(request).only("state", "received", "needs_search"), pk=pk
        )
        return _waiting(HttpResponse(), found) if found.needs_search else HttpResponse()
    record, entry = own_attempt(_visible_to(request), pk)
    shown: dict[str, object] = {"record": record, "entry": entry, "listings": None}
    if report := showing.report_on(record, entry, for_staff=is_staff):
        if "code" in request.GET or record.student != user:
            content = bytes(Upload.objects.get(pk=pk).content)
            exercise = current().course.exercises[record.assignment.name]
            shown["listings"] = [*listings(exercise, entry.attempt.name, content, report.file)]
        stored = Findings.objects.filter(pk=pk).first() if is_staff else None
        failing = {task.name for task in report.failures if report.is_searched}
        findings = stored.value() if stored else []
        shown["repairs"] = [own for own in findings if own.repair and own.task in failing]
        shown["is_searching"] = entry.attempt.needs_search and record.scheme.shows_lines
        return render(request, "attempt.html", shown | {"report": report})
    shown["ahead"] = intake.unfinished().filter(status="", pk__lt=pk).count()
    return _waiting(render(request, "waiting.html", shown), entry.attempt)


@require_safe
def compare(request: HttpRequest, pk: int, other: int) -> HttpResponse:
    """Two uploads of one exercise by one student, with the earlier one first."""
    is_staff = enrolment_in(request).is_staff
    record, _ = own_attempt(_visible_to(request), pk)
    pair = [entry for entry in record.entries if entry.attempt.pk in (pk, other)]
    reports = [showing.report_on(record, entry, for_staff=is_staff) for entry in pair]
    if len(pair) != 2 or not (reports[0] and reports[1]):
        raise Http404
    shown = {
        "record": record,
        "before": pair[0],
        "after": pair[1],
        "reports": reports,
        "tasks": progress.task_changes(reports[0], reports[1]),
        "parts": [*progress.code_changes(pair[0].attempt, pair[1].attempt)],
        "others": [e for e in record.entries if e.scores and e not in pair],
    }
    return render(request, "compare.html", shown)


def _poll(attempts: QuerySet[Attempt], pk: int) -> HttpResponse:
    """For the waiting page's script. A regrade on other tasks has no report to show either."""
    found = get_object_or_404(attempts.only("state", "received"), pk=pk)
    return HttpResponse() if found.state == Attempt.DONE else _waiting(HttpResponse(), found)


def _waiting(response: HttpResponse, attempt: Attempt) -> HttpResponse:
    response["X-Waiting"], response["Retry-After"] = attempt.state, attempt.pause()
    return response


@require_safe
def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    found = get_object_or_404(_visible_to(request), pk=pk)
    return download(found.name, bytes(Upload.objects.get(attempt=found).content))


@require_safe
def handout(request: HttpRequest) -> HttpResponseBase:
    user = signed_in(request)
    own = records([user], [*Assignment.objects.all()])
    if not (names := [record.assignment.name for record in own if _is_open(record)]):
        return pages.notice(request, 404, "No handout yet", "No exercise is open.")
    course = current().course
    student_id = id_of(user) if any(exercise.own_data for exercise in course.chosen(names)) else ""
    return download(
        "handout.zip", _handout(course, tuple(names), pages.class_address(request), student_id)
    )


def download(name: str, content: bytes) -> HttpResponseBase:
    """Never shown as a page, whatever is in it."""
    kind = "application/octet-stream"
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name, content_type=kind)


@cache_control(max_age=3600)
@require_safe
def style(request: HttpRequest) -> HttpResponse:
    return HttpResponse(render_to_string("site.css"), content_type="text/css")


def _visible_to(request: HttpRequest) -> QuerySet[Attempt]:
    attempts = Attempt.objects.all()
    return (
        attempts if enrolment_in(request).is_staff else attempts.filter(student=signed_in(request))
    )


@lru_cache(maxsize=4)
def _handout(course: Course, names: tuple[str, ...], url: str, student_id: str) -> bytes:
    from bayesgrade.publish.handout import handout_files  # jupytext is slow to import

    files = handout_files(course, course.chosen(names), url, student_id)
    return zipped((f"handout/{name}", data) for name, data in files.items())

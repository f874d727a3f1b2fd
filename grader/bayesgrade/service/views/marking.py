"""Marking: one question's answers in turn, or all about one student."""

from django.contrib import messages
from django.core.exceptions import NON_FIELD_ERRORS
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from bayesgrade.marks.scheme import QuestionScheme
from bayesgrade.service import marking_queue, pages, showing
from bayesgrade.service.access import signed_in
from bayesgrade.service.deciding import described
from bayesgrade.service.forms.marking import AnswerForm, StudentForm
from bayesgrade.service.forms.rules import RubricForm
from bayesgrade.service.models import Assignment, Attempt, Query
from bayesgrade.service.overviews import class_overviews
from bayesgrade.service.people import members
from bayesgrade.service.records import record_of, scheme_of
from bayesgrade.service.views.students import own_attempt


@require_safe
def questions(request: HttpRequest) -> HttpResponse:
    """How far the marking of each has got."""
    assignments, overviews = [*Assignment.objects.all()], class_overviews()
    rows = []
    for assignment in assignments:
        own = [each for each in overviews if each.assignment == assignment]
        for asked in scheme_of(assignment).questions:
            rows.append((assignment, asked, marking_queue.queue(own, asked.number)))
    return render(request, "questions.html", {"rows": rows})


@require_safe
def question(request: HttpRequest, name: str, number: int) -> HttpResponse:
    """Its rubric, and every answer that counts, by its place in the queue."""
    assignment = get_object_or_404(Assignment, name=name)
    asked, overviews = _question(assignment, number), class_overviews([assignment])
    # Answers that carry no points are not queued, and can still be read.
    counted = (
        [] if asked.points else [r.mark.counted.upload.key for r in overviews if r.mark.counted]
    )
    page = Paginator(counted, 10).get_page(request.GET.get("page"))
    shown = {
        "assignment": assignment,
        "asked": asked,
        "queue": marking_queue.queue(overviews, asked.number),
        "page": page,
        "reports": [attempt.report() for attempt in Attempt.objects.filter(pk__in=[*page])],
    }
    return render(request, "question.html", shown)


@transaction.atomic
def rubric(request: HttpRequest, name: str, number: int) -> HttpResponse:
    assignment = get_object_or_404(Assignment.objects.select_for_update(no_key=True), name=name)
    form = RubricForm(_question(assignment, number), request.POST or None)
    if not form.is_valid():
        return pages.form_page(request, form, "The rubric's points", "Change them for everyone")
    assignment.rubric |= form.points()
    assignment.save(update_fields=["rubric"])
    messages.success(request, "Every mark now has these points.")
    return redirect("question", name, number)


@require_safe
def next_answer(request: HttpRequest, name: str, number: int) -> HttpResponse:
    assignment = get_object_or_404(Assignment, name=name)
    asked, after = _question(assignment, number), pages.row_id(request.GET.get("after", ""))
    if found := marking_queue.claim_next(signed_in(request), assignment, asked.number, after):
        return redirect("answer", found, number)
    messages.success(request, "No answer is left, but for any that other markers have open.")
    return redirect("question", name, number)


def answer(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    record, entry = own_attempt(Attempt.objects.all(), pk)
    marker, assignment = signed_in(request), record.assignment
    asked = _question(assignment, number)
    if not (asked.points and entry.score is not None):
        raise Http404
    own = record.written(entry, asked)
    if own.upload.key != entry.upload.key:
        return redirect("answer", int(own.upload.key), number)
    onwards = f"{reverse('next_answer', args=[assignment.name, number])}?after={pk}"
    if "student" in request.GET:
        onwards = reverse("marking", args=[record.student.username, assignment.name])
    form = AnswerForm(record, own, request.POST or None)
    if form.save(marker):
        marking_queue.release(marker, pk, asked.number)
        return redirect(onwards)

    holder = marking_queue.claim(marker, pk, asked.number)
    earlier = [
        e
        for e in record.entries
        if e.attempt.pk < pk and e.scores and e.scores.words(asked.number).is_prose
    ]
    everyone = marking_queue.queue(class_overviews([assignment]), asked.number)
    shown = {
        "assignment": assignment,
        "own": own,
        "entry": entry,
        "earlier": earlier[-1] if earlier else None,
        "form": form,
        "onwards": onwards,
        "holder": None if holder == marker else holder,
        "previous": marking_queue.previous(marker, assignment, asked.number, pk),
        "mark": record.mark,
        "queries": Query.unanswered().filter(student=record.student, assignment=assignment),
        "comments": marking_queue.used_comments(assignment, asked.number),
        "left": sum(bool(queued.answer.waiting) for queued in everyone),
        "total": len(everyone),
    }
    return render(request, "answer.html", shown)


def student(request: HttpRequest, username: str, name: str) -> HttpResponse:
    assignment = get_object_or_404(Assignment, name=name)
    record = record_of(get_object_or_404(members(), username=username), assignment)
    key = request.POST.get("attempt") or request.GET.get("upload", "")
    entry = record.entry(key) or record.counted or next(reversed(record.entries), None)
    form = StudentForm(record, entry, request.POST or None)
    if is_saved := form.save(signed_in(request)):
        messages.success(request, f"Saved the marks for {username}.")
    if "next" in request.POST and (is_saved or form.has_error(NON_FIELD_ERRORS, "empty")):
        flagged = [r.student.username for r in class_overviews([assignment]) if r.mark.flags]
        later = [other for other in flagged if other > username]
        return redirect("marking", later[0], name) if later else redirect("marks", name)
    if is_saved:
        return redirect(request.get_full_path())

    is_scored = entry and entry.scores and entry.scores.tasks
    shown = {
        "record": record,
        "entry": entry,
        "form": form,
        "remarks": showing.remarks(record, for_staff=True),
        "queries": Query.objects.filter(student=record.student, assignment=assignment),
        "written": [record.written(entry, q) for q in record.scheme.questions]
        if entry and is_scored
        else [],
        "history": [
            (row, described(record, row.value()), row.value() in record.in_force)
            for row in record.decisions
        ],
    }
    return render(request, "marking.html", shown)


def _question(assignment: Assignment, number: int) -> QuestionScheme:
    """People count them from 1."""
    scheme = scheme_of(assignment)
    if not 1 <= number <= len(scheme.questions):
        raise Http404
    return scheme.questions[number - 1]

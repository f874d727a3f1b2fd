"""A student's question about a mark, and the staff's reply."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from bayesgrade.service import pages
from bayesgrade.service.access import signed_in
from bayesgrade.service.forms.staff import TextForm
from bayesgrade.service.models import Assignment, Query
from bayesgrade.service.records import record_of


@require_POST
@transaction.atomic
def ask(request: HttpRequest, name: str) -> HttpResponse:
    student = User.objects.select_for_update(no_key=True).get(pk=signed_in(request).pk)
    record = record_of(student, get_object_or_404(Assignment, name=name))
    own = Query.objects.filter(student=student, assignment=record.assignment)
    waiting = own.filter(answered=None).first()
    text = form.cleaned_data["text"] if (form := TextForm(request.POST)).is_valid() else None
    if not record.has_anything or (waiting and waiting.text != text):
        why = "You can query a mark once there is one, and again once that has a reply."
        return pages.notice(request, 403, "Not sent", why)
    if not text:
        return pages.form_page(request, form, "Query this mark", "Send")
    if not waiting:
        own.create(student=student, assignment=record.assignment, text=text)
    messages.success(request, "Your query is with the staff. Their reply will be here.")
    return redirect("exercise", name)


@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    queries = Query.objects.filter(assignment__in=Assignment.objects.all())
    queries = queries.select_related("student", "assignment")
    answered = queries.exclude(answered=None).order_by("-answered")[:50]
    return render(
        request, "queries.html", {"open": queries.filter(answered=None), "answered": answered}
    )


@require_POST
def reply(request: HttpRequest, pk: int) -> HttpResponse:
    query, form = get_object_or_404(Query, pk=pk), TextForm(request.POST)
    if form.is_valid():
        given = {"reply": form.cleaned_data["text"], "by": signed_in(request).username}
        Query.objects.filter(pk=pk, answered=None).update(**given, answered=timezone.now())
        if Query.objects.filter(pk=pk, **given).exists():
            messages.success(request, f"{query.student.username} has your reply.")
            return redirect("queries")
        query.refresh_from_db()
        form.add_error(None, f"Not sent. {query.by} has replied already: {query.reply}")
    return pages.form_page(request, form, "Reply to a query", "Send")

"""What an instructor sets: the term's rules, each exercise's, and extensions."""

from pathlib import Path

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from bayesgrade.marks.policy import read_policy
from bayesgrade.service import pages
from bayesgrade.service.forms.rules import AssignmentForm, ExtensionForm, TermForm
from bayesgrade.service.forms.staff import FileForm
from bayesgrade.service.models import Assignment, Extension, Offering, current
from bayesgrade.service.policy_rows import adopt


@transaction.atomic
def term(request: HttpRequest) -> HttpResponse:
    offering = Offering.objects.select_for_update(no_key=True).get(pk=current().pk)
    form = TermForm(offering, request.POST or None)
    if not form.is_valid():
        return pages.form_page(request, form, "Time zone, late work and credit", "Save")
    form.save()
    messages.success(request, "Saved.")
    return redirect("class")


@transaction.atomic
def exercise(request: HttpRequest, name: str) -> HttpResponse:
    assignment = get_object_or_404(Assignment.objects.select_for_update(no_key=True), name=name)
    form = AssignmentForm(assignment, request.POST or None)
    if not form.is_valid():
        return pages.form_page(request, form, f"Settings of {assignment}", "Save")
    form.save()
    due = f"due on {pages.when(assignment.due)}" if assignment.due else "with no due date"
    state = "open" if assignment.is_open else "closed"
    messages.success(request, f"Saved. {assignment} is {state}, {due}.")
    return redirect("class")


@require_POST
def release(request: HttpRequest, name: str) -> HttpResponse:
    assignment = get_object_or_404(Assignment, name=name)
    assignment.is_held = False
    assignment.save(update_fields=["is_held"])
    messages.success(request, "Students can now see these marks.")
    return redirect("marks", name)


def extensions(request: HttpRequest) -> HttpResponse:
    form = ExtensionForm(request.POST or None, request.GET.dict())
    if form.is_valid():
        form.save()
        messages.success(request, "The extension is granted.")
        return redirect("extensions")
    granted = Extension.objects.select_related("student", "assignment").order_by(
        "student__username", "pk"
    )
    return render(request, "extensions.html", {"form": form, "extensions": granted})


@require_POST
def remove_extension(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Extension, pk=pk).delete()
    messages.success(request, "The extension is removed.")
    return redirect("extensions")


def policy(request: HttpRequest) -> HttpResponse:
    def take(path: Path) -> bool:
        adopt(read_policy(current().course, path))
        return True

    form = FileForm(request.POST or None, request.FILES or None)
    if not form.read_with(take):
        return pages.form_page(request, form, "Import a policy file", "Import")
    messages.success(request, "The course now has that policy's settings.")
    return redirect("class")

"""Ending a term, and a past term's archives."""

from pathlib import Path

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from bayesgrade.core.errors import UsageError
from bayesgrade.service import archives, pages, removing, terms, unarchiving
from bayesgrade.service.access import signed_in
from bayesgrade.service.forms.terms import CourseForm, NextTerm, RemoveTerm
from bayesgrade.service.models import current
from bayesgrade.service.trust import classes_of


def end(request: HttpRequest) -> HttpResponse:
    form = None if current().closed else NextTerm(request.POST or None)
    if form and form.is_valid():
        given = form.cleaned_data
        try:
            new = terms.end_term(signed_in(request), given["title"], given.get("first_due"))
        except UsageError as reason:
            form.add_error(None, str(reason))
        else:
            messages.success(request, f"“{current()}” is closed. It is under Your classes.")
            return redirect(f"{(new or current()).prefix}class/")
    series = classes_of(signed_in(request)).filter(series=current().series)
    shown = {"form": form, "others": series.exclude(pk=current().pk), "archives": archives.stored()}
    return render(request, "end_term.html", shown)


@require_POST
def export(request: HttpRequest) -> HttpResponse:
    try:
        messages.success(request, f"The term is exported to {archives.export_term().name}.")
    except UsageError as reason:
        messages.error(request, str(reason))
    return redirect("end_term")


def remove(request: HttpRequest) -> HttpResponse:
    if not current().closed:
        return pages.notice(request, 409, "Not removed", "Only a past term can be removed.")
    form = RemoveTerm(request.POST or None, contents := terms.contents())
    if form.is_valid():
        try:
            path = removing.remove_term(contents)
        except UsageError as reason:
            form.add_error(None, str(reason))
        else:
            messages.success(request, f"“{current()}” is removed. Its archive is {path.name}.")
            following = classes_of(signed_in(request)).filter(series=current().series).last()
            return redirect(f"{following.prefix}class/term" if following else "/classes/")
    return render(request, "remove_term.html", {"form": form, "contents": contents})


@require_safe
def archive(request: HttpRequest, name: str) -> HttpResponseBase:
    return FileResponse(_archive(name).open("rb"), as_attachment=True)


def load(request: HttpRequest, name: str) -> HttpResponse:
    path, editor = _archive(name), signed_in(request)
    if (form := CourseForm(editor, request.POST or None)).is_valid():
        given = form.cleaned_data
        try:
            new, kept = unarchiving.load(path, given["title"], given["course"], editor)
        except UsageError as reason:
            form.add_error(None, str(reason))
        else:
            more = f" {kept} mark(s) are overrides, to match the archive." if kept else ""
            messages.success(request, f"{name} is loaded.{more}")
            return redirect(f"{new.prefix}class/")
    return pages.form_page(request, form, f"Load {name} as a past term", "Load it")


def _archive(name: str) -> Path:
    for path in archives.stored():
        if path.name == name:
            return path
    raise Http404

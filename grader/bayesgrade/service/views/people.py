"""The roster, each person's account, and the end of a term."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from bayesgrade.core.errors import UsageError
from bayesgrade.formats.spreadsheet import as_csv, as_text
from bayesgrade.service import archives, pages, removing
from bayesgrade.service.forms.people import Erase, FindStudent, NextTerm, PersonForm
from bayesgrade.service.forms.staff import FileForm
from bayesgrade.service.lti.members import unattached
from bayesgrade.service.models import Token
from bayesgrade.service.people import invitation_link
from bayesgrade.service.roster import import_roster
from bayesgrade.service.views.roles import signed_in
from bayesgrade.service.views.students import download


def roster(request: HttpRequest) -> HttpResponse:
    form = FileForm(request.POST or None, request.FILES or None)
    if said := form.read_with(import_roster):
        messages.success(request, said)
        return redirect("roster")
    people = User.objects.all() if signed_in(request).is_superuser else _invitable(request)
    people = people.select_related("profile").order_by("-is_staff", "-is_active", "username")
    return render(request, "roster.html", {"form": form, "people": people})


@require_POST
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(_invitable(request), pk=pk)
    link = pages.address(request, invitation_link(person))
    return render(request, "link.html", {"person": person, "link": link})


@require_POST
@transaction.atomic
def invite_all(request: HttpRequest) -> HttpResponseBase:
    """For a mail merge: a link for each student who has no way in yet."""
    students = _invitable(request).filter(is_staff=False, lti_users=None).order_by("username")
    links = {
        s: invitation_link(s, ends_others=False) for s in students if not s.has_usable_password()
    }
    rows = [
        (s.username, s.get_full_name(), s.email, pages.address(request, links[s])) for s in links
    ]
    table = as_csv([("username", "name", "email", "link"), *([*map(as_text, r)] for r in rows)])
    return download("invitations.csv", table.encode("utf-8-sig"))


@transaction.atomic
def person(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    # Two instructors must not each remove the other at once.
    if signed_in(request) not in User.objects.select_for_update().filter(
        is_superuser=True, is_active=True
    ):
        raise Http404
    found = None if pk is None else get_object_or_404(User, pk=pk)
    form = PersonForm(signed_in(request), found, request.POST or None)
    if form.is_valid():
        messages.success(request, f"Saved {form.save().username}.")
        return redirect("roster")
    shown = {
        "form": form,
        "person": found and User.objects.get(pk=found.pk),
        "tokens": Token.objects.filter(user=found).count(),
        "identities": unattached(found, signed_in(request)) if found else [],
    }
    return render(request, "person.html", shown)


@require_POST
def revoke_tokens(request: HttpRequest, pk: int) -> HttpResponse:
    Token.objects.filter(user=get_object_or_404(User, pk=pk)).delete()
    messages.success(request, "Their tokens no longer work.")
    return redirect("person", pk)


@require_safe
def export(request: HttpRequest, pk: int) -> HttpResponseBase:
    student = get_object_or_404(User, pk=pk)
    return download(f"{student.username}.zip", archives.student_zip(student))


def erase(request: HttpRequest) -> HttpResponse:
    """The first page finds a student. The second names them, and erases nobody else."""
    finder = FindStudent(request.POST or request.GET or None)
    name = finder.cleaned_data["username"] if finder.is_valid() else ""
    if not (places := removing.places_of(name) if name else {}):
        if name:
            finder.add_error("username", "No student has that name, now or in an archive.")
        return render(request, "erase.html", {"form": finder, "name": None})
    form = Erase(request.POST if "seen" in request.POST else None, name, places)
    if form.is_valid():
        try:
            removing.erase(name, chosen := form.cleaned_data["places"])
        except UsageError as reason:
            form.add_error(None, str(reason))
        else:
            where = ", ".join(chosen).replace(removing.THIS_TERM, "this term")
            messages.success(
                request, f"{name} is erased from {where}. Your backups still have them."
            )
            return redirect("roster")
    return render(request, "erase.html", {"form": form, "name": name})


def end_term(request: HttpRequest) -> HttpResponse:
    form = NextTerm(request.POST or None, contents := removing.term_contents())
    if form.is_valid():
        try:
            path = removing.end_term(contents, form.cleaned_data["title"])
        except UsageError as reason:
            form.add_error(None, str(reason))
        else:
            messages.success(
                request, f"The term is archived in {path.name}, and the next has begun."
            )
            return redirect("end_term")
    shown = {"form": form, "contents": contents, "archives": archives.stored()}
    return render(request, "end_term.html", shown)


@require_safe
def archive(request: HttpRequest, name: str) -> HttpResponseBase:
    for path in archives.stored():
        if path.name == name:
            return FileResponse(path.open("rb"), as_attachment=True)
    raise Http404


def _invitable(request: HttpRequest) -> QuerySet[User]:
    """A link hands over the account, so a marker cannot make one for a colleague."""
    people = User.objects.filter(is_active=True)
    is_instructor = signed_in(request).is_superuser
    return people if is_instructor else people.filter(is_staff=False, is_superuser=False)

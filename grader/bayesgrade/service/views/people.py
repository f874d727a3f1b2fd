"""The roster, and each person's account."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.signing import BadSignature
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from bayesgrade.core.errors import UsageError
from bayesgrade.formats.spreadsheet import as_csv, as_text
from bayesgrade.service import archives, joining, pages, removing
from bayesgrade.service.access import enrolment_in, signed_in
from bayesgrade.service.forms.people import Erase, FindStudent, PersonForm, RosterConfirmation
from bayesgrade.service.forms.staff import FileForm
from bayesgrade.service.models import INSTRUCTOR, STUDENT, Attempt, Enrolment, Token
from bayesgrade.service.people import enrolment_of, invitation_link, members
from bayesgrade.service.roster import import_roster, read_roster
from bayesgrade.service.trust import governs, invitable
from bayesgrade.service.views.students import download


def roster(request: HttpRequest) -> HttpResponse:
    form = FileForm(request.POST or None, request.FILES or None)
    if read := form.read_with(read_roster):
        shown = {"form": RosterConfirmation(None, read[0]), "left_out": read[1]}
        return render(request, "confirm_roster.html", shown)
    listed = (
        members() if enrolment_in(request).is_instructor else members(role=STUDENT, is_present=True)
    )
    people = sorted(
        listed, key=lambda p: (not (own := enrolment_of(p)).is_staff, not own.is_present)
    )
    with_links = {*invitable(signed_in(request)).values_list("pk", flat=True)}
    return render(request, "roster.html", {"form": form, "people": people, "invitable": with_links})


@require_POST
def confirm_roster(request: HttpRequest) -> HttpResponse:
    try:
        form = RosterConfirmation(request.POST)
    except BadSignature:
        return redirect("roster")
    if not form.is_valid():
        return render(request, "confirm_roster.html", {"form": form, "left_out": []})
    if (removes := request.POST.get("action") == "remove") and not enrolment_in(
        request
    ).is_instructor:
        raise PermissionDenied
    plan = form.plan
    import_roster(form.listed, leaving := plan.missing if removes else [])
    done = f"{len(plan.returning)} came back, and {len(leaving)} left"
    messages.success(request, f"Added {len(plan.joining)} student(s). {done}.")
    return redirect("roster")


@require_POST
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(invitable(signed_in(request)), pk=pk)
    link = pages.address(request, invitation_link(person))
    return render(request, "link.html", {"person": person, "link": link})


@require_POST
@transaction.atomic
def invite_all(request: HttpRequest) -> HttpResponseBase:
    """For a mail merge: a link for each student who has no way in yet."""
    students = invitable(signed_in(request)).filter(pk__in=members(role=STUDENT), lti_users=None)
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
    instructors = Enrolment.objects.select_for_update().filter(role=INSTRUCTOR, is_present=True)
    if (editor := signed_in(request)).pk not in [own.user_id for own in instructors]:
        raise Http404
    found = None if pk is None else get_object_or_404(members(), pk=pk)
    is_governed = found and governs(editor, found)
    form = PersonForm(editor, found, request.POST or None)
    if form.is_valid():
        messages.success(request, f"Saved {form.save().username}.")
        return redirect("roster")
    shown = {
        "form": form,
        "person": found and User.objects.get(pk=found.pk),
        "is_invitable": found and invitable(editor).filter(pk=found.pk).exists(),
        "tokens": Token.objects.filter(user=found).count() if is_governed else 0,
        "others": joining.candidates(found, editor) if found and is_governed else [],
    }
    return render(request, "person.html", shown)


@require_POST
def revoke_tokens(request: HttpRequest, pk: int) -> HttpResponse:
    if not governs(signed_in(request), found := get_object_or_404(members(), pk=pk)):
        raise PermissionDenied
    Token.objects.filter(user=found).delete()
    messages.success(request, "Their tokens no longer work.")
    return redirect("person", pk)


def join(request: HttpRequest, pk: int) -> HttpResponse:
    """The page shows both accounts first, since this cannot be undone."""
    editor, kept = signed_in(request), get_object_or_404(members(), pk=pk)
    try:
        spare = joining.spare_for(kept, pages.row_id(request.GET.get("other", "")), editor)
        if request.method != "POST":
            counts = {own: Attempt.objects.filter(student=own).count() for own in (kept, spare)}
            return render(request, "join.html", {"kept": kept, "spare": spare, "uploads": counts})
        joining.join(kept, spare, editor)
    except UsageError as reason:
        return pages.notice(request, 409, "Not joined", str(reason))
    messages.success(request, f"{spare.username} and all of its work are now {kept.username}'s.")
    return redirect("person", pk)


@require_safe
def export(request: HttpRequest, pk: int) -> HttpResponseBase:
    student = get_object_or_404(members(), pk=pk)
    return download(f"{student.username}.zip", archives.student_zip(student))


def erase(request: HttpRequest) -> HttpResponse:
    """The first page finds a student. The second names them, and erases nobody else."""
    finder = FindStudent(request.POST or request.GET or None)
    name = finder.cleaned_data["username"] if finder.is_valid() else ""
    if not (places := removing.places_of(name, signed_in(request)) if name else {}):
        if name:
            finder.add_error("username", "No student has that name, now or in an archive.")
        return render(request, "erase.html", {"form": finder, "name": None})
    form = Erase(request.POST if "seen" in request.POST else None, name, places)
    if form.is_valid():
        try:
            removing.erase(name, chosen := form.cleaned_data["places"], signed_in(request))
        except UsageError as reason:
            form.add_error(None, str(reason))
        else:
            where = ", ".join(chosen).replace(removing.THIS_TERM, "this term")
            messages.success(
                request, f"{name} is erased from {where}. Your backups still have them."
            )
            return redirect("roster")
    return render(request, "erase.html", {"form": form, "name": name})

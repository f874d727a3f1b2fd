"""A person's classes, and making a new one."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from bayesgrade.service import pages, terms
from bayesgrade.service.access import signed_in
from bayesgrade.service.forms.terms import NewClass
from bayesgrade.service.models import INSTRUCTOR, Enrolment, InstalledCourse, within
from bayesgrade.service.people import invitation_link, new_account
from bayesgrade.service.trust import classes_of


@require_safe
def own(request: HttpRequest) -> HttpResponse:
    found = Enrolment.everywhere.filter(user=signed_in(request), is_present=True)
    latest_first = F("offering__closed").desc(nulls_first=True)
    found = found.select_related("offering").order_by(latest_first, "offering__title")
    return render(request, "classes.html", {"enrolments": [*found]})


@transaction.atomic
def new(request: HttpRequest) -> HttpResponse:
    if not classes_of(editor := signed_in(request), INSTRUCTOR).exists():
        raise PermissionDenied
    list(InstalledCourse.objects.select_for_update())  # so that one class is made at a time
    if not (form := NewClass(editor, request.POST or None)).is_valid():
        return pages.form_page(request, form, "A new class", "Make it")
    given = form.cleaned_data
    known = User.objects.filter(username__iexact=given["instructor"]).first()
    person = known or new_account(User(username=given["instructor"]))
    made = terms.new_class(given["title"], given["course"], given["timezone"], person)
    if not known:
        with within(made):
            link = pages.address(request, invitation_link(person))
        return render(request, "link.html", {"person": person, "link": link})
    messages.success(request, f"“{made}” is made, and {person.username} is its instructor.")
    return redirect(f"{made.prefix}class/" if person == editor else "classes")

"""Setting the LMS up, and seeing what has not reached it."""

import json
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from lti_tool.models import Key, LtiContext, LtiRegistration

from bayesgrade.service import pages, paths, upkeep
from bayesgrade.service.access import signed_in
from bayesgrade.service.lti import codes, members, platform
from bayesgrade.service.lti.grades import not_arrived
from bayesgrade.service.models import LinkedCourse, Offering, SentMark, current
from bayesgrade.service.overviews import class_overviews
from bayesgrade.service.trust import may_set_up_the_lms
from bayesgrade.student.client import LOOPBACK


def _secure(address: str) -> None:
    parts = urlsplit(address)
    if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in LOOPBACK):
        raise forms.ValidationError("It must start with https://.")
    if "@" in parts.netloc:
        raise forms.ValidationError("It must have no user name in it.")


def _address(label: str, more: str) -> forms.URLField:
    return forms.URLField(
        label=label, help_text=more, max_length=200, assume_scheme="https", validators=[_secure]
    )


class RegistrationForm(forms.ModelForm):  # type: ignore[type-arg]
    site = _address(
        "The LMS's own address", "As people see it. Only that site may show these pages in a frame."
    )
    issuer = forms.CharField(
        max_length=255,
        help_text="Moodle: Platform ID. Hosted Canvas: https://canvas.instructure.com",
    )
    client_id = forms.CharField(
        label="Client ID", max_length=255, help_text="Canvas: the developer key's number."
    )
    auth_url = _address(
        "Authentication URL", "Hosted Canvas: https://sso.canvaslms.com/api/lti/authorize_redirect"
    )
    token_url = _address(
        "Access token URL", "Hosted Canvas: https://sso.canvaslms.com/login/oauth2/token"
    )
    keyset_url = _address(
        "Public keyset URL", "Hosted Canvas: https://sso.canvaslms.com/api/lti/security/jwks"
    )

    class Meta:
        model = LtiRegistration
        fields = ("site", "issuer", "client_id", "auth_url", "token_url", "keyset_url")

    def clean_issuer(self) -> str:
        issuer: str = self.cleaned_data["issuer"]
        # Another LMS's ids would be taken for these people's.
        if self.instance.pk and issuer != self.instance.issuer and self.instance.users.exists():
            raise forms.ValidationError(
                "People have come in from the other LMS. Turn that off first."
            )
        return issuer


def lms(request: HttpRequest) -> HttpResponse:
    if current().closed:
        return pages.notice(request, 409, "LMS", "A past term cannot be linked to an LMS.")
    editor, registration = signed_in(request), LtiRegistration.objects.first()
    may_set_up = not registration or may_set_up_the_lms(editor)
    if request.method == "POST" and not may_set_up:
        raise PermissionDenied
    form = RegistrationForm(
        request.POST or None, instance=registration, initial={"site": current().lms_site}
    )
    if not Key.objects.exists():  # the LMS fetches it while it is being set up
        Key.objects.generate()
    if form.is_valid():
        site = urlsplit(form.cleaned_data["site"])
        with transaction.atomic():
            form.save()
            host = site.netloc.encode("idna").decode()
            Offering.objects.update(lms_site=f"{site.scheme}://{host}")
        messages.success(
            request, "Saved. Now open the tool from your course in the LMS, and come back."
        )
        return redirect("lms")
    own = {"begin": paths.LTI_BEGIN, "launch": paths.LTI_LAUNCH, "keys": paths.LTI_KEYS}
    addresses = {name: pages.address(request, path) for name, path in own.items()}
    shown = {
        "form": form if may_set_up else None,
        "is_set_up": bool(registration),
        "addresses": addresses,
        "for_canvas": json.dumps(_for_canvas(current().title, addresses), indent=1),
        "courses": codes.offered_to(editor),
        "needs_a_code": codes.needs_a_code(editor),
    }
    return render(request, "lms.html", shown)


@require_POST
def link(request: HttpRequest, pk: int) -> HttpResponse:
    context = get_object_or_404(codes.offered_to(signed_in(request)), pk=pk)
    if "unlink" not in request.POST:
        return _linked(request, context)
    members.unlink(context)
    messages.success(request, "That course is no longer linked. Its students' work is kept.")
    upkeep.is_wanted.set()
    return redirect("lms")


@require_POST
def link_by_code(request: HttpRequest) -> HttpResponse:
    if context := codes.with_code(request.POST.get("code", "")):
        return _linked(request, context)
    messages.error(request, "No course that is waiting to be linked has that code.")
    return redirect("lms")


def _linked(request: HttpRequest, context: LtiContext) -> HttpResponse:
    LinkedCourse.objects.update_or_create(
        {"roster_asked": None}, context=context, offering=current()
    )
    messages.success(
        request, "That course is linked. Its roster comes once the tool is opened from it."
    )
    upkeep.is_wanted.set()
    return redirect("lms")


@require_POST
@transaction.atomic
def turn_off(request: HttpRequest) -> HttpResponse:
    if not may_set_up_the_lms(signed_in(request)):
        raise PermissionDenied
    members.unlink_all()
    LtiRegistration.objects.all().delete()
    Offering.objects.update(lms_site="")
    messages.success(request, "The LMS is turned off. Accounts and work are kept.")
    return redirect("lms")


def unsent(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        SentMark.objects.update(retry=None)
        upkeep.is_wanted.set()
        messages.success(request, "They are being tried again.")
        return redirect("unsent")
    return render(request, "unsent.html", {"unsent": not_arrived(class_overviews())})


def _for_canvas(title: str, addresses: dict[str, str]) -> dict[str, Any]:
    placements = [
        {"placement": name, "message_type": "LtiDeepLinkingRequest"}
        for name in ("assignment_selection", "link_selection")
    ]
    settings = {"text": title, "placements": placements}
    return {
        "title": title,
        "description": "Exercises, graded by bayesgrade",
        "oidc_initiation_url": addresses["begin"],
        "target_link_uri": addresses["launch"],
        "public_jwk_url": addresses["keys"],
        "scopes": [platform.SCORE_SCOPE, platform.MEMBERS_SCOPE],
        "extensions": [
            {"platform": "canvas.instructure.com", "privacy_level": "public", "settings": settings}
        ],
    }

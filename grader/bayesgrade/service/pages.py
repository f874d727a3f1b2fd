"""What every page shares."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template import engines
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import lazy
from django.utils.safestring import SafeString
from jinja2 import ChoiceLoader, Environment, PackageLoader

from bayesgrade.core import limits
from bayesgrade.feedback.html import new_environment
from bayesgrade.marks.wording import by_hand, headline
from bayesgrade.service import paths, reading, repeats, typed
from bayesgrade.service.models import Enrolment, current
from bayesgrade.service.people import enrolment_of, section_of

ENROLMENT = "bayesgrade.enrolment"
"""A key of a request's `META`: the user's enrolment in the class that it is for."""
HAS_OTHER_CLASSES = "bayesgrade.has_other_classes"
IS_READ_ONLY = "bayesgrade.is_read_only"
"""Whether the page's own forms would be refused, because the term has ended."""


def environment(**options: Any) -> Environment:
    """The site's own `page.html` comes first, so the reports' templates get its frame."""
    loaders = [PackageLoader("bayesgrade.service", "jinja2"), PackageLoader("bayesgrade.feedback")]
    jinja = new_environment(ChoiceLoader(loaders))
    jinja.filters |= {
        "when": when,
        "by_hand": by_hand,
        "headline": headline,
        "section": section_of,
        "enrolment": enrolment_of,
    }
    jinja.globals |= {
        "url": lambda name, *args: reverse(name, args=args),
        "limits": limits,
        "typed_in": typed.typed_in,
        "now": timezone.now,
    }
    return jinja


def compile_all() -> None:
    jinja: Environment = engines["jinja2"].env  # type: ignore[attr-defined]
    for name in jinja.list_templates():
        jinja.get_template(name)
    for name in current().course.exercises:
        reading.cells(current().course, name)


def context(request: HttpRequest) -> dict[str, object]:
    has_a_session = hasattr(request, "user")  # a request may be refused before it has one
    me = request.META.get(ENROLMENT) or Enrolment(is_present=False)
    return {
        "offering": current(),
        "me": me,
        "has_other_classes": request.META.get(HAS_OTHER_CLASSES, False),
        "is_read_only": request.META.get(IS_READ_ONLY, False),
        "csrf_input": lazy(repeats.hidden_fields, SafeString, str)(request),
        "kept_forms": typed.kept_forms(request) if has_a_session else [],
    }


def when(moment: datetime) -> str:
    local = timezone.localtime(moment)
    return f"{local.day} {local:%b %Y, %H:%M:%S %Z}"


def address(request: HttpRequest, path: str = "") -> str:
    return f"{settings.PUBLIC_URL or request.build_absolute_uri('/').rstrip('/')}{path}"


def class_address(request: HttpRequest) -> str:
    """What to give to `bayesgrade submit`."""
    return address(request, current().prefix.rstrip("/"))


def row_id(text: str) -> int:
    """A primary key from a request. Anything else gives 0, which no row has."""
    return int(text) if text.isdecimal() and len(text) <= 12 else 0


def form_page(request: HttpRequest, form: BaseForm, heading: str, action: str) -> HttpResponse:
    return render(request, "form.html", {"form": form, "heading": heading, "action": action})


def notice(request: HttpRequest, status: int, heading: str, text: str) -> HttpResponse:
    """A refusal. If it is of a form, it gives back what was typed."""
    shown = {"heading": heading, "text": text, "sent": typed.sent_form(request)}
    return render(request, "notice.html", shown, status=status)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return notice(request, 403, "For staff", "Your account cannot open this page.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/c/") and paths.is_api(request.path_info):
        return JsonResponse({"error": "No class has that address. It may have ended."}, status=404)
    return notice(request, 404, "Not found", "There is no such page, or it is not yours.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A form that failed the test for forgery, as it does after a sign-in in another tab."""
    is_signing_in = request.path_info == "/sign-in/" and repeats.KEY in request.POST
    if is_signing_in and request.user.is_authenticated:
        return redirect("send_again")
    form, heading = typed.sent_form(request), "That form had expired"
    if form and repeats.is_from_a_page_of(form["key"], request.user):
        return render(request, "send_again.html", {"forms": [form], "heading": heading}, status=403)
    text = "Nothing was sent or changed. Go back, reload the page and try again, with cookies on."
    # Another site's words must not be shown as if they were the user's own.
    is_ours = request.headers.get("Sec-Fetch-Site") == "same-origin"
    shown = {"heading": heading, "text": text, "sent": form if is_ours else None}
    return render(request, "notice.html", shown, status=403)


def locked_out(request: HttpRequest, *details: object) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    text = f"Wait {minutes} minutes, or ask an instructor for a link to set a new password."
    return notice(request, 429, "Too many wrong passwords", text)

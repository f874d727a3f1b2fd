import sys
from http.cookies import Morsel
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from bayesgrade.service import paths, typed
from bayesgrade.service.models import Offering, within
from bayesgrade.service.repeats import Handler

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'self' {}; frame-ancestors {}"
)
IN_A_FRAME = "in_a_frame"
"""A key of the session: whether it began in a frame of another site."""

# Python knows this attribute of a cookie only from 3.14.
Morsel._reserved.setdefault("partitioned", "Partitioned")  # type: ignore[attr-defined]
Morsel._flags.add("partitioned")  # type: ignore[attr-defined]


def every_request(inner: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        # Taken before any wait for the database, since it decides whether work is late.
        request.META["bayesgrade.received"] = timezone.now()
        response, lms = _answer(inner, request)
        response["Content-Security-Policy"] = CONTENT_POLICY.format(lms, lms or "'none'")
        if lms:
            response.headers.pop("X-Frame-Options")
            _let_cookies_into_a_frame(request, response)
        if not response.has_header("Cache-Control"):
            add_never_cache_headers(response)  # students share computers
        return response

    return handle


class SignInRequired(LoginRequiredMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if request.method == "POST" and request.user.is_authenticated:
            typed.forget(request, request.get_full_path())  # it has now been sent
        return response

    def handle_no_permission(self, request: HttpRequest, view: Any) -> HttpResponseRedirect:
        if request.method != "POST":
            return super().handle_no_permission(request, view)
        # The form's own address may take nothing but a POST, so it is no place to come back to.
        back = urlsplit(request.headers.get("Referer", "")).path or reverse("home")
        if form := typed.sent_form(request):
            typed.keep(request, form)
            back = reverse("send_again")
        if request.path_info != "/sign-out/":
            why = "Your sign-in had expired, so nothing was handed in or saved."
            messages.error(request, f"{why} Sign in, and send it again.")
        return redirect_to_login(back)


def _answer(inner: Handler, request: HttpRequest) -> tuple[HttpResponse, str]:
    """The response, and the LMS's site if there is one."""
    # PostgreSQL cannot even search for a NUL.
    if "%00" in request.get_full_path():
        return HttpResponse("That address is not valid.", "text/plain", 400), ""
    try:
        named = paths.IN_A_CLASS.fullmatch(request.path_info)
        offering = Offering.objects.filter(address=named[1]).first() if named else None
        if named and offering:
            request.path_info = named[2]
        offering = offering or Offering.home()
    except OperationalError:
        return _unavailable(request), ""
    with within(offering):
        return inner(request), offering.lms_site


def _let_cookies_into_a_frame(request: HttpRequest, response: HttpResponse) -> None:
    """Browsers keep a cookie there only if it is for that one embedding site."""
    session = getattr(request, "session", {})
    # A session that has expired no longer says that it was in a frame.
    has_expired = typed.KEPT in session and request.headers.get("Sec-Fetch-Dest") == "iframe"
    is_in_a_frame = request.path == paths.LTI_BEGIN or session.get(IN_A_FRAME) or has_expired
    if response.cookies and is_in_a_frame:
        for cookie in response.cookies.values():
            cookie["samesite"], cookie["secure"], cookie["partitioned"] = "None", True, True


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles an exception. It must not need the database."""
    if isinstance(sys.exception(), OperationalError | OSError):
        return _unavailable(request)
    return _plain(request, "The service has a fault, which is in its log.", 500)


def _unavailable(request: HttpRequest) -> HttpResponse:
    text = "The service cannot use its database or disk. Nothing was stored, so try again soon."
    if paths.is_api(request.path):
        return JsonResponse({"error": text}, status=503)
    return _plain(request, text, 503)


def _plain(request: HttpRequest, text: str, status: int) -> HttpResponse:
    lines = [f"{name}: {words}" for name, words in typed.typed_in(typed.sent_form(request))]
    text = "\n\n".join([text, "This is what you sent:", *lines]) if lines else text
    return HttpResponse(text, "text/plain; charset=utf-8", status)

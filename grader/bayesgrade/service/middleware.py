import sys
from collections.abc import Callable

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from bayesgrade.service.models import Term

Handler = Callable[[HttpRequest], HttpResponse]
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def every_request(inner: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        # Taken before any wait for the database, since it decides whether work is late.
        request.META["bayesgrade.received"] = timezone.now()
        response = _answer(inner, request)
        response["Content-Security-Policy"] = CONTENT_POLICY
        if not response.has_header("Cache-Control"):
            add_never_cache_headers(response)  # students share computers
        return response

    return handle


def _answer(inner: Handler, request: HttpRequest) -> HttpResponse:
    # PostgreSQL cannot even search for a NUL.
    if "%00" in request.get_full_path():
        return HttpResponse("That address is not valid.", "text/plain", 400)
    try:
        zone = Term.get().zone()
    except OperationalError:
        return _unavailable(request)
    with timezone.override(zone):
        return inner(request)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles an exception. It must not need the database."""
    if isinstance(sys.exception(), OperationalError | OSError):
        return _unavailable(request)
    return HttpResponse("The service has a fault, which is in its log.", "text/plain", 500)


def _unavailable(request: HttpRequest) -> HttpResponse:
    text = "The service cannot use its database or disk. Nothing was stored, so try again soon."
    if request.path.startswith("/api/"):
        return JsonResponse({"error": text}, status=503)
    return HttpResponse(text, "text/plain", 503)

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from bayesgrade.service.models import Course

Handler = Callable[[HttpRequest], HttpResponse]
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def every_request(inner: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        # Taken before any wait for the database, since it decides whether work is late.
        request.META["bayesgrade.received"] = timezone.now()
        with timezone.override(Course.get().zone()):
            response = inner(request)
        response["Content-Security-Policy"] = CONTENT_POLICY
        if not response.has_header("Cache-Control"):
            add_never_cache_headers(response)  # students share computers
        return response

    return handle

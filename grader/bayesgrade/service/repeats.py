"""What makes every form safe to send twice.

Forms that could affect each other are handled one at a time, so the second sees what the first did.
And a form that is sent again exactly as it was, as by a double click, gets the first one's answer.
"""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from django.conf import settings
from django.core import signing
from django.core.cache import cache
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse
from django.template.backends.utils import csrf_input
from django.utils.html import format_html

from bayesgrade.service import paths
from bayesgrade.service.models import current, digest

KEY = "form_key"
"""A hidden field in every form. It is new on each page, and says whose page that was."""
SECONDS = 30
"""How long an answer is kept. A later repeat meets each form's own checks."""

Handler = Callable[[HttpRequest], HttpResponse]

_signer = signing.Signer(salt=KEY)
_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_choosing_a_lock = threading.Lock()


def hidden_fields(request: HttpRequest) -> str:
    """What `{{ csrf_input }}` puts into a form."""
    key = _signer.sign(f"{request.user.pk}-{secrets.token_hex(12)}")
    return format_html(
        '{}<input type="hidden" name="{}" value="{}">', csrf_input(request), KEY, key
    )


def is_from_a_page_of(key: str, user: object) -> bool:
    """Whether a form with this key came from a page that this user was given."""
    try:
        return _signer.unsign(key).partition("-")[0] == str(getattr(user, "pk", ""))
    except signing.BadSignature:
        return False


def is_a_form(request: HttpRequest) -> bool:
    path = request.path_info
    return request.method == "POST" and not (paths.is_api(path) or path.startswith(paths.LTI))


def middleware(inner: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        if not is_a_form(request):
            return inner(request)
        browser = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
        fingerprint = _fingerprint(request, browser)
        # A class's staff's forms can all affect each other. Any other affects only its own account.
        is_for_staff = request.path_info.startswith("/class/")
        with _lock_for(f"staff {current().pk}" if is_for_staff else browser or fingerprint):
            response: HttpResponse | None = cache.get(fingerprint) if KEY in request.POST else None
            if response is None:
                if is_for_staff:  # the form before this one may have ended the class
                    with suppress(ObjectDoesNotExist):
                        current().refresh_from_db()
                response = inner(request)
                if KEY in request.POST and response.status_code < 400 and not response.streaming:
                    cache.set(fingerprint, response, SECONDS)
            return response

    return handle


def _fingerprint(request: HttpRequest, browser: str) -> str:
    files = []
    for file in (file for name in request.FILES for file in request.FILES.getlist(name)):
        files.append((file.name, digest(file.read())))
        file.seek(0)
    sent = browser, request.get_full_path(), sorted(request.POST.lists()), files
    return f"answer-{digest(ascii(sent).encode())}"


def _lock_for(group: str) -> threading.Lock:
    with _choosing_a_lock:
        return _locks.setdefault(group, threading.Lock())

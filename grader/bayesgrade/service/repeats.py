"""What makes every form safe to send twice.

Forms that could affect each other are handled one at a time, so the second sees what the first did.
And a form that is sent again exactly as it was, as by a double click, gets the first one's answer.
"""

import secrets
import threading
from collections.abc import Callable
from weakref import WeakValueDictionary

from django.conf import settings
from django.core import signing
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.template.backends.utils import csrf_input
from django.utils.html import format_html

from bayesgrade.service.models import digest

KEY = "form_key"
"""A hidden field in every form. It is new on each page, and says whose page that was."""
SECONDS = 30
"""How long an answer is kept. A later repeat meets each form's own checks."""
NOT_FORMS = ("/api/", "/lti/")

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
    return request.method == "POST" and not request.path.startswith(NOT_FORMS)


def middleware(inner: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        if not is_a_form(request):
            return inner(request)
        browser = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
        fingerprint = _fingerprint(request, browser)
        # Staff's forms can all affect each other. Any other form affects only its own account.
        group = "staff" if request.path.startswith("/class/") else browser or fingerprint
        with _lock_for(group):
            if KEY not in request.POST:
                return inner(request)
            response: HttpResponse | None = cache.get(fingerprint)
            if response is None:
                response = inner(request)
                if response.status_code < 400 and not response.streaming:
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

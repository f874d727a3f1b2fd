"""Keeping what someone typed into a form that could not be taken."""

from typing import TypedDict

from django.http import HttpRequest

from bayesgrade.service import repeats

KEPT = "kept_form"
"""A key of the session: the form that was sent after the sign-in had expired."""
MOST_CHARACTERS = 20_000
OF_THE_PAGE = {"csrfmiddlewaretoken", repeats.KEY}
NOT_TYPED = {"action", "attempt", "latest", "next", "seen", "shown", "withdraw"}


class SentForm(TypedDict):
    address: str
    key: str
    fields: list[tuple[str, str]]


def sent_form(request: HttpRequest) -> SentForm | None:
    """None if there is nothing to keep. A form with a password or a file is never kept."""
    if not repeats.is_a_form(request) or request.FILES:
        return None
    fields = [(name, value) for name, values in request.POST.lists() for value in map(str, values)]
    fields = [(name, value) for name, value in fields if name not in OF_THE_PAGE]
    form = SentForm(
        address=request.get_full_path(), key=request.POST.get(repeats.KEY, ""), fields=fields
    )
    has_a_password = any("password" in name for name, _ in fields)
    is_too_long = sum(len(name + value) for name, value in fields) > MOST_CHARACTERS
    return form if typed_in(form) and not (has_a_password or is_too_long) else None


def typed_in(form: SentForm | None) -> list[tuple[str, str]]:
    """Each box that was filled in, with its name."""
    fields = form["fields"] if form else []
    return [
        (name.replace("_", " "), text) for name, text in fields if text and name not in NOT_TYPED
    ]


def kept_form(request: HttpRequest) -> SentForm | None:
    """The form in the session, unless someone else has since signed in at this browser."""
    form: SentForm | None = request.session.get(KEPT)
    is_checked = form and form["key"] and request.user.is_authenticated
    if form and is_checked and not repeats.is_from_a_page_of(form["key"], request.user):
        del request.session[KEPT]
        return None
    return form

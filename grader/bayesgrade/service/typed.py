"""Keeping what someone typed into a form that could not be taken."""

from typing import TypedDict

from django.http import HttpRequest

from bayesgrade.service import repeats

KEPT = "kept_forms"
"""A key of the session: the forms that were sent after the sign-in had expired."""
MOST_FORMS = 10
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


def keep(request: HttpRequest, form: SentForm) -> None:
    """Each tab may have a form of its own, so they are kept by their addresses."""
    kept = request.session.get(KEPT, {}) | {form["address"]: form}
    request.session[KEPT] = dict([*kept.items()][-MOST_FORMS:])


def forget(request: HttpRequest, address: str) -> None:
    if address in (kept := request.session.get(KEPT, {})):
        request.session[KEPT] = {other: form for other, form in kept.items() if other != address}


def kept_forms(request: HttpRequest) -> list[SentForm]:
    """The forms in the session, apart from those of someone else who used this browser."""
    forms: list[SentForm] = [*request.session.get(KEPT, {}).values()]
    if not request.user.is_authenticated:
        return forms
    return [f for f in forms if not f["key"] or repeats.is_from_a_page_of(f["key"], request.user)]

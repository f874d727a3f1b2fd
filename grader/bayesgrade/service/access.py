"""Who may open what. Every route goes through `guarded`.

The address says which class a request is for. Someone who is not in that class gets "not found".
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt

from bayesgrade.service import pages
from bayesgrade.service.intake import Declined
from bayesgrade.service.models import Attempt, Enrolment, Offering, Token, current, within
from bayesgrade.service.trust import classes_of

View = Callable[..., HttpResponseBase]


class Audience(Enum):
    ANYONE = auto()
    ACCOUNTS = auto()
    """Whoever is signed in, whichever classes they are in."""
    TOKENS = auto()
    """The class's members, by a token in place of a sign-in."""
    MEMBERS = auto()
    STAFF = auto()
    INSTRUCTORS = auto()


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware has turned visitors away
    return request.user


def enrolment_in(request: HttpRequest) -> Enrolment:
    own: Enrolment = request.META[pages.ENROLMENT]
    return own


def guarded(view: View, audience: Audience, *, outlasts_the_term: bool) -> View:
    """A closed class takes a form only if it `outlasts_the_term`."""
    if audience is Audience.ANYONE:
        return login_not_required(view)
    if audience is Audience.TOKENS:
        return _with_a_token(view)

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        own = _look_up(request)
        if audience is Audience.ACCOUNTS:
            return view(request, **arguments)
        if request.method == "GET" and (other := _class_meant(request, own, arguments)):
            return redirect(f"{other.prefix}{request.get_full_path()[1:]}")
        if not own.is_present:
            if request.path_info == "/":
                return redirect("/classes/")
            raise Http404
        is_allowed = {Audience.STAFF: own.is_staff, Audience.INSTRUCTORS: own.is_instructor}
        if not is_allowed.get(audience, True):
            raise PermissionDenied
        request.META[pages.IS_READ_ONLY] = bool(current().closed) and not outlasts_the_term
        if request.META[pages.IS_READ_ONLY] and request.method == "POST":
            why = "Nothing was changed. In a past term, staff can only correct marks and reply."
            return pages.notice(request, 403, "This term has ended", why)
        return view(request, **arguments)

    return checked


def _with_a_token(view: View) -> View:
    # Cookies count for nothing here, so there is no request to forge.
    @login_not_required
    @csrf_exempt
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            secret = request.headers.get("Authorization", "").removeprefix("Bearer ")
            if not (user := Token.owner(secret)):
                raise Declined(401, "That token is wrong, or has been revoked.")
            request.user = user
            own = _look_up(request)
            if not (other := _class_meant(request, own, arguments)) and not own.is_present:
                raise Declined(404, "Give your class's own address, which its Tokens page shows.")
            with within(other or current()):
                return view(request, user, **arguments)
        except Declined as reason:
            return JsonResponse({"error": str(reason)}, status=reason.status)
        except Http404:
            return JsonResponse({"error": "You have no such attempt."}, status=404)

    return checked


def _look_up(request: HttpRequest) -> Enrolment:
    """Gives the user's enrolment in this class, and notes whether they are in any other."""
    found = Enrolment.everywhere.filter(user=request.user.pk, is_present=True)
    others = {own.offering_id: own for own in found}
    own = request.META[pages.ENROLMENT] = others.pop(current().pk, Enrolment(is_present=False))
    request.META[pages.HAS_OTHER_CLASSES] = bool(others)
    return own


def _class_meant(request: HttpRequest, own: Enrolment, arguments: Any) -> Offering | None:
    """For an address that names no class: another of the user's, if that one is plainly meant."""
    if request.path != request.path_info or not request.META[pages.HAS_OTHER_CLASSES]:
        return None
    others = classes_of(signed_in(request)).filter(is_home=False)
    if request.path.startswith(("/attempts/", "/api/attempts/")):
        key = Attempt.everywhere.filter(pk=arguments["pk"]).values("assignment")
        return others.filter(assignment__in=key).first()
    if request.path.startswith("/api/exercises/"):
        exercise = {"assignment__name": arguments["name"], "assignment__is_open": True}
        is_open_here = Offering.objects.filter(is_home=True, **exercise).exists
        if not (found := [*others.filter(**exercise)]) or (own.is_present and is_open_here()):
            found = [] if own.is_present else [*others.filter(closed=None)]
    else:
        found = [] if own.is_present else [*others.filter(closed=None)] or [*others]
    return found[0] if len(found) == 1 else None

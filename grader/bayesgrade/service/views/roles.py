"""Who may open a page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

from bayesgrade.service.people import role_of

View = Callable[..., HttpResponseBase]


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware has turned visitors away
    return request.user


def only_for(roles: tuple[str, ...], view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if role_of(signed_in(request)) not in roles:
            raise PermissionDenied
        return view(request, **arguments)

    return checked

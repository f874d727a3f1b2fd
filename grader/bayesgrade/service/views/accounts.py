"""Getting in: the first instructor, invitations, passwords and tokens."""

import secrets
from typing import Any

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.auth.views import LoginView, PasswordChangeView, PasswordResetConfirmView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.crypto import constant_time_compare
from django.utils.http import urlsafe_base64_encode
from django.views.decorators.http import require_POST

from bayesgrade.service import forms, pages
from bayesgrade.service.models import Invitation, Term, Token

BACKEND = settings.AUTHENTICATION_BACKENDS[-1]
MOST_TOKENS = 20
_FIRST = secrets.token_urlsafe(24)
"""It lasts only as long as this process."""


class _LatestOnly(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        latest = Invitation.objects.filter(user=user).values_list("nonce", flat=True).first()
        return f"{super()._make_hash_value(user, timestamp)}{latest}"


links = _LatestOnly()


def signed_in(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware has turned visitors away
    return request.user


def first_link() -> str | None:
    is_needed = not User.objects.filter(is_superuser=True, is_active=True).exists()
    return reverse("first", args=[_FIRST]) if is_needed else None


def invitation_link(user: User) -> str:
    """Django's link to reset a password. It dies when it is used or replaced, or at a sign-in."""
    Invitation.objects.update_or_create(user=user, defaults={"nonce": secrets.token_hex(16)})
    who = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("invitation", args=[who, links.make_token(user)])


@login_not_required
@transaction.atomic
def first(request: HttpRequest, key: str) -> HttpResponse:
    Term.objects.select_for_update().first()  # so that only one of two requests can succeed
    if not constant_time_compare(key, _FIRST) or not first_link():
        return pages.notice(request, 404, "This link has expired", "It works only once.")
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if form.is_valid():
        form.instance.is_staff = form.instance.is_superuser = True
        login(request, form.save(), BACKEND)
        return redirect("class")
    return render(request, "form.html", _form("Create the first instructor", "Create", form=form))


def _form(heading: str, action: str, **more: object) -> dict[str, object]:
    return {"heading": heading, "action": action, **more}


sign_in = LoginView.as_view(
    template_name="sign_in.html",
    form_class=forms.SignIn,
    extra_context=_form("Sign in", "Sign in"),
)
password = PasswordChangeView.as_view(
    template_name="form.html",
    success_url=reverse_lazy("home"),
    extra_context=_form("Change your password", "Change"),
)


class AcceptInvitation(PasswordResetConfirmView):
    template_name = "invitation.html"
    token_generator = links
    extra_context = _form("Choose a password", "Save and sign in")
    success_url = reverse_lazy("home")
    post_reset_login, post_reset_login_backend = True, BACKEND

    def form_valid(self, form: Any) -> HttpResponse:
        # Whoever had the old password may have made tokens with it.
        Token.objects.filter(user=form.user).delete()
        lift_lockout(username=form.user.username)
        return super().form_valid(form)


def tokens(request: HttpRequest) -> HttpResponse:
    user, secret = signed_in(request), None
    form, own = forms.NewToken(request.POST or None), Token.objects.filter(user=user)
    if form.is_valid() and own.count() >= MOST_TOKENS:
        form.add_error(None, f"The limit is {MOST_TOKENS} tokens. Revoke one first.")
    if form.is_valid():
        secret, form = Token.issue(user, form.cleaned_data["name"]), forms.NewToken()
    shown = {"form": form, "secret": secret, "tokens": own, "address": pages.address(request)}
    return render(request, "tokens.html", shown)


@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Token, pk=pk, user=signed_in(request)).delete()
    messages.success(request, "That token no longer works.")
    return redirect("tokens")

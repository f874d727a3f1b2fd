"""Getting in: the first instructor, invitations, passwords and tokens."""

import secrets
import threading
from typing import Any

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.views import LoginView, PasswordChangeView, PasswordResetConfirmView
from django.core.cache import cache
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.http import require_POST, require_safe

from bayesgrade.service import pages, repeats, typed
from bayesgrade.service.access import signed_in
from bayesgrade.service.forms.people import FirstInstructor, NewToken, SignInForm
from bayesgrade.service.models import INSTRUCTOR, Enrolment, Offering, Token, current
from bayesgrade.service.people import enrol, links, new_account

BACKEND = settings.AUTHENTICATION_BACKENDS[-1]
MOST_TOKENS = 20
MOST_NAMES = 5
_counting = threading.Lock()
_FIRST = secrets.token_urlsafe(24)
"""It lasts only as long as this process."""


def first_link() -> str | None:
    is_needed = not Enrolment.everywhere.filter(role=INSTRUCTOR, is_present=True).exists()
    return reverse("first", args=[_FIRST]) if is_needed else None


@transaction.atomic
def first(request: HttpRequest, key: str) -> HttpResponse:
    Offering.objects.select_for_update(
        no_key=True
    ).first()  # so that only one of two requests can succeed
    if not constant_time_compare(key, _FIRST) or not first_link():
        return pages.notice(request, 404, "This link has expired", "It works only once.")
    form = FirstInstructor(request.POST or None)
    if form.is_valid():
        enrol(person := new_account(form.save(commit=False)), role=INSTRUCTOR)
        if zone := form.cleaned_data["timezone"]:
            Offering.objects.filter(pk=current().pk).update(timezone=zone, is_zone_chosen=True)
        login(request, person, BACKEND)
        return redirect("class")
    return render(request, "first.html", {"form": form})


def _form(heading: str, action: str) -> dict[str, str]:
    return {"heading": heading, "action": action}


class SignIn(LoginView):
    """Axes limits the passwords tried on one name. This limits the names for one password."""

    template_name, form_class = "sign_in.html", SignInForm
    extra_context = _form("Sign in", "Sign in")

    def post(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        key = salted_hmac("wrong password", request.POST.get("password", "")).hexdigest()
        name = request.POST.get("username", "").strip().casefold()[:150]
        seconds = settings.AXES_COOLOFF_TIME.seconds
        with _counting:  # before it is tried, so that many at once do not get past
            if len(names := cache.get(key, set())) >= MOST_NAMES:
                text = (
                    f"That password has been tried on too many names. Wait {seconds // 60} minutes."
                )
                return pages.notice(request, 429, "Too many wrong passwords", text)
            cache.set(key, names | {name}, seconds)
        response = super().post(request, *arguments, **options)
        if response.status_code == 302:
            with _counting:
                cache.set(key, cache.get(key, set()) - {name}, seconds)
        return response


class ChangePassword(PasswordChangeView):
    template_name, success_url = "form.html", reverse_lazy("home")
    extra_context = _form("Change your password", "Change")

    def form_valid(self, form: Any) -> HttpResponse:
        revoked, _ = Token.objects.filter(user=form.user).delete()
        also = " Your tokens no longer work, so make new ones." if revoked else ""
        messages.success(self.request, f"Your password is changed.{also}")
        return super().form_valid(form)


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


@require_safe
def send_again(request: HttpRequest) -> HttpResponse:
    """The forms that were sent after the sign-in had expired."""
    typed.forget(request, request.GET.get("discard", ""))
    if not (forms := typed.kept_forms(request)):
        return redirect("home")
    return render(request, "send_again.html", {"forms": forms, "heading": "A form was not sent"})


def tokens(request: HttpRequest) -> HttpResponse:
    user, secret = signed_in(request), None
    form, own = NewToken(request.POST or None), Token.objects.filter(user=user)
    if form.is_valid() and own.count() >= MOST_TOKENS:
        form.add_error(None, f"The limit is {MOST_TOKENS} tokens. Revoke one first.")
    # This page is the answer to its own form, and so may be reloaded much later.
    page = request.POST.get(repeats.KEY)
    if form.is_valid() and page and not cache.add(f"token-{hash(page)}", True, 86_400):
        messages.success(request, "That token was made already. If you have lost it, revoke it.")
        return redirect("tokens")
    if form.is_valid():
        secret, form = Token.issue(user, form.cleaned_data["name"]), NewToken()
    shown = {"form": form, "secret": secret, "tokens": own, "address": pages.class_address(request)}
    return render(request, "tokens.html", shown)


@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Token, pk=pk, user=signed_in(request)).delete()
    messages.success(request, "That token no longer works.")
    return redirect("tokens")

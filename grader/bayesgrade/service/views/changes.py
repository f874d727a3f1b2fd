"""The page on which an instructor sees, and confirms, each change that would alter marks."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from bayesgrade.service import changes, confirming
from bayesgrade.service.access import enrolment_in


def confirm(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "changes.html", {"changes": [*confirming.pending()]})
    if not enrolment_in(request).is_instructor:
        raise PermissionDenied
    seen, action = request.POST.get("seen"), request.POST.get("action", "")
    with transaction.atomic():
        for assignment in changes.awaiting_confirmation():
            changes.locked(assignment.name)
        for change in confirming.pending():
            if change.digest == seen and action in change.actions:
                change.actions[action]()
                messages.success(request, f"Done: {change.title}.")
                return redirect("changes")
    why = "Nothing was confirmed, because this page has changed since you opened it. Look again."
    messages.error(request, why)
    return redirect("changes")

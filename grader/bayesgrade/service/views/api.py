"""What `bayesgrade submit` calls. A token reaches only its owner's work, even if they are staff."""

import json
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_GET, require_POST, require_safe

from bayesgrade.core import limits
from bayesgrade.service import running, showing
from bayesgrade.service.intake import Declined, take_in
from bayesgrade.service.models import Assignment, Attempt, current
from bayesgrade.service.views.students import own_attempt

# These keys are sent only on request, since a handout's `submit` may not know them.
REPORT_DETAILS = {"answers", "student_id", "title", "mark", "flags", "other_files", "is_searched"}
TASK_DETAILS = {"details", "code_digest", "share", "where", "excerpts", "is_slip", "is_tested"}


@require_POST
def upload(request: HttpRequest, user: User, name: str) -> JsonResponse:
    if not (assignment := Assignment.objects.filter(name=name).first()):
        raise Declined(404, f"No exercise is called {name}.")
    file, content = request.GET.get("name", ""), request.read(limits.UPLOAD_SIZE + 1)
    made, receipt = take_in(user, assignment, file, content, request.META["bayesgrade.received"])
    receipt += "" if current().is_home else f" It is for the class “{current()}”."
    return JsonResponse(_waiting(made) | {"receipt": receipt}, status=202)


@require_GET
def attempt(request: HttpRequest, user: User, pk: int) -> JsonResponse:
    # In a rush, most requests are for work that has yet to be graded.
    own = Attempt.objects.filter(student=user)
    if ungraded := own.filter(pk=pk, status="").only("state", "received").first():
        return JsonResponse(_waiting(ungraded))
    record, entry = own_attempt(own, pk)
    shown = showing.report_on(record, entry)
    report: Any = shown and json.loads(shown.to_json()) | {"seed": None}
    if report and "details" not in request.GET:
        report = {key: value for key, value in report.items() if key not in REPORT_DETAILS}
        for task in [*report["tasks"], *report["pasted"]]:
            for key in TASK_DETAILS:
                del task[key]
    return JsonResponse(
        {
            "id": pk,
            "state": entry.attempt.state,
            "report": report,
            "remarks": shown.remarks if shown else [],
        }
    )


def _waiting(attempt: Attempt) -> dict[str, object]:
    state = {"id": attempt.pk, "state": attempt.state, "retry_after": attempt.pause()}
    return state | {"report": None, "remarks": []}


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """To get this far, a request has read the database."""
    is_well = running.progress.is_grading()
    return JsonResponse(
        {"status": "ok" if is_well else "not grading"}, status=200 if is_well else 503
    )

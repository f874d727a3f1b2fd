"""The steps of a launch from the LMS, and the instructor's choice of an exercise there."""

import logging
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.core import signing
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe
from lti_tool.models import Key, LtiContext, LtiLaunch, LtiRegistration
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import OIDCException
from pylti1p3.lineitem import LineItem

from bayesgrade.core.report import printable
from bayesgrade.service import pages, paths
from bayesgrade.service.access import View
from bayesgrade.service.lti import codes, launches, members, platform
from bayesgrade.service.lti.rosters import Member
from bayesgrade.service.middleware import IN_A_FRAME
from bayesgrade.service.models import Assignment, Column, LinkedCourse, within
from bayesgrade.service.records import scheme_of
from bayesgrade.service.views.accounts import BACKEND

PROBE = "bayesgrade_probe"
PASSED_ON = (
    "iss",
    "login_hint",
    "target_link_uri",
    "lti_message_hint",
    "lti_deployment_id",
    "client_id",
)
CHOOSING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"

log = logging.getLogger(__name__)


def _keeps_its_opener(view: View) -> View:
    """Django cuts a new tab off from the page that opened it, which `onwards.js` has to reach."""

    @wraps(view)
    def answer(request: HttpRequest) -> HttpResponseBase:
        response = view(request)
        response["Cross-Origin-Opener-Policy"] = "unsafe-none"
        return response

    return answer


@require_safe
def keys(request: HttpRequest) -> JsonResponse:
    return JsonResponse(Key.objects.as_jwks())


@_keeps_its_opener
@csrf_exempt
def begin(request: HttpRequest) -> HttpResponse:
    """It first sees whether the browser keeps a cookie here, since the LMS's hint works once."""
    registration, given = _registration(), request.POST or request.GET
    again = f"{reverse('lti_begin')}?{urlencode({n: given[n] for n in PASSED_ON if n in given})}"
    if "probed" not in given:
        response = redirect(f"{again}&probed=1")
        response.set_cookie(PROBE, "1", max_age=60, httponly=True)
        return response
    if PROBE not in request.COOKIES:
        return render(request, "new_tab.html", {"address": again})
    try:
        return launches.to_the_lms(request, registration, pages.address(request, paths.LTI_LAUNCH))
    except OIDCException:
        return _refused(request, "It is not from the LMS that this service knows.")


@_keeps_its_opener
@csrf_exempt
@require_POST
def launch(request: HttpRequest) -> HttpResponse:
    _registration()
    try:
        message = launches.checked(request)
        claims, context = message.get_launch_data(), message.context_claim or {}
        member = Member.read(claims["sub"], message.roles_claim or [], claims)
        place = {"deployment": message.deployment, "id_on_platform": str(context["id"])}
    except platform.FAULTS as error:
        log.warning("A launch was refused: %s", printable(str(error), 200).replace("\n", " "))
        return _refused(
            request, "It has expired, or cannot be trusted. Open it again from the LMS."
        )

    linked = LinkedCourse.everywhere.filter(context__in=LtiContext.objects.filter(**place))
    linked = linked.select_related("context__deployment__registration", "offering")
    if url := (message.nrps_claim or {}).get("context_memberships_url"):
        linked.exclude(members_url=url).update(members_url=url, roster_asked=None)
    # This may wait for the LMS, so it comes before the lock. Moodle lets only an editing teacher
    # choose an exercise.
    is_confirmed = member.role == "instructor" and any(
        message.is_deep_link_launch or members.is_confirmed_instructor(course, member.sub)
        for course in linked.all()
    )
    with transaction.atomic():
        if not members.lock():
            raise Http404
        if course := linked.first():
            with within(course.offering):
                return _sign_in(request, message, course, member, is_confirmed)
        if member.role != "instructor" and (own := members.past_enrolment(place, member.sub)):
            _log_in(request, own.user)
            return redirect(own.offering.prefix)
        why = "This course is not linked. Its instructor can link it, under Class, LMS."
        if member.role == "instructor":  # so that it is offered for linking
            names = {
                name: printable(str(context.get(name) or ""))[:200] for name in ("title", "label")
            }
            seen, _ = LtiContext.objects.update_or_create(names, **place)
            why += f" If that page asks for a code, give this one: {codes.code_for(seen)}"
    return _refused(request, why)


@_keeps_its_opener
def choose(request: HttpRequest) -> HttpResponse:
    """It changes nothing here, and its form carries the LMS's request, so any tab can send it."""
    asked = request.POST.get("asked") or request.session.get("choosing", "")
    try:
        deployment, wanted = signing.loads(str(asked), salt=CHOOSING)
    except signing.BadSignature:
        raise Http404 from None
    if request.method != "POST":
        shown = {"assignments": Assignment.objects.all(), "asked": asked}
        return render(request, "choose.html", shown)
    assignment = get_object_or_404(Assignment, name=request.POST.get("exercise"))
    most = scheme_of(assignment).most
    item = (
        DeepLinkResource()
        .set_title(str(assignment))
        .set_custom_params({"exercise": assignment.name})
    )
    item.set_url(pages.address(request, paths.LTI_LAUNCH))
    item.set_lineitem(
        LineItem().set_score_maximum(most).set_label(str(assignment)).set_tag(assignment.name)
    )
    answer = DeepLink(_registration().to_registration(), deployment, wanted).get_response_jwt(
        [item]
    )
    return render(
        request, "chosen.html", {"address": wanted["deep_link_return_url"], "answer": answer}
    )


def _sign_in(
    request: HttpRequest,
    message: LtiLaunch,
    course: LinkedCourse,
    member: Member,
    is_confirmed: bool,
) -> HttpResponse:
    person = None
    if member.role:
        person = members.admit(course, member, is_confirmed=is_confirmed)
    elif not member.is_enrolled:  # Canvas gives nobody a role in a course that has concluded
        person = members.known_instructor(course, member.sub)
    if not person:
        return _refused(request, "Only the course's students and teachers can use this.")
    _log_in(request, person)
    if not message.is_deep_link_launch:
        return _to_the_exercise(message, course)
    asked = [message.deployment.deployment_id, message.get_claim(CHOOSING)]
    request.session["choosing"] = signing.dumps(asked, salt=CHOOSING)
    return redirect("lti_choose")


def _log_in(request: HttpRequest, person: User) -> None:
    login(request, person, BACKEND)
    headers = request.headers.get("Sec-Fetch-Dest"), request.headers.get("Sec-Fetch-Site")
    request.session[IN_A_FRAME] = headers == ("iframe", "cross-site")


def _to_the_exercise(message: LtiLaunch, course: LinkedCourse) -> HttpResponse:
    assignment = Assignment.objects.filter(name=str(message.get_custom_claim("exercise"))).first()
    if not assignment:
        return redirect("home")
    grading: dict[str, Any] = message.ags_claim or {}
    if grading.get("lineitem") and platform.SCORE_SCOPE in grading.get("scope", []):
        Column.objects.update_or_create(
            {"assignment": assignment}, course=course, url=grading["lineitem"]
        )
    return redirect("exercise", assignment.name)


def _registration() -> LtiRegistration:
    return get_object_or_404(LtiRegistration, is_active=True)


def _refused(request: HttpRequest, why: str) -> HttpResponse:
    return pages.notice(request, 403, "This link from the LMS was refused", why)

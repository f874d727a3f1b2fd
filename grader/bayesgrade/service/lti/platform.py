"""Talking to the LMS."""

from datetime import timedelta
from typing import Any

import requests
from django.utils import timezone
from django.utils.http import parse_http_date_safe
from lti_tool.models import LtiRegistration
from pylti1p3.exception import LtiException
from pylti1p3.service_connector import ServiceConnector

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
MEMBERS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SECONDS = 10
LONGEST_RETRY_AFTER = 86_400

FAULTS = (
    LtiException,
    requests.RequestException,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
)
"""All that an LMS which is down, or answers with nonsense, can make the libraries raise."""


class TimeoutSession(requests.Session):
    """Gives every request a timeout, since the libraries set none."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        options["timeout"] = SECONDS
        return super().send(request, **options)


def connector(registration: LtiRegistration, session: TimeoutSession) -> ServiceConnector:
    return ServiceConnector(registration.to_registration(), session)


def fault_of(error: Exception) -> str:
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "The LMS cannot be reached."
    if (response := getattr(error, "response", None)) is not None:
        return f"The LMS answered {response.status_code}: {response.text[:200]}".replace("\0", "")
    return f"The LMS's answer makes no sense ({type(error).__name__})."


def status_of(error: Exception) -> int | None:
    """The HTTP status with which the LMS refused a request, if it answered at all."""
    response = getattr(error, "response", None)
    return None if response is None else int(response.status_code)


def retry_after(error: Exception) -> timedelta:
    """How long the LMS asked us to wait. Its header holds either seconds or a date."""
    response = getattr(error, "response", None)
    asked = "" if response is None else response.headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        seconds = float(asked)
    else:
        seconds = (parse_http_date_safe(asked) or 0) - timezone.now().timestamp()
    return timedelta(seconds=min(max(seconds, 0), LONGEST_RETRY_AFTER))

"""Checking a launch. It has to be fresh, signed by the LMS, and begun in this browser."""

from typing import Any

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from lti_tool.models import LtiDeployment, LtiLaunch, LtiRegistration
from lti_tool.utils import DjangoToolConfig
from pylti1p3.contrib.django.message_launch import DjangoMessageLaunch
from pylti1p3.contrib.django.oidc_login import DjangoOIDCLogin
from pylti1p3.deployment import Deployment
from pylti1p3.launch_data_storage.base import LaunchDataStorage

from bayesgrade.service.lti.platform import TimeoutSession

SECONDS = 600


class SingleUseNonces(LaunchDataStorage[Any]):
    """The library's own stores let a nonce be used again, for a day."""

    def get_session_cookie_name(self) -> None:
        return None  # the cookie that holds `state` ties a launch to its browser

    def can_set_keys_expiration(self) -> bool:
        return True

    def get_value(self, key: str) -> None:
        return None

    def set_value(self, key: str, value: Any, exp: int | None = None) -> None:
        if "-nonce-" in key:
            cache.set(key, True, SECONDS)

    def check_value(self, key: str) -> bool:
        return len(key) < 200 and key.isascii() and bool(cache.delete(key))


def to_the_lms(
    request: HttpRequest, registration: LtiRegistration, launch_url: str
) -> HttpResponse:
    """The first step: ask the LMS who this is."""
    login = DjangoOIDCLogin(
        request, _LoginConfig(registration.uuid), launch_data_storage=SingleUseNonces()
    )
    response: HttpResponse = login.redirect(launch_url)
    return response


def checked(request: HttpRequest) -> LtiLaunch:
    """Raises one of `platform.FAULTS` unless it is sound."""
    with TimeoutSession() as session:
        launch = DjangoMessageLaunch(
            request,
            _LaunchConfig(),
            launch_data_storage=SingleUseNonces(),
            requests_session=session,
        )
        # The library has matched `aud`. An LMS whose clock is ahead sends an `iat` in our future.
        options: Any = {"verify_aud": False, "verify_iat": False, "require": ["exp", "sub"]}
        return LtiLaunch(launch.set_jwt_verify_options(options).validate())


class _LoginConfig(DjangoToolConfig):  # type: ignore[misc]
    def check_iss_has_one_client(self, iss: str) -> bool:
        """There is one registration, so an LMS need not send `client_id` with its first step."""
        return True


class _LaunchConfig(DjangoToolConfig):  # type: ignore[misc]
    def find_deployment_by_params(
        self, iss: str, deployment_id: str, *arguments: Any, **options: Any
    ) -> Deployment:
        """The library's own version fails when a deployment's first two launches come at once."""
        self.deployment, _ = LtiDeployment.objects.get_or_create(
            registration=self.registration, deployment_id=deployment_id
        )
        return Deployment().set_deployment_id(deployment_id)

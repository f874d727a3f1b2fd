"""Django's settings. They vary only with BAYESGRADE_HOME, BAYESGRADE_URL and DATABASE_URL."""

import os
import re
from datetime import timedelta
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from bayesgrade.core.errors import UsageError
from bayesgrade.service.home import DATABASE, home, secret_key


def _database() -> dict[str, Any]:
    if not (url := os.environ.get("DATABASE_URL")):
        # FULL waits for the disk, so that an acknowledged upload outlasts a power cut.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
        options = {"init_command": pragmas, "transaction_mode": "IMMEDIATE", "timeout": 30}
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / DATABASE, "OPTIONS": options}
    if not url.startswith(("postgres://", "postgresql://")):
        raise UsageError("DATABASE_URL must start with postgresql://. Unset it to use SQLite.")
    if not find_spec("psycopg"):
        raise UsageError("DATABASE_URL needs the postgres extra: pip install '.[postgres]'")
    try:
        return dict(dj_database_url.parse(url))
    except ValueError:
        raise UsageError("DATABASE_URL cannot be read. Percent-encode its password.") from None


def _public_url() -> str:
    url = os.environ.get("BAYESGRADE_URL", "").strip().lower().rstrip("/")
    # `submit` reads the same variable, and may be pointed at a service on this machine.
    if not url or re.fullmatch(r"http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", url):
        return ""
    if not re.fullmatch(r"https://[\w.-]+(:\d+)?", url):
        raise UsageError(
            f"the public address, {url}, must be https:// and a host name, with no path."
        )
    return url.removesuffix(":443")


HOME = home()
SECRET_KEY = secret_key()
DEBUG = False
DATABASES = {"default": _database() | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

PUBLIC_URL = _public_url()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 365 * 86_400
    # Django advises HSTS for subdomains, with preload. That would bind sites that are not ours.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies ignore ports, so the usual names would clash with other sites on localhost.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "bayesgrade_session", "bayesgrade_csrf"
CSRF_FAILURE_VIEW = "bayesgrade.service.pages.stale_form"

INSTALLED_APPS = [
    "bayesgrade.service",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "lti_tool",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "bayesgrade.service.middleware.every_request",
    "bayesgrade.service.repeats.middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "bayesgrade.service.middleware.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "bayesgrade.service.urls"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
# For what may be lost at a restart: launches under way, wrong passwords, and answers to forms.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

TEMPLATES = [
    # The site's own pages extend the reports' templates.
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "OPTIONS": {
            "environment": "bayesgrade.service.pages.environment",
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "bayesgrade.service.pages.context",
            ],
        },
    },
]

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 14 * 86_400
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# By name alone, a rival could lock a student out. By address alone, one could lock out a campus.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_LOCKOUT_CALLABLE = "bayesgrade.service.pages.locked_out"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # A refused request is routine, and its address may hold a one-time link.
    "loggers": {name: {"level": "ERROR"} for name in ("django", "waitress.queue")},
}

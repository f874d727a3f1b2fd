"""`bayesgrade serve`: the web server in threads, and the dispatcher in the main one."""

import argparse
import gc
import logging
import os
import re
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any, NoReturn

import django
from django.conf import settings as site
from django.core.management import CommandError, call_command
from django.core.wsgi import get_wsgi_application
from django.db import DatabaseError, close_old_connections, connection
from filelock import FileLock, Timeout
from waitress.server import create_server

from bayesgrade.core import limits
from bayesgrade.core.errors import UsageError
from bayesgrade.course import Course
from bayesgrade.jobs.runner import WorkerSetup
from bayesgrade.jobs.workers import Workers, open_workers
from bayesgrade.service import connections, course_copy
from bayesgrade.service.home import SECRET, TABLES, create_files, home, is_new, require_its_database
from bayesgrade.service.oversized import SizeCheckingChannel
from bayesgrade.student.client import LOOPBACK

log = logging.getLogger(__name__)


def serve(course: Course, options: argparse.Namespace) -> None:
    _pass_to_django(options)
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(home() / ".lock").acquire(blocking=False)
    except Timeout:
        raise UsageError(f"another service is using {home()}.") from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with lock, suppress(KeyboardInterrupt):
        require_its_database()
        is_a_new_home = is_new()
        create_files()
        site.COURSE = course = _with_its_tables(course)
        django.setup()
        if options.host not in LOOPBACK and not site.PUBLIC_URL:
            raise UsageError(
                "--host needs a TLS proxy and its --url, or passwords would travel bare."
            )
        family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
        listener = socket.create_server((options.host, options.port), family=family, backlog=1024)
        setup = WorkerSetup(course, True, (site.HOME,), is_eager=True)
        # Half of the workers are spare, for quick work while the others have slow work.
        slow_jobs = None if options.scheduler else options.jobs
        connect = partial(open_workers, setup, 2 * options.jobs, options.scheduler)
        _prepare_database(course, is_course_given=bool(options.course))
        course_copy.keep(course, home())
        _say_if_empty(is_a_new_home=is_a_new_home)
        _answer_requests(listener, options.host)  # uploads are kept until workers are ready
        workers = connect()
        gc.freeze()  # or each collection would go through all of Django and SciPy again
        _grade_for_ever(workers, connect, options.seed, options.time_factor, slow_jobs)


def manage(command: str, arguments: list[object], options: argparse.Namespace) -> None:
    """One of the service's commands for its operator."""
    _pass_to_django(options)
    django.setup()
    try:
        call_command(command, *arguments)
    except (CommandError, DatabaseError) as reason:
        raise UsageError(str(reason)) from None


def install(name: str, course: Course, options: argparse.Namespace) -> list[str]:
    """Gives the titles of the open classes that have this course. The service may be running."""
    _pass_to_django(options)
    if not (home() / SECRET).exists():
        raise UsageError(f"no service has run in {home()}. Give its --home.")
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
        raise UsageError(
            "a course's name has up to 60 small letters, digits, hyphens or underscores."
        )
    require_its_database()
    django.setup()
    from bayesgrade.service import courses, starting
    from bayesgrade.service.models import InstalledCourse, Offering

    try:
        earlier = InstalledCourse.objects.filter(name=name).first()
        version = courses.store(course)
        starting.install(name, courses.load(version), version)
    except DatabaseError as error:
        raise UsageError(
            f"the database cannot be used ({error}). Start the service first."
        ) from None
    tables = courses.tables_in(earlier.version) if earlier else {}
    if name == courses.MAIN:
        tables = course_copy.remembered_tables(home())
        course_copy.keep(course, home())
    for table in sorted((tables.keys() & course.config.tables.keys()) - course.own_tables.keys()):
        _say(f"Students now get the course's own {table}.csv. For yours, give --{table} again.")
    return [own.title for own in Offering.open().filter(course_name=name)]


def _pass_to_django(options: argparse.Namespace) -> None:
    if getattr(options, "url", None):
        os.environ["BAYESGRADE_URL"] = options.url
    if options.home:
        os.environ["BAYESGRADE_HOME"] = str(options.home)
    os.environ["DJANGO_SETTINGS_MODULE"] = "bayesgrade.service.settings"


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _with_its_tables(given: Course) -> Course:
    course = course_copy.with_remembered_tables(given, home())
    for name in sorted(course.own_tables.keys() - given.own_tables.keys()):
        _say(f"Students get your own {name}.csv as before, from {home() / TABLES}.")
    return course


def _say_if_empty(*, is_a_new_home: bool) -> None:
    """A home with no accounts counts too, since a mistyped command is often run twice."""
    from django.contrib.auth.models import User

    if is_a_new_home or not User.objects.exists():
        _say(f"Starting a new, empty home in {home()}.")
        _say("If you meant a service that has run before, stop this one and give that --home.")


def _prepare_database(course: Course, *, is_course_given: bool) -> None:
    from bayesgrade.service import confirming, courses
    from bayesgrade.service.lti.restores import pause_if_restored
    from bayesgrade.service.models import Offering, within
    from bayesgrade.service.starting import install_all

    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        raise UsageError(f"the database cannot be used: {error}") from None
    install_all(course, is_course_given=is_course_given)
    pause_if_restored()
    for offering in Offering.open().filter(course_name=courses.MAIN):
        with within(offering):
            if waiting := "; ".join(confirming.titles()):
                log.warning("“%s” has changes to confirm, under Class: %s.", offering, waiting)


def _answer_requests(listener: socket.socket, host: str) -> None:
    from bayesgrade.service import pages, running
    from bayesgrade.service.upkeep import keep_up
    from bayesgrade.service.views.accounts import first_link

    # The proxy says who is asking, for the throttle on signing in.
    proxy: dict[str, Any] = {
        "trusted_proxy": "*",
        "trusted_proxy_headers": "x-forwarded-for",
        "url_scheme": "https",
    }
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=8,
        connection_limit=connections.make_room(),
        channel_timeout=30,
        asyncore_use_poll=True,
        max_request_body_size=limits.UPLOAD_SIZE + 5 * limits.MB,
        **(proxy if site.PUBLIC_URL else {}),
    )
    server.channel_class = SizeCheckingChannel  # type: ignore[union-attr]
    # Each query lets go of the interpreter, and by default a busy thread then keeps it for 5 ms.
    sys.setswitchinterval(0.001)
    running.progress.heartbeat = time.monotonic()
    for target in (server.run, pages.compile_all, keep_up):
        threading.Thread(target=target, daemon=True).start()

    local = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    print(f"Listening at {local}, with its data in {site.HOME}. Stop it with Ctrl-C.", flush=True)
    if link := first_link():
        print(f"Create the first instructor at {site.PUBLIC_URL or local}{link}", flush=True)


def _grade_for_ever(
    workers: Workers | None,
    connect: Callable[[], Workers],
    seed: int | None,
    time_factor: float,
    slow_jobs: int | None,
) -> NoReturn:
    """Uploads are still taken while the cluster is away, and graded when it is back."""
    from bayesgrade.service.dispatch import Dispatcher
    from bayesgrade.service.intake import work_available

    while True:
        try:
            with closing(workers or connect()) as connected:
                dispatcher = Dispatcher(connected, seed, time_factor, slow_jobs)
                try:
                    while True:
                        work_available.clear()
                        dispatcher.step()
                        work_available.wait(0.5)
                finally:
                    connection.close()  # it may be what broke
                    dispatcher.requeue_running()
        except Exception as error:
            log.error("Grading is paused: %s", error, exc_info=not isinstance(error, UsageError))
            workers = None
            close_old_connections()
            time.sleep(3)

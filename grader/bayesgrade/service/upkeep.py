"""What the service does by itself, apart from grading."""

import logging
import threading
import time
from typing import NoReturn

from django.db import close_old_connections

from bayesgrade.service.lti import grades, members
from bayesgrade.service.overviews import class_overviews

SECONDS = 5

log = logging.getLogger(__name__)
is_wanted = threading.Event()


def keep_up() -> NoReturn:
    while True:
        is_wanted.clear()
        started = time.monotonic()
        try:
            members.update_rosters()
            # This also keeps the marks ready for the staff's pages.
            grades.send(class_overviews())
        except Exception:
            log.exception("Marks could not be brought up to date")
            close_old_connections()
        # In a rush, or for a large class, this must leave the machine to grading.
        is_wanted.wait(min(max(SECONDS, 50 * (time.monotonic() - started)), 60))

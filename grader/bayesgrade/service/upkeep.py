"""What the service does by itself, apart from grading."""

import logging
import threading
from typing import NoReturn

from django.db import close_old_connections

from bayesgrade.service.lti import grades, members
from bayesgrade.service.standings import class_standings

SECONDS = 5

log = logging.getLogger(__name__)
is_wanted = threading.Event()


def keep_up() -> NoReturn:
    while True:
        is_wanted.clear()
        try:
            members.update_rosters()
            # This also keeps the marks ready for the staff's pages.
            grades.send(class_standings())
        except Exception:
            log.exception("Marks could not be brought up to date")
            close_old_connections()
        is_wanted.wait(SECONDS)

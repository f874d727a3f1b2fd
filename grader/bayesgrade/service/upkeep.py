"""What the service does by itself, apart from grading."""

import gc
import logging
import threading
import time
from itertools import count

from django.db import close_old_connections

from bayesgrade.service.lti import grades, members
from bayesgrade.service.models import LinkedCourse, Offering, within
from bayesgrade.service.overviews import class_overviews

SECONDS = 5

log = logging.getLogger(__name__)
is_wanted = threading.Event()


def keep_up() -> None:
    ready = set[int]()
    for number in count():
        is_wanted.clear()
        spent = 0.0
        try:
            linked = {*LinkedCourse.everywhere.values_list("offering", flat=True)}
            classes = [*Offering.open()]
            for place, offering in enumerate(classes):
                # Once its marks have been worked out, a class with no LMS waits for its turn.
                if (
                    offering.pk in linked
                    or offering.pk not in ready
                    or place == number % len(classes)
                ):
                    spent += (seconds := _bring_up_to_date(offering))
                    if offering.pk not in ready:
                        ready.add(offering.pk)
                        gc.freeze()  # or collections would go through all of its marks
                    time.sleep(min(seconds, 1) * (len(classes) > 1))  # or pages would be slow
        except Exception:
            log.exception("The classes could not be listed")
            close_old_connections()
        # In a rush, or for a large class, this must leave the machine to grading.
        is_wanted.wait(min(max(SECONDS, 50 * spent), 60))


def _bring_up_to_date(offering: Offering) -> float:
    """Gives the seconds that it took. A fault in one class must not stop the others."""
    started = time.monotonic()
    try:
        with within(offering):
            members.update_rosters()
            # This also keeps the marks ready for the staff's pages.
            grades.send(class_overviews())
    except Exception:
        log.exception("The marks of %s could not be brought up to date", offering)
        close_old_connections()
    return time.monotonic() - started

"""Times as people type them, and as spreadsheets save them."""

import re
from contextlib import suppress
from datetime import datetime

from dateutil import parser


def read_time(text: str) -> datetime | None:
    """None unless it has one meaning. A date alone is the start of that day."""
    with suppress(ValueError, OverflowError):
        if re.match(r"\d{4}-\d\d-\d\d[ T]\d", text):
            return datetime.fromisoformat(text)
        is_year_first = bool(re.match(r"\d{4}\D", text))
        # Whatever it leaves out, or could mean two things by, makes the readings differ.
        readings = {
            parser.parse(
                text[:100],
                default=default,
                dayfirst=first and not is_year_first,
                yearfirst=not first,
                tzinfos=_no_zone,
            )
            for default, first in [(datetime(2001, 1, 1), True), (datetime(2002, 3, 2), False)]
        }
        return readings.pop() if len(readings) == 1 else None
    return None


def _no_zone(name: str | None, offset: int | None) -> None:
    if name or offset:
        raise ValueError("the short names of time zones mean different things")

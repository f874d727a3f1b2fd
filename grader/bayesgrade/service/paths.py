"""The paths that code has to know before Django has chosen a route, or in every class alike."""

import re

IN_A_CLASS = re.compile(r"/c/([\w-]+)(/.*)", re.S)
LTI = "/lti/"
"""The LMS has the same addresses for every class."""
LTI_BEGIN, LTI_LAUNCH, LTI_KEYS = f"{LTI}login", f"{LTI}launch", f"{LTI}keys"


def is_api(path: str) -> bool:
    """Whether a program is asking, and so needs JSON. The path may have a class's prefix."""
    return bool(re.match(r"(/c/[^/]+)?/api/", path))

"""Whose marks they are."""

from dataclasses import dataclass, field
from typing import Literal

from bayesgrade.submission.reading import Part

LmsName = Literal["canvas", "moodle", "blackboard", "brightspace", ""]
DETAILS = ("number", "email", "section", "login")
"""The fields that a gradebook may fill in."""


@dataclass
class Student:
    key: str
    """Unique in the class. It names the student's folder of results."""
    name: str
    lms: LmsName = ""
    id: str = ""
    is_flagged_late: bool = False
    upload_prefix: str = ""
    """How the name of a feedback file must start, for the LMS to take it."""
    lms_files: dict[str, str] = field(default_factory=dict)
    """By each file's own name, what Canvas calls it."""
    parts: list[Part] = field(default_factory=list)
    number: str = ""
    """The university's number for them. This, `email` and `section` are empty if not known."""
    email: str = ""
    section: str = ""
    login: str = ""
    """Their user name, where the gradebook has that in place of the download's `id`."""
    submitted: str = ""
    """When the attempt came in, if the download says so."""
    doubt: str = ""
    """The text of a flag, if this may not be the attempt that should count."""

"""All that the service stores. Marks are not stored: `records` works them out from these."""

from bayesgrade.service.models.accounts import Invitation, Profile, Token
from bayesgrade.service.models.attempts import (
    Attempt,
    Change,
    Claim,
    Decision,
    Findings,
    GroupMark,
    Query,
    Regrade,
    Upload,
    digest,
)
from bayesgrade.service.models.lms import (
    Column,
    DummyStudent,
    Leaver,
    LinkedCourse,
    Sending,
    SentMark,
    UnconfirmedInstructor,
)
from bayesgrade.service.models.rules import (
    Assignment,
    Extension,
    Term,
    _time_zones,
    first_fault,
    plausible,
)

# The first migration names the two functions that validate and list choices.
__all__ = [
    "Assignment",
    "Attempt",
    "Change",
    "Claim",
    "Column",
    "Decision",
    "DummyStudent",
    "Extension",
    "Findings",
    "GroupMark",
    "Invitation",
    "Leaver",
    "LinkedCourse",
    "Profile",
    "Query",
    "Regrade",
    "Sending",
    "SentMark",
    "Term",
    "Token",
    "UnconfirmedInstructor",
    "Upload",
    "_time_zones",
    "digest",
    "first_fault",
    "plausible",
]

"""All that the service stores. Marks are not stored: `records` works them out from these."""

from bayesgrade.service.models.accounts import (
    INSTRUCTOR,
    MARKER,
    ROLES,
    STUDENT,
    Enrolment,
    Invitation,
    Profile,
    Token,
)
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
    LinkedCourse,
    Sending,
    SentMark,
    UnconfirmedInstructor,
)
from bayesgrade.service.models.offerings import (
    FIRST,
    InstalledCourse,
    Offering,
    _time_zones,
    current,
    within,
)
from bayesgrade.service.models.rules import (
    Assignment,
    ExerciseKey,
    Extension,
    first_fault,
    plausible,
)

# The first migration names the two functions that validate and list choices.
__all__ = [
    "FIRST",
    "INSTRUCTOR",
    "MARKER",
    "ROLES",
    "STUDENT",
    "Assignment",
    "Attempt",
    "Change",
    "Claim",
    "Column",
    "Decision",
    "Enrolment",
    "ExerciseKey",
    "Extension",
    "Findings",
    "GroupMark",
    "InstalledCourse",
    "Invitation",
    "LinkedCourse",
    "Offering",
    "Profile",
    "Query",
    "Regrade",
    "Sending",
    "SentMark",
    "Token",
    "UnconfirmedInstructor",
    "Upload",
    "_time_zones",
    "current",
    "digest",
    "first_fault",
    "plausible",
    "within",
]

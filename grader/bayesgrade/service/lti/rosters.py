"""Reading what the LMS says about people, in a launch or in a course's roster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from lti_tool.lti_core.utils import normalize_role
from requests.utils import parse_header_links

from bayesgrade.core.report import printable
from bayesgrade.service.lti import platform
from bayesgrade.service.models import LinkedCourse

IN_THE_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
MOST_PAGES = 5000


@dataclass(frozen=True)
class Member:
    sub: str
    """The LMS's own id for this person."""
    role: str | None
    """Their role here, or None for someone who may not come in, such as an observer."""
    is_enrolled: bool
    """Whether they have any role at all in the LMS's course."""
    is_dummy: bool
    first_name: str
    last_name: str
    email: str

    @classmethod
    def read(cls, sub: object, roles: Iterable[str], about: dict[str, Any]) -> "Member":
        """`about` is a launch's claims, or an entry in a roster."""
        given = {normalize_role(role) for role in roles}
        # Only roles in the course count. Canvas also calls anyone who teaches anywhere Instructor.
        own = {role.removeprefix(IN_THE_COURSE) for role in given if role.startswith(IN_THE_COURSE)}
        first, last, name, email = (
            printable(str(about.get(key) or ""))[:150]
            for key in ("given_name", "family_name", "name", "email")
        )
        first = first or ("" if last else name)
        return cls(str(sub), _least_role(own), bool(own), TEST_USER in given, first, last, email)


def _least_role(roles: set[str]) -> str | None:
    """Canvas merges all of a person's roles in a course. The one that may see least is taken."""
    if "#Learner" in roles:
        return "student"
    if any(role.endswith("TeachingAssistant") for role in roles):
        return "marker"
    return "instructor" if "#Instructor" in roles else None


def fetch(course: LinkedCourse) -> Iterator[Member]:
    """The course's active members. Raises one of `platform.FAULTS` if any page fails."""
    kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
    with platform.TimeoutSession() as session:
        lms = platform.connector(course.context.deployment.registration, session)
        url, seen = course.members_url, set[str]()
        while url:
            if (
                url in seen
                or len(seen) > MOST_PAGES
                or urlsplit(url)[:2] != urlsplit(course.members_url)[:2]
            ):
                raise ValueError("the pages go round, or lead elsewhere")
            seen.add(url)
            page: Any = lms.make_service_request(
                [platform.MEMBERS_SCOPE], url, accept=kind, case_insensitive_headers=True
            )
            for entry in page["body"]["members"]:
                if entry.get("status", "Active") == "Active":
                    yield Member.read(entry["user_id"], entry["roles"], entry)
            # The library would put the next page's address into lower case.
            links = parse_header_links(page["headers"].get("link", ""))
            url = next((link["url"] for link in links if link.get("rel") == "next"), "")

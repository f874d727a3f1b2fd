"""Enrolling the students in a list, such as an LMS exports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Lower

from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import printable
from bayesgrade.formats.spreadsheet import plain, read_table
from bayesgrade.service.models import STUDENT, first_fault
from bayesgrade.service.people import enrol, enrolment_of, members, new_account

EMAILS = ("email", "emailaddress")
LOGINS = ("username", "login", "loginid", "sisloginid", *EMAILS)
"""The first of these columns that a file has gives the names to sign in with."""
NUMBERS = ("number", "studentnumber", "idnumber", "sisuserid", "studentid", "orgdefinedid")
MOST = 5000


class Listed(NamedTuple):
    """One student in the file."""

    username: str
    first_name: str
    last_name: str
    email: str
    section: str
    team: str
    number: str
    lms_id: str

    def account(self) -> User:
        return User(**{name: getattr(self, name) for name in self._fields[:4]})


@dataclass(frozen=True)
class Plan:
    """What an import would do."""

    joining: list[Listed]
    with_accounts: set[str]
    """Those who are joining and have an account already, from another class."""
    returning: list[User]
    missing: list[User]
    """The class's students whom the file lacks, apart from those who come from the LMS."""
    staying: int


def read_roster(path: Path) -> tuple[list[Listed], list[str]]:
    """The students, and a description of each row that has no login."""
    listed: dict[str, Listed] = {}
    rows, left_out = list(islice(_students(path), MOST + 1)), []
    if len(rows) > MOST:
        raise UsageError(f"{path} has more than the limit of {MOST} rows.")
    known = _accounts([student for _, student in rows])
    for place, student in rows:
        if not (user := student.account()).username:
            left_out.append(f"row {place} ({user.get_full_name()})")
            continue
        if fault := first_fault(user, exclude=["password"]):
            raise UsageError(f"{path}, row {place}, {getattr(user, fault[0])!r}: {fault[1]}")
        # Canvas lists a student once for each section.
        first = listed.setdefault(key := student.username.lower(), student)
        holder = known.get(key, user)
        addresses = {person.email.casefold() for person in (student, first, holder)} - {""}
        if first[1:3] != student[1:3] or len(addresses) > 1 or _is_a_stranger(holder, user):
            raise UsageError(
                f"{path}, row {place}: two students have the name {user.username}, here or in "
                "another class. If they are one person, make their names and addresses agree."
            )
        sections = dict.fromkeys(filter(None, [*first.section.split(", "), student.section]))
        listed[key] = student._replace(
            section=", ".join(sections) if first is not student else student.section
        )
    if not listed:
        raise UsageError(f"{path} lists no students.")
    return [*listed.values()], left_out


def plan_for(listed: Sequence[Listed]) -> Plan:
    names, here = {s.username.lower() for s in listed}, {m.username.lower(): m for m in members()}
    joining = [student for student in listed if student.username.lower() not in here]
    known, again = _accounts(joining), [here[name] for name in here if name in names]
    returning = [person for person in again if not enrolment_of(person).is_present]
    present = members(role=STUDENT, is_present=True).filter(lti_users=None)
    return Plan(
        joining,
        {student.username for student in joining if student.username.lower() in known},
        returning,
        [person for person in present if person.username.lower() not in names],
        len(again) - len(returning),
    )


@transaction.atomic
def import_roster(listed: Sequence[Listed], leaving: Sequence[User]) -> None:
    """It changes nobody's name, and leaves alone whatever the file has no value for."""
    known = _accounts(listed)
    for student in listed:
        person = known.get(student.username.lower()) or new_account(student.account())
        given = {name: getattr(student, name) for name in student._fields[4:]}
        back = {"role": STUDENT, "is_present": True, "is_leaver": False}
        fields = {name: text for name, text in given.items() if text}
        enrol(person, **fields, **{} if enrolment_of(person).is_present else back)
    for person in leaving:
        enrol(person, is_present=False)


def _accounts(listed: Sequence[Listed]) -> dict[str, User]:
    """By user name in lower case."""
    names = [student.username for student in listed]
    # SQLite puts only ASCII letters into lower case.
    is_listed = Q(lower__in=[*map(str.lower, names)]) | Q(username__in=names)
    found = User.objects.alias(lower=Lower("username")).filter(is_listed)
    return {user.username.lower(): user for user in found}


def _is_a_stranger(holder: User, listed: User) -> bool:
    """Whether an account from another class has this user name, and quite another full name."""
    theirs, own = (
        {*p.get_full_name().casefold().replace(",", " ").split()} for p in (holder, listed)
    )
    is_other = bool(theirs and own and theirs.isdisjoint(own)) and not (
        holder.email and listed.email
    )
    return is_other and not enrolment_of(holder).pk


def _students(path: Path) -> Iterator[tuple[int, Listed]]:
    table = read_table(path, lambda row, _: not {*LOGINS}.isdisjoint(map(plain, row)))
    if not table:
        raise UsageError(f"{path} needs a column headed username or email.")
    header = [plain(cell) for cell in table.header]
    login = next(name for name in LOGINS if name in header)

    for place, row in table.rows.items():
        row = [printable(" ".join(cell.split())) for cell in row]
        cells = dict(zip(header, row, strict=False))
        # Canvas's gradebook has rows of points above the students, and its test student below.
        name = cells.get("student") or f"{cells.get('lastname')}, {cells.get('firstname')}"
        is_canvas_own = cells.get("id") == "" or name == "Student, Test"
        if row == table.header or (login == "sisloginid" and is_canvas_own):
            continue
        if any(row[len(header) :]):
            raise UsageError(f"{path}, row {place}: too many values. Quote any that hold a comma.")
        first = _first(cells, "firstname", "givenname", "name", "fullname", "student")
        yield (
            place,
            Listed(
                # Brightspace puts # before its names and numbers.
                username=User.normalize_username(cells.get(login, "").removeprefix("#")),
                first_name=first,
                last_name=_first(cells, "lastname", "surname", "familyname"),
                email=_first(cells, *EMAILS),
                section=_first(cells, "section", "groups", "group"),
                team=_first(cells, "team", "groupname"),
                number=_first(cells, *NUMBERS).removeprefix("#"),
                lms_id=_first(cells, "id"),
            ),
        )


def _first(cells: dict[str, str], *columns: str) -> str:
    return next((cells[column] for column in columns if cells.get(column)), "")

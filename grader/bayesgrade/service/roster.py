"""Making accounts from a list of students, such as Canvas and Moodle export."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import printable
from bayesgrade.formats.spreadsheet import plain, read_table
from bayesgrade.service.models import first_fault
from bayesgrade.service.people import update_profile

EMAILS = ("email", "emailaddress")
LOGINS = ("username", "login", "loginid", "sisloginid", *EMAILS)
"""The first of these columns that a file has gives the names to sign in with."""
MOST = 5000


@transaction.atomic
def import_roster(path: Path) -> str:
    """Says what it did. Nobody is removed, and only sections and teams are changed."""
    known = {user.username.casefold(): user for user in User.objects.all()}
    listed: dict[str, User] = {}
    sections: dict[str, dict[str, None]] = defaultdict(dict)
    teams: dict[str, str] = {}
    students, left_out = list(islice(_students(path), MOST + 1)), []
    if len(students) > MOST:
        raise UsageError(f"{path} has more than the limit of {MOST} rows.")
    for place, user, section, team in students:
        if not user.username:
            left_out.append(f"row {place} ({user.get_full_name()})")
            continue
        sections[user.username.casefold()][section] = None
        teams[user.username.casefold()] = team
        if fault := first_fault(user, exclude=["password"]):
            raise UsageError(f"{path}, row {place}, {getattr(user, fault[0])!r}: {fault[1]}")
        # Canvas lists a student once for each section.
        first = listed.setdefault(user.username.casefold(), user)
        holder = known.get(user.username.casefold(), first)
        addresses = {person.email.casefold() for person in (user, first, holder)} - {""}
        if first.get_full_name() != user.get_full_name() or len(addresses) > 1:
            raise UsageError(
                f"{path}, row {place}: two students have the name {user.username}. If they are "
                "one person, make their names and addresses agree."
            )
    if not listed:
        raise UsageError(f"{path} lists no students.")
    added = [user for name, user in listed.items() if name not in known]
    for user in added:
        user.set_unusable_password()
    User.objects.bulk_create(added)
    for user in User.objects.all():
        if section := ", ".join(filter(None, sections[user.username.casefold()])):
            update_profile(user, section=section)
        if team := teams.get(user.username.casefold(), ""):
            update_profile(user, team=team)
    rest = (
        f" These have no login, and were left out: {', '.join(left_out[:20])}." if left_out else ""
    )
    return f"Added {len(added)} student(s). {len(listed) - len(added)} had an account.{rest}"


def _students(path: Path) -> Iterator[tuple[int, User, str, str]]:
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
        user = User(
            username=User.normalize_username(cells.get(login, "")),
            first_name=first,
            last_name=_first(cells, "lastname", "surname", "familyname"),
            email=_first(cells, *EMAILS),
        )
        yield (
            place,
            user,
            _first(cells, "section", "groups", "group"),
            _first(cells, "team", "groupname"),
        )


def _first(cells: dict[str, str], *columns: str) -> str:
    return next((cells[column] for column in columns if cells.get(column)), "")

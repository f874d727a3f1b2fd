"""Reading the table that says which group each student is in."""

from pathlib import Path

from bayesgrade.core.errors import UsageError
from bayesgrade.formats.spreadsheet import plain, read_table, whole_number

MEMBERS, GROUPS = ("canvasuserid", "student"), ("groupname", "group")


def read_groups(path: Path) -> dict[str, str]:
    """Each member's group. A member is a Canvas id, or the name of a student's folder."""

    def is_header(row: list[str], below: object) -> bool:
        return not any({*titles}.isdisjoint(map(plain, row)) for titles in (MEMBERS, GROUPS))

    if not (table := read_table(path, is_header)):
        raise UsageError(
            f"{path} needs the columns canvas_user_id and group_name, or student and group."
        )
    header = [*map(plain, table.header)]
    member, group = (
        next(header.index(t) for t in titles if t in header) for titles in (MEMBERS, GROUPS)
    )
    rows = (row for row in table.rows.values() if row[max(member, group) :] and row[group].strip())
    if not (groups := {whole_number(row[member]): " ".join(row[group].split()) for row in rows}):
        raise UsageError(f"{path} has nobody in any group.")
    return groups

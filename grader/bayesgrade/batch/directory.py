"""Finding the student who is meant by a name or an id in `manual.csv` or the policy."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from bayesgrade.batch.term import Person, Term
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import UNKNOWN_EXERCISE
from bayesgrade.formats.spreadsheet import as_text, whole_number
from bayesgrade.integrations.systems import system


class Directory:
    def __init__(self, term: Term) -> None:
        self._assigned = term.assigned()
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in (person for person in term.people.values() if person.exercises):
            student, keys = person.student, [person.student.key, *person.former_keys]
            entries = {("key", form) for key in keys for form in (key, as_text(key))}
            entries |= {("loose", _loose(form)) for _, form in entries}
            if not system(student.lms).has_ids_in_gradebook:
                ids = filter(None, (student.id, student.login, student.number))
                entries |= {("loose", _loose(mark + n)) for n in ids for mark in ("", "#")}
            if student.id:
                # A user name is the whole key, and must not be found at the end of another.
                if student.id.casefold() != student.key.casefold():
                    entries.add(("id", student.id.casefold()))
                entries |= {("name", spelling) for spelling in _spellings(student.name)}
            for entry in entries:
                self._index[entry].append(person)

    def called(self, name: str, exercise: str | None, where: str) -> Person | None:
        """Finds a student by their folder's name, or by the LMS's id, which outlasts a new name."""
        words, _, number = name.rpartition("_")
        number = whole_number(number).casefold()
        for entry in [("key", name), ("loose", _loose(name)), ("id", number)]:
            known = self._index.get(entry, [])
            found = [person for person in known if self._may_have(person, exercise)]
            if found[1:]:
                keys = " or ".join(sorted(person.student.key for person in found))
                raise UsageError(f"{where} has {name}, who could be {keys}. Use one of those.")
            if found and entry[0] == "id":
                others = [person.student.key for person in self._named(words)]
                if others and (owner := found[0].student.key) not in others:
                    raise UsageError(
                        f"{where} has {name}, which has the name of {others[0]} and the id of "
                        f"{owner}. Use one of those."
                    )
            if found or (known and entry[0] != "id"):
                return found[0] if found else None
        # Refuse a name alone, since a student with the same name may not have handed in yet.
        for person in self._named(name):
            if self._may_have(person, exercise):
                raise UsageError(
                    f"{where} gives only a name, {name}. Use the id, such as {person.student.id}."
                )
        return None

    def in_other_assignments(self, person: Person) -> list[Person]:
        """Students with the same name in other assignments, where Moodle gave them other
        numbers."""
        if system(person.student.lms).has_lasting_ids:
            return []
        namesakes = self._named(person.student.name)
        return [other for other in namesakes if {*other.exercises}.isdisjoint(person.exercises)]

    def _named(self, name: str) -> Iterator[Person]:
        return (p for spelling in _spellings(name) for p in self._index.get(("name", spelling), []))

    def _may_have(self, person: Person, exercise: str | None) -> bool:
        """Whether the exercise can be theirs. A Moodle number holds for only one assignment."""
        if system(person.student.lms).has_lasting_ids or exercise not in self._assigned:
            return True
        own = [*person.exercises, *person.work]
        return exercise in own or person.exercises == [UNKNOWN_EXERCISE]


def _loose(name: str) -> str:
    """The name without the case, spacing and leading zeros that people and spreadsheets change."""
    name = " ".join(unicodedata.normalize("NFC", whole_number(name)).casefold().split())
    return name.lstrip("0") if name.isdigit() else name


def _spellings(name: str) -> tuple[str, str]:
    """Two forms of a name for matching: its words sorted, and its words run together."""
    words = re.findall(r"\w+", name.casefold())
    return " ".join(sorted(words)), "".join(words)

"""The download that a run was given, and which marks belong in its files for the LMS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bayesgrade.batch.manual import Row
from bayesgrade.batch.regrading import Graded
from bayesgrade.batch.term import Person, Term
from bayesgrade.formats.spreadsheet import plain
from bayesgrade.integrations.gradebook import Gradebook
from bayesgrade.integrations.systems import system
from bayesgrade.marks.final import Mark


@dataclass
class Download:
    """The submissions that this run was given, and what goes with them."""

    graded: Sequence[Graded]
    exercises: tuple[str, ...]
    """The exercises of its assignment."""
    others: set[str]
    """The exercises of the folder's other assignments."""
    gradebook: Gradebook | None = None
    is_gradebook_old: bool = False
    """Whether the gradebook is from an earlier run, and so says nothing about newer work."""
    groups: Mapping[str, str] = field(default_factory=dict)
    roster: Gradebook | None = None
    """The gradebook that says who is in the class. It may have come with another assignment."""
    held: dict[str, set[str]] = field(default_factory=dict)
    """For each student, the exercises whose current work comes from this download."""

    def covers(self, mark: Mark, person: Person) -> bool:
        """Whether the mark belongs in the files for the LMS."""
        if mark.exercise in self.held.get(mark.student.key, ()):
            return True
        is_ours = mark.exercise in self.exercises or not self.exercises
        is_by_hand = bool(mark.override) or mark.exercise not in person.work
        return is_ours and is_by_hand and self.may_list(person)

    def kept_marks(self, term: Term, marks: Sequence[Mark], own: Sequence[Mark]) -> list[Mark]:
        """Marks for the gradebook on work that was only in an earlier download of this assignment.

        If another member has since handed in a group's work, that fills the group's rows instead.
        """
        if not (gradebook := self.gradebook):
            return []
        kept = [
            mark
            for mark in marks
            if (work := (person := term.people[mark.student.key]).work.get(mark.exercise))
            and mark.exercise in {*self.exercises} & {*work.assignment}
            and self.may_list(person)
            and not self.covers(mark, person)
        ]
        owners = defaultdict(set)
        for mark in (*own, *kept):
            for row in gradebook.rows_of(mark.student):
                owners[id(row)].add(mark.student.key)
        return [
            m for m in kept if {len(owners[id(r)]) for r in gradebook.rows_of(m.student)} == {1}
        ]

    def add_absent(self, term: Term, rows: Sequence[Row]) -> bool:
        """Add anyone in the gradebook who handed nothing in, and has a row in `manual.csv`."""
        if not (gradebook := self.gradebook):
            return False
        known = [p.student for p in term.people.values() if p.exercises and self.may_list(p)]
        is_for_all = system(gradebook.lms).has_lasting_ids or not self.exercises
        named = {
            gradebook.id_in(r.student) for r in rows if is_for_all or r.exercise in self.exercises
        }
        absent = [student for n, student in gradebook.absent(known).items() if n in named]
        for student in absent:
            (term.people.get(student.key) or term.add(student)).take_part_in(self.exercises)
        return bool(absent)

    def may_list(self, person: Person) -> bool:
        """Whether the gradebook's ids apply to this student. Moodle's hold for one assignment."""
        student = person.student
        if system(student.lms).has_lasting_ids or student.key in self.held:
            return True
        name = self.gradebook.name_of(student.id) if self.gradebook else student.name
        is_in_it = not {*self.exercises}.isdisjoint(person.exercises)
        is_group = bool(self.gradebook and not student.id and self.gradebook.members(student))
        return is_in_it and (is_group or plain(name) == plain(student.name))

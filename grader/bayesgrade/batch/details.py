"""Keeping each student's number, email and section, from the download and from gradebooks."""

from bayesgrade.batch.latest import Download
from bayesgrade.batch.term import Term
from bayesgrade.integrations.systems import system
from bayesgrade.marks.student import DETAILS, Student


def add_details(term: Term, download: Download) -> None:
    """Describes the download's students and the term's. What no file says now stays as it was."""
    students = [graded.student for graded in download.graded]
    earlier = {_identity(person.student): person for person in term.people.values()}
    for student in students:
        if person := earlier.pop(_identity(student), None):
            for name in DETAILS:
                setattr(student, name, getattr(student, name) or getattr(person.student, name))
    if roster := download.roster:
        roster.describe([*students, *(p.student for p in earlier.values() if download.may_list(p))])


def _identity(student: Student) -> tuple[str, str]:
    return student.lms, (system(student.lms).has_lasting_ids and student.id) or student.key

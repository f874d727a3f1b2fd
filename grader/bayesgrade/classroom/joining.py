"""Adding a download to what a results folder already holds. No earlier assignment is disturbed."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bayesgrade.classroom.download import key_for, most_usual
from bayesgrade.classroom.gradebook import Arrival, Gradebook
from bayesgrade.classroom.manual import Row
from bayesgrade.classroom.regrading import Graded
from bayesgrade.classroom.results import Results
from bayesgrade.classroom.term import UNKNOWN_FILES, Person, Term, Work
from bayesgrade.formats.spreadsheet import plain, whole_number
from bayesgrade.marks.final import Mark
from bayesgrade.marks.student import Student
from bayesgrade.marks.work import Scores
from bayesgrade.report import UNKNOWN_EXERCISE, Answer, Report


@dataclass
class Download:
    """The submissions that this run was given, and what goes with them."""

    graded: Sequence[Graded]
    exercises: tuple[str, ...]
    """Those that its assignment is for."""
    is_named: bool = False
    """Whether `--exercise` named those."""
    gradebook: Gradebook | None = None
    is_gradebook_old: bool = False
    """Whether it is remembered from an earlier run, and so says nothing about newer work."""
    groups: Mapping[str, str] = field(default_factory=dict)
    held: dict[str, set[str]] = field(default_factory=dict)
    """By student, the exercises on which the folder's work is the work in this download."""

    def covers(self, mark: Mark, person: Person) -> bool:
        """Whether the mark belongs in the files for the LMS."""
        if mark.exercise in self.held.get(mark.student.key, ()):
            return True
        is_ours = mark.exercise in self.exercises or not self.exercises
        is_by_hand = bool(mark.override) or mark.exercise not in person.work
        return is_ours and is_by_hand and self.may_list(person)

    def add_absent(self, term: Term, rows: Sequence[Row]) -> bool:
        """Add anyone in the gradebook who handed nothing in, and has a row in `manual.csv`."""
        if not (gradebook := self.gradebook):
            return False
        known = [p.student for p in term.people.values() if p.exercises and self.may_list(p)]
        ours = (row for row in rows if gradebook.lms != "moodle" or row.exercise in self.exercises)
        named = {
            whole_number(r.student.rpartition("_")[2]) for r in (ours if self.exercises else rows)
        }
        absent = {n: name for n, name in gradebook.absent(known).items() if n in named}
        for number, name in absent.items():
            student = Student(key_for(plain(name), number), name, gradebook.lms, number)
            (term.people.get(student.key) or term.add(student)).take_part_in(self.exercises)
        return bool(absent)

    def may_list(self, person: Person) -> bool:
        """Whether the gradebook's ids are theirs. Moodle's hold for one assignment only."""
        student = person.student
        if student.lms != "moodle" or student.key in self.held:
            return True
        name = self.gradebook.name_of(student.id) if self.gradebook else student.name
        is_in_it = not {*self.exercises}.isdisjoint(person.exercises)
        return is_in_it and plain(name) == plain(student.name)


def exercises_of(reports: Sequence[Report]) -> list[str]:
    """Those that most students worked on."""
    known = [report for report in reports if report.exercise != UNKNOWN_EXERCISE]
    started = most_usual(report.exercise for report in known if not report.is_blank)
    return started or most_usual(report.exercise for report in known)


def join(term: Term, download: Download, results: Results, say: Callable[[str], None]) -> None:
    """Put the download's work in the term, and note in `download.held` which of it counts."""
    assignments = {work.assignment for _, _, work in term.all_work()}
    own = {*download.exercises}
    others = {name for names in assignments if own and own.isdisjoint(names) for name in names}
    missing, ignored = _missing_people(term, download), []
    for graded in download.graded:
        person = _person_for(term, graded, missing)
        person.take_part_in(own)
        held = download.held[graded.student.key] = set()
        for report in graded.grading.reports:
            if work := _work(person, graded, report, download, report.exercise in others):
                person.work[report.exercise] = work
                held.add(report.exercise)
            elif not report.is_blank:
                ignored.append(f"{graded.student.key}, {report.exercise}")
    if ignored:
        say(
            f"Work on another assignment's exercise is not marked ({len(ignored)}): "
            f"{'; '.join(ignored)}. If this download is for that too, name both with --exercise."
        )
    if kept := _settle_missing_work(term, download, results):
        say(
            f"These are not in the submissions now, and keep their marks ({len(kept)}): "
            f"{'; '.join(kept)}. To remove a mark, delete its feedback from {results.root}."
        )


def _missing_people(term: Term, download: Download) -> dict[tuple[str, str], list[Person]]:
    """By LMS and id, the people who may be in the download under another name."""
    present = {graded.student.key for graded in download.graded}
    missing: dict[tuple[str, str], list[Person]] = defaultdict(list)
    for key, person in term.people.items():
        if person.student.lms and key not in present:
            missing[_identity(person.student)].append(person)
    return missing


def _identity(student: Student) -> tuple[str, str]:
    return student.lms, "" if student.name == "anon" else student.id


def _person_for(
    term: Term, graded: Graded, missing: Mapping[tuple[str, str], list[Person]]
) -> Person:
    student = graded.student
    if student.key not in term.people:
        possible = [p for n in {student.id, ""} for p in missing.get((student.lms, n), [])]
        found = [p for p in possible if _is_renamed(p, graded)]
        if len(found) != 1:
            return term.add(student)
        person = term.people[student.key] = term.people.pop(found[0].student.key)
        person.former_keys.append(person.student.key)
        missing[_identity(person.student)].remove(person)
    term.people[student.key].student = replace(student, parts=[])
    return term.people[student.key]


def _is_renamed(person: Person, graded: Graded) -> bool:
    """Canvas's ids last. Moodle's numbers and anonymous downloads need more evidence."""
    then, now = person.student, graded.student
    is_same_id = bool(then.id) and then.id == now.id
    if is_same_id and (now.lms == "canvas" or plain(then.name) == plain(now.name)):
        return True
    parts = graded.grading.parts
    attempts = {name: work for name, work in person.work.items() if work.scores.is_attempt}
    is_same = any(work.part == parts.get(name) for name, work in attempts.items())
    return is_same and (is_same_id or then.name == "anon")


def _work(
    person: Person, graded: Graded, report: Report, download: Download, is_anothers: bool
) -> Work | None:
    """None if the report must not count. It `is_anothers` if it is for another assignment."""
    student, exercise, scores = graded.student, report.exercise, Scores.of(report)
    old, part = person.work.get(exercise), graded.grading.parts[exercise]
    same = old if old and _is_unchanged(old, graded, report) else None
    was_attempt = old and (old.replaces_an_attempt or (old.scores.is_attempt and old.scores.tasks))
    work = Work(
        same.key if same else part,
        scores,
        graded.grading.name,
        part,
        download.exercises,
        _arrival(student, download, old, is_same=bool(same)),
        download.groups.get(student.id or student.key, ""),
        replaces_an_attempt=bool(report.is_blank and was_attempt),
    )
    # Students hand in their earlier work again with each assignment, but that makes it no later.
    if same and exercise in same.assignment and student.lms and not download.is_named:
        is_anothers |= {*same.assignment} < {*download.exercises}
    if not is_anothers:
        return work
    if same and same.part and same.grading not in graded.same:
        # It was graded again only because it came with new work, so its mark stands if it can.
        work = same if same.scores.tasks.keys() == scores.tasks.keys() else work
    if same:
        return replace(work, assignment=same.assignment, arrival=same.arrival, group=same.group)
    if student.lms or work.arrival.time or not scores.is_attempt:
        return None
    return replace(work, assignment=old.assignment) if old else work


def _is_unchanged(old: Work, graded: Graded, report: Report) -> bool:
    if old.key == UNKNOWN_FILES and not old.part:
        # Go by what 0.1.0 showed a marker: the results, and the words under the question.
        first = report.answers[0] if report.answers else Answer("", "")
        readings = first.digest, Answer("", first.text).digest
        is_alike = old.scores.words(0).digest in readings
        return is_alike and old.scores.tasks == Scores.of(report).tasks
    return old.grading in graded.same or old.part == graded.grading.parts[report.exercise]


def _arrival(student: Student, download: Download, old: Work | None, *, is_same: bool) -> Arrival:
    gradebook = download.gradebook
    arrival = gradebook.arrival(student) if gradebook else Arrival()
    if not gradebook or download.is_gradebook_old:
        if old and is_same:
            arrival = old.arrival
        elif (gradebook and gradebook.lms == "moodle") or (old and old.arrival.time):
            arrival = replace(arrival, time="", is_time_unknown=True)
    return replace(arrival, is_flagged_late=student.is_flagged_late)


def _settle_missing_work(term: Term, download: Download, results: Results) -> list[str]:
    """Decide about this assignment's work that the download lacks, and name that which is kept."""
    own, kept = {*download.exercises}, []
    failed = {
        g.student.key for g in download.graded if g.grading.reports[0].status == "grader_error"
    }
    for person, exercise, work in [*term.all_work()]:
        key, then = person.student.key, {*work.assignment}
        if exercise in download.held.get(key, ()) or not (then <= own or own <= then):
            continue
        # A file that was unreadable or for the wrong exercise is replaced by the next that comes.
        is_replaced = key in download.held and key not in failed and exercise not in then
        is_listed = exercise in person.marks and person.marks[exercise].figures
        names = [key, *person.former_keys]
        is_deleted = not any(results.has_feedback(name, exercise) for name in names)
        if is_replaced or (is_listed and is_deleted and not term.is_half_shown):
            del person.work[exercise]
            if not person.work and key not in download.held:
                person.exercises = []
        elif own and key not in failed:
            kept.append(f"{key}, {exercise}")
    return kept

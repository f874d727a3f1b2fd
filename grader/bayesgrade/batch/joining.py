"""Adding a download to a results folder's work, without disturbing earlier assignments."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace

from bayesgrade.batch.latest import Download
from bayesgrade.batch.regrading import Graded
from bayesgrade.batch.results import ResultsFolder
from bayesgrade.batch.term import Person, StoredWork, Term
from bayesgrade.core.report import UNKNOWN_EXERCISE, Report
from bayesgrade.formats.spreadsheet import plain
from bayesgrade.integrations.gradebook import Arrival
from bayesgrade.integrations.systems import system
from bayesgrade.marks.student import Student
from bayesgrade.marks.work import Scores


def join(
    term: Term, download: Download, results: ResultsFolder, say: Callable[[str], None]
) -> None:
    """Put the download's work in the term, and note in `download.held` which of it counts."""
    missing, ignored = _missing_people(term, download), []
    for graded in download.graded:
        person = _person_for(term, graded, missing)
        person.take_part_in(download.exercises)
        held = download.held[graded.student.key] = set()
        for report in graded.grading.reports:
            if work := _work(person, graded, report, download):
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
    """Known students who are not in the download, by LMS and id. They may have been renamed."""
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
    """Whether these are one student. An id proves it, unless it holds for one assignment."""
    then, now = person.student, graded.student
    is_same_id = bool(then.id) and then.id == now.id
    lms = system(now.lms)
    if is_same_id and (lms.has_lasting_ids or plain(then.name) == plain(now.name)):
        return True
    if not (then.id or lms.has_ids_in_gradebook):  # until now, only the gradebook had them
        return any(a and a == b for a, b in [(then.login, now.login), (then.number, now.number)])
    parts = graded.grading.parts
    attempts = {name: work for name, work in person.work.items() if work.scores.is_attempt}
    is_same = any(work.part == parts.get(name) for name, work in attempts.items())
    return is_same and (is_same_id or then.name == "anon")


def _work(person: Person, graded: Graded, report: Report, download: Download) -> StoredWork | None:
    """The record of work that this report makes, or None if the report must not count."""
    student, exercise, scores = graded.student, report.exercise, Scores.of(report)
    old, part = person.work.get(exercise), graded.grading.parts[exercise]
    same = old if graded.repeats(old, report) else None
    was_attempt = old and (
        old.replaces_an_attempt or (old.scores.is_attempt and old.scores.was_graded)
    )
    stamp = graded.grading.times.get(exercise)
    work = StoredWork(
        same.key if same else part,
        scores,
        graded.grading.name,
        part,
        download.exercises,
        Arrival(stamp) if stamp else _arrival(student, download, old, is_same=bool(same)),
        download.groups.get(student.id or student.key, ""),
        replaces_an_attempt=bool(report.is_blank and was_attempt),
    )
    if exercise not in download.others:
        return work
    if stamp:  # nbgrader keeps every assignment's latest work in one place
        return replace(work, assignment=old.assignment) if old else work
    if same:
        # Students hand in earlier work again with each assignment, and that changes nothing. A
        # plain folder may be the only copy, so its work is updated if the course has changed.
        is_outdated = not student.lms and _outline(same.scores) != _outline(scores)
        if same.grading not in graded.same and same.part and not is_outdated:
            return same
        return replace(work, assignment=same.assignment, arrival=same.arrival, group=same.group)
    if student.lms or work.arrival.time or not scores.is_attempt:
        return None
    return replace(work, assignment=old.assignment) if old else work


def _outline(scores: Scores) -> object:
    return scores.tasks.keys(), scores.questions


def _arrival(
    student: Student, download: Download, old: StoredWork | None, *, is_same: bool
) -> Arrival:
    if student.submitted:
        return Arrival(student.submitted, doubt=student.doubt)
    gradebook = download.gradebook
    arrival = gradebook.arrival(student) if gradebook else Arrival()
    if not gradebook or download.is_gradebook_old:
        had_time = old and (old.arrival.time or old.arrival.is_time_unknown)
        if old and is_same:
            arrival = old.arrival
        elif (gradebook and gradebook.has_times) or had_time:
            arrival = replace(arrival, time="", is_time_unknown=True)
    return replace(arrival, is_flagged_late=student.is_flagged_late)


def _settle_missing_work(term: Term, download: Download, results: ResultsFolder) -> list[str]:
    """Keeps or removes this assignment's work that the download lacks. It names what is kept."""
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
        # A stray file that has been removed was nobody's work, unless a person has marked it.
        has_mark = any(m.figures and m.figures.final is not None for m in person.marks.values())
        is_stray = exercise == UNKNOWN_EXERCISE and not (person.student.lms or has_mark)
        if (
            is_replaced
            or (is_stray and key not in failed)
            or (is_listed and is_deleted and not term.is_half_shown)
        ):
            del person.work[exercise]
            if not person.work and key not in download.held:
                person.exercises = []
        elif own and key not in failed:
            kept.append(f"{key}, {exercise}")
    return kept

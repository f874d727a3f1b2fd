"""Listing the marks that have changed since the last run, each with its cause."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from bayesgrade.batch.gradings import Archive
from bayesgrade.batch.group_marks import GROUP_MARKS
from bayesgrade.batch.manual import MANUAL
from bayesgrade.batch.marking import ClassMarking
from bayesgrade.batch.term import UNKNOWN_FILES, Figures, Listed, MarkChange, Person, Term
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import UNKNOWN_EXERCISE, Report
from bayesgrade.course.course import digest_of
from bayesgrade.formats.spreadsheet import as_csv, as_text, read_table
from bayesgrade.marks.final import Mark
from bayesgrade.marks.work import Scores

# The things that a mark depends on. Each name is also shown as the cause of a change.
WORK, RESULTS, COURSE, POLICY = "new work", "a regrade", "the course", "the policy"
TIMES, LATE_FLAG = "the gradebook's times or status", "the download's flag for late work"
QUESTIONS = "the written questions"
SLIPS, LATE_DAYS = "the search for slips", "the free late days"
SHARED_ID = "a classmate's id, or the groups"
OF_A_REGRADE = ("the checks", "another seed", "--time-factor")
UNRECORDED = f"the policy, the gradebook or {MANUAL} (an earlier version did not record which)"


def list_changes(term: Term, marker: ClassMarking, marks: Sequence[Mark], archive: Archive) -> None:
    """Stores these as the term's marks, and adds each one that differs to `term.unlisted`."""
    when = datetime.now().isoformat(" ", "seconds")
    figures = {
        (m.student.key, m.exercise): Figures(m.score, m.final, m.so_far, m.most) for m in marks
    }
    spent = {(m.student.key, m.exercise): digest(m.free_days) for m in marks if m.free_days}
    # The first marks for an assignment are not listed as changes.
    marked = {name for person in term.people.values() for name in person.marks}
    first = term.assigned() - marked if marked else {mark.exercise for mark in marks}
    for key, person in sorted(term.people.items()):
        for exercise in dict.fromkeys([*marker.schemes, *person.marks, UNKNOWN_EXERCISE]):
            now = figures.get((key, exercise))
            if not (now or exercise in person.marks):
                continue
            then = person.marks.get(exercise, Listed(None, {WORK: "", MANUAL: digest([])}))
            grounds = _grounds(person, exercise, marker, archive)
            grounds[LATE_DAYS] = spent.get((key, exercise), "")
            if _differ(then.figures, now) and (then.figures or exercise not in first):
                before, after = _described(then.figures, now)
                cause = _cause(then.grounds, grounds)
                term.unlisted.append(MarkChange(when, key, exercise, before, after, cause))
            person.marks[exercise] = Listed(now, grounds)


def changes_table(path: Path, changes: Sequence[MarkChange]) -> str:
    """The table at `path` with the changes added, apart from any that a stopped run added."""
    rows, width = [], len(MarkChange._fields)
    # A table that cannot be read has been edited, so it will be set aside and not lost.
    with suppress(OSError, UsageError):
        if table := read_table(path, lambda row, _: "student" in row):
            rows = [row + [""] * (width - len(row)) for row in table.rows.values()]
    new = [[*map(as_text, change)] for change in changes]
    added = next((n for n in range(len(new), 0, -1) if rows[-n:] == new[:n]), 0)
    return as_csv([MarkChange._fields, *rows, *new[added:]])


def digest(*things: object) -> str:
    return digest_of([ascii(things)])


def grounds_in(report: Report) -> dict[str, str]:
    scores, settings = Scores.of(report), (report.versions, report.seed, report.time_factor)
    grounds = {name: digest(value) for name, value in zip(OF_A_REGRADE, settings, strict=True)}
    return grounds | {RESULTS: digest(scores.tasks, scores.review, [*filter(any, scores.answers)])}


def _grounds(
    person: Person, exercise: str, marker: ClassMarking, archive: Archive
) -> dict[str, str]:
    work, scheme, policy = person.work.get(exercise), marker.schemes.get(exercise), marker.policy
    grounds = {WORK: work.key if work else "", COURSE: ""}
    if work:
        arrival = work.arrival
        grounds |= grounds_in(archive.get(work.grading).report(exercise))
        grounds[TIMES] = digest(arrival.time, arrival.extension, arrival.doubt)
        grounds |= {LATE_FLAG: digest(arrival.is_flagged_late), SHARED_ID: digest(work.shared_id)}
    if scheme:
        rubrics = [question.rubric for question in scheme.exercise.questions]
        grounds[COURSE] = digest(scheme.exercise.points, rubrics)
        grounds[QUESTIONS] = digest([question.digest for question in scheme.exercise.questions])
        rules = policy.rules(exercise).model_dump(exclude={"column", "lines"})
        late = str(policy.timezone), policy.late, marker.extensions(person, exercise)
        grounds[POLICY] = digest(rules, policy.credit, *late, *filter(None, [policy.credit.slip]))
        is_due = work and policy.credit.slip
        grounds[SLIPS] = (
            digest(work.scores.is_searched, work.scores.slips) if work and is_due else ""
        )
        grounds[GROUP_MARKS] = digest(marker.by_group.get((person.student.key, exercise)))
    # A mark by hand for any exercise may take the place of an unreadable file.
    names = marker.schemes if exercise == UNKNOWN_EXERCISE else [exercise]
    typed = [cell for name in names for cell in marker.ledger.typed((person.ledger_key, name))]
    return grounds | {MANUAL: digest(typed)}


def _differ(then: Figures | None, now: Figures | None) -> bool:
    if then and now and then.so_far is None:  # 0.1.0 did not record that
        now = now._replace(so_far=None)
    return then != now


def _cause(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    changed = [name for name in now if then.get(name, now[name]) != now[name]]
    # New work has new results anyway. A regrade is a cause only if it changed the results.
    is_regraded = RESULTS in changed and WORK not in changed
    reasons = [name for name in changed if name in OF_A_REGRADE] or [RESULTS]
    causes = [name for name in changed if name not in (RESULTS, *OF_A_REGRADE)]
    if SLIPS in causes and (causes[1:] or is_regraded):  # any of those brings a search with it
        causes.remove(SLIPS)
    if WORK in changed and not now[WORK]:
        causes[causes.index(WORK)] = "the work is no longer in the submissions"
    elif WORK in changed and then[WORK] == UNKNOWN_FILES:
        causes[causes.index(WORK)] = "new work, or this version's checks"
    causes += reasons if is_regraded else []
    return " and ".join(causes) or (POLICY if POLICY in then else UNRECORDED)


def _described(then: Figures | None, now: Figures | None) -> tuple[str, str]:
    """Describes the marks that count, as "7" or "5 so far", with scores if only those differ."""
    is_rescaled = bool(then and now and then.most != now.most)

    def described(figures: Figures) -> str:
        total = f" of {figures.most:g}" if is_rescaled and figures.most is not None else ""
        if figures.final is not None:
            return f"{figures.final:g}{total}"
        return "no mark" if figures.so_far is None else f"{figures.so_far:g}{total} so far"

    before, after = described(then) if then else "none", described(now) if now else "gone"
    if then and now and before == after and then.score != now.score:
        old, new = ("none" if n is None else f"{n:g}" for n in (then.score, now.score))
        return f"{before} (score {old})", f"{after} (score {new})"
    return before, after

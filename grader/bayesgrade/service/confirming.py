"""Everything that waits for an instructor to confirm it, in the one form that a page shows."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from django.contrib.auth.models import User

from bayesgrade.course.course import digest_of
from bayesgrade.marks.wording import headline
from bayesgrade.service import changes, intake, upkeep
from bayesgrade.service.lti import grades, members, restores
from bayesgrade.service.models import Assignment, current
from bayesgrade.service.overviews import class_overviews
from bayesgrade.service.people import enrolment_of, named

ROSTER, RESTORE = "lms-roster", "lms-restore"
"""An exercise's name has no hyphen, so these keys are never taken for one."""


@dataclass(frozen=True)
class Pending:
    key: str
    title: str
    causes: list[str]
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    advice: str
    actions: dict[str, Callable[[], object]] = field(default_factory=dict)
    """By the words on each one's button. There are none until the change is ready to confirm."""

    @property
    def digest(self) -> str:
        """Of all that the page shows. An action is refused if this has changed."""
        return digest_of([repr((self.key, self.causes, self.rows, [*self.actions]))])


def titles() -> list[str]:
    """A quick list of what is waiting, for a notice."""
    found = [str(assignment) for assignment in changes.awaiting_confirmation()]
    if _has_leavers():
        found.append("the LMS's roster")
    return [*found, "sending marks to the LMS"] if restores.is_paused() else found


def pending() -> Iterator[Pending]:
    yield from map(_of_exercise, changes.awaiting_confirmation())
    if _has_leavers():
        yield _of_roster()
    if restores.is_paused():
        yield _of_restore()


def _has_leavers() -> bool:
    """A past term keeps the students that it ended with."""
    return not current().closed and members.unconfirmed_leavers().exists()


def _of_exercise(assignment: Assignment) -> Pending:
    described = partial(Pending, assignment.name, str(assignment), changes.causes(assignment))
    if left := changes.unfinished_regrades(assignment).count():
        return described((), [], f"{left} upload(s) are still being graded again. Look again soon.")
    if cancelled := changes.cancelled_regrades(assignment):
        again = partial(intake.regrade_those_on_other_tasks, assignment)
        why = f"{len(cancelled)} regrade(s) were cancelled, so the new marks cannot be shown yet."
        return described((), [], why, {"Grade them again": again})
    found = sorted(changes.mark_changes(assignment), key=lambda change: not change.is_a_fall)
    rows: list[tuple[str, ...]] = [
        (
            _named(change.student),
            headline(change.before),
            headline(change.after) if change.after else "left out",
            "falls" if change.is_a_fall else "rises" if change.is_a_rise else "stays",
        )
        for change in found
    ]
    actions = {"Confirm": partial(changes.adopt, assignment)}
    advice = "Until you confirm, students, the exports and the LMS have the marks as they are now."
    if not assignment.in_force().rubrics_add_up:
        advice += " You can instead set the rubric's points yourself, and look again."
    elif assignment.has_changed:
        advice += " To undo the change instead, ask the operator to put the earlier course back."
    elif changes.can_keep_the_marks(assignment):
        actions["Keep the marks as they are"] = partial(changes.discard_regrades, assignment)
    return described(("Student", "Now", "Would be", "As a share"), rows, advice, {**actions})


def _named(student: User) -> str:
    return named(student) + ("" if enrolment_of(student).is_present else " (has left)")


def _of_roster() -> Pending:
    leavers = [*members.unconfirmed_leavers()]
    marked = Counter(o.student for o in class_overviews(students=leavers) if o.has_anything)
    return Pending(
        ROSTER,
        "The LMS's roster",
        ["The LMS no longer lists these students. It also lists nobody once a course concludes."],
        ("Student", "Exercises with work"),
        [(named(person), str(marked[person])) for person in leavers],
        "Until you confirm, they stay in the class's tables and exports. Their work is kept.",
        {"Confirm that they have left": partial(members.confirm_leavers, leavers)},
    )


def _of_restore() -> Pending:
    def resume() -> None:
        restores.resume()
        upkeep.is_wanted.set()

    unsent = [each.overview for each in grades.not_arrived(class_overviews()) if each.sub]
    return Pending(
        RESTORE,
        "Sending marks to the LMS",
        ["After a restore or an upgrade, the service cannot tell which marks the LMS holds."],
        ("Student", "Exercise", "Mark"),
        [*dict.fromkeys((_named(o.student), str(o.assignment), headline(o.mark)) for o in unsent)],
        "Nothing is sent until you confirm. These marks then replace the LMS's, which may be "
        "newer, and Moodle clears any feedback that was typed beside them. If you are only "
        "trying a backup out, do not confirm.",
        {"Confirm, and send these marks": resume},
    )

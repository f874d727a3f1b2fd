"""Which of the uploads that count are alike. It is worked out when staff ask, and then kept."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from django.contrib.auth.models import User

from bayesgrade.marks.similarity.pairs import Pair, similar_pairs
from bayesgrade.marks.similarity.writing import Writing, writing_of
from bayesgrade.service.models import (
    INSTRUCTOR,
    MARKER,
    Assignment,
    Attempt,
    Offering,
    Upload,
    current,
    within,
)
from bayesgrade.service.overviews import class_overviews
from bayesgrade.service.people import enrolment_of
from bayesgrade.service.trust import classes_of
from bayesgrade.submission.reading import read_upload


def pairs_in(assignment: Assignment, earlier: Sequence[Offering] = ()) -> list[Pair]:
    """Work from the `earlier` terms is compared with this class's, and not with itself."""
    work, teams = _work_up_to(assignment)
    own = {*work}
    for offering in earlier:
        with within(offering):
            same = Assignment.objects.filter(name=assignment.name).first()
            for name, writings in (_work_up_to(same)[0] if same else {}).items():
                work[label := f"{name} ({offering}, {offering.address})"] = writings
                # Someone who takes the course again may use their own work.
                teams[label] = teams[name] = teams.get(name) or f"alone: {name}"
    course = current().course
    found = similar_pairs(course, course.exercises[assignment.name], work, teams)
    return [pair for pair in found if own & {pair.first.student, pair.second.student}]


def earlier_terms(viewer: User) -> list[Offering]:
    """The closed classes of this course in which the viewer is on the staff."""
    own = classes_of(viewer, MARKER, INSTRUCTOR).exclude(closed=None).exclude(pk=current().pk)
    return [*own.filter(course_name=current().course_name)]


def _work_up_to(assignment: Assignment) -> tuple[dict[str, dict[str, Writing]], dict[str, str]]:
    """By student, their writing for each exercise so far, and their team."""
    so_far = [*Assignment.objects.filter(number__lte=assignment.number)]
    overviews = class_overviews(so_far)
    graded = dict(Attempt.objects.filter(assignment__in=so_far).values_list("pk", "graded"))
    work: dict[str, dict[str, Writing]] = defaultdict(dict)
    for overview in overviews:
        if (counted := overview.mark.counted) and overview.mark.score is not None:
            attempt = int(counted.upload.key)
            if writing := _writing(attempt, graded.get(attempt)):
                work[overview.student.username][overview.assignment.name] = writing
    return work, {s.student.username: enrolment_of(s.student).team for s in overviews}


def forget() -> None:
    _writing.cache_clear()


@lru_cache(maxsize=4000)
def _writing(attempt: int, graded: object) -> Writing | None:
    """`graded` is only for the cache's key, so that a regrade is read afresh."""
    upload = Upload.objects.select_related("attempt").filter(pk=attempt).first()
    if not (upload and (report := upload.attempt.report())):
        return None
    files = read_upload(upload.attempt.name, bytes(upload.content)).code
    return writing_of(current().course, report, files)

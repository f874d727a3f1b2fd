"""Which of the uploads that count are alike. It is worked out when staff ask, and then kept."""

from collections import defaultdict
from functools import lru_cache

from bayesgrade.marks.similarity.pairs import Pair, similar_pairs
from bayesgrade.marks.similarity.writing import Writing, writing_of
from bayesgrade.service import running
from bayesgrade.service.models import Assignment, Attempt, Upload
from bayesgrade.service.overviews import class_overviews
from bayesgrade.service.people import profile_of
from bayesgrade.submission.reading import read_upload


def pairs_in(assignment: Assignment) -> list[Pair]:
    so_far = [*Assignment.objects.filter(number__lte=assignment.number)]
    overviews = class_overviews(so_far)
    graded = dict(Attempt.objects.filter(assignment__in=so_far).values_list("pk", "graded"))
    work: dict[str, dict[str, Writing]] = defaultdict(dict)
    for overview in overviews:
        if (counted := overview.mark.counted) and overview.mark.score is not None:
            attempt = int(counted.upload.key)
            if writing := _writing(attempt, graded.get(attempt)):
                work[overview.student.username][overview.assignment.pk] = writing
    teams = {s.student.username: profile_of(s.student).team for s in overviews}
    course = running.course()
    return similar_pairs(course, course.exercises[assignment.pk], work, teams)


def forget() -> None:
    _writing.cache_clear()


@lru_cache(maxsize=4000)
def _writing(attempt: int, graded: object) -> Writing | None:
    """`graded` is only for the cache's key, so that a regrade is read afresh."""
    upload = Upload.objects.select_related("attempt").filter(pk=attempt).first()
    if not (upload and (report := upload.attempt.report())):
        return None
    files = read_upload(upload.attempt.name, bytes(upload.content)).code
    return writing_of(running.course(), report, files)

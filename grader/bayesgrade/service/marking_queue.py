"""The answers to one question, in an order that says nothing of whose they are."""

from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Count, Max, Min
from django.utils import timezone
from django.utils.crypto import salted_hmac

from bayesgrade.marks.tally import Written
from bayesgrade.service.models import Assignment, Claim, Decision
from bayesgrade.service.overviews import Overview, class_overviews

CLAIM_LASTS = timedelta(minutes=15)
MOST_COMMENTS = 12


@dataclass(frozen=True)
class Queued:
    overview: Overview
    answer: Written
    place: str

    @property
    def attempt(self) -> int:
        return int(self.answer.upload.key)


def place_of(student: int, assignment: Assignment, question: int) -> str:
    return salted_hmac("marking order", f"{assignment.name} {question} {student}").hexdigest()[:12]


def queue(overviews: list[Overview], question: int) -> list[Queued]:
    """The answers that could affect a final mark, whether or not they are marked yet."""
    found = {}
    for overview in overviews:
        mark, place = overview.mark, place_of(overview.student.pk, overview.assignment, question)
        counted = mark.counted.written if mark.counted and not mark.override else ()
        for answer in (*(a for a in counted if not a.waiting), *mark.to_mark):
            if answer.question.number == question:
                found[answer.upload.key] = Queued(overview, answer, place)
    return sorted(found.values(), key=lambda queued: (queued.place, queued.attempt))


def claim_next(marker: User, assignment: Assignment, question: int, after: int) -> int | None:
    """The first unmarked answer that nobody else has, going round from the attempt `after`."""
    release(marker, after, question)
    everyone = queue(class_overviews([assignment]), question)
    start = next((n + 1 for n, queued in enumerate(everyone) if queued.attempt == after), 0)
    for queued in everyone[start:] + everyone[:start]:
        if queued.answer.waiting and claim(marker, queued.attempt, question) == marker:
            # Another marker may have finished it while the queue was being read.
            seen = queued.overview.seen
            marked = Decision.objects.filter(attempt=queued.attempt, kind="written", pk__gt=seen)
            if not marked.filter(subject=str(question)).exists():
                return queued.attempt
    return None


def claim(marker: User, attempt: int, question: int) -> User:
    """Take an answer, unless another marker has it. Gives whoever has it.

    A marker may have several, one in each tab.
    """
    until, answer = timezone.now() + CLAIM_LASTS, {"attempt_id": attempt, "question": question}
    Claim.objects.filter(until__lt=timezone.now()).delete()
    held, _ = Claim.objects.get_or_create({"marker": marker, "until": until}, **answer)
    Claim.objects.filter(pk=held.pk, marker=marker).update(until=until)
    return held.marker


def release(marker: User, attempt: int, question: int) -> None:
    Claim.objects.filter(marker=marker, attempt=attempt, question=question).delete()


def previous(marker: User, assignment: Assignment, question: int, attempt: int) -> int | None:
    """The answer that this marker marked before this one, so that they can step back and back."""
    rows = Decision.objects.filter(
        assignment=assignment, kind="written", subject=str(question), by=marker.username
    )
    order = [*dict.fromkeys(rows.exclude(attempt=None).values_list("attempt", flat=True))]
    before = order[: order.index(attempt)] if attempt in order else order
    return before[-1] if before else None


def used_comments(assignment: Assignment, question: int) -> list[str]:
    """The most used, in the order that they were first written, so that their keys stay put."""
    rows = Decision.objects.filter(assignment=assignment, kind="written", subject=str(question))
    uses = (
        rows.exclude(text="")
        .values("text")
        .annotate(n=Count("pk"), first=Min("pk"), last=Max("pk"))
    )
    chosen = uses.order_by("-n", "-last")[:MOST_COMMENTS]
    return [row["text"] for row in sorted(chosen, key=lambda row: row["first"])]

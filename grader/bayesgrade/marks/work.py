"""What a mark is made from: a student's uploads, and what people have decided about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple, Self

from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Report, TaskStatus
from bayesgrade.course.course import digest_of

Kind = Literal["written", "task", "accept", "choose", "override", "comment", "time"]
NOTHING_SEEN = "no work"
NO_FLAGS = "no flags"


class Verdict(NamedTuple):
    """What the checks made of one task."""

    status: TaskStatus
    mistake: str | None

    @property
    def is_right(self) -> bool:
        return self.status in ("passed", "follow_through")


class Words(NamedTuple):
    """A written answer."""

    digest: str = ""
    is_faint: bool = False

    @property
    def rank(self) -> int:
        """Nothing, then comments in code, then prose."""
        return 0 if not self.digest else 1 if self.is_faint else 2

    @property
    def is_prose(self) -> bool:
        return bool(self.digest) and not self.is_faint


@dataclass(frozen=True)
class Scores:
    """All that marks need of a report, so that a page of them reads none."""

    status: str
    tasks: Mapping[str, Verdict]
    pasted: Mapping[str, Verdict]
    review: Sequence[str]
    """The flags as sentences, which is all that earlier versions stored."""
    answers: Sequence[Words]
    is_blank: bool
    versions: Mapping[str, str]
    code: Mapping[str, str] = field(default_factory=dict)
    """By task, a digest of the student's code for it. Older reports have none."""
    questions: Sequence[str] | None = None
    """For each answer, its question's digest or else its title. None if neither was recorded."""
    flags: Sequence[Flag] = ()
    shares: Mapping[str, float] = field(default_factory=dict)
    """By task, the share of its points that it earns although it fails."""
    slips: Sequence[str] = ()
    """The failing tasks that one edit repairs."""
    is_searched: bool = False

    def __post_init__(self) -> None:
        flags = self.flags or [Flag.from_sentence(text, self.tasks) for text in self.review]
        object.__setattr__(self, "flags", [Flag(*flag) for flag in flags])
        object.__setattr__(self, "review", [*map(str, self.flags)])

    @classmethod
    def of(cls, report: Report) -> Self:
        tasks, pasted = (
            {t.name: Verdict(t.status, t.mistake) for t in own}
            for own in (report.tasks, report.pasted)
        )
        answers = [Words(answer.digest, answer.is_faint) for answer in report.answers]
        code = {task.name: task.code_digest for task in report.tasks if task.code_digest}
        shares = {task.name: task.share for task in report.tasks if task.share}
        status, review, is_blank = report.status, report.review, report.is_blank
        # A report from 0.1.0 has no title, and no entry for a question that was not answered.
        named = [answer.question_digest or answer.question for answer in report.answers]
        asked = named if named or report.title else None
        return cls(
            status,
            tasks,
            pasted,
            review,
            answers,
            is_blank,
            report.versions,
            code,
            asked,
            report.flags,
            shares,
            [task.name for task in report.tasks if task.is_slip],
            report.is_searched,
        )

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        tasks, pasted = (
            {n: Verdict(*r) for n, r in fields[own].items()} for own in ("tasks", "pasted")
        )
        answers = [Words(*words) for words in fields["answers"]]
        return cls(**{**fields, "tasks": tasks, "pasted": pasted, "answers": answers})

    @property
    def unsearched(self) -> list[str]:
        """The failing tasks that may yet turn out to be slips."""
        failing = (name for name, v in self.tasks.items() if v.status in ("failed", "too_slow"))
        return [] if self.is_searched else [*failing]

    @property
    def is_attempt(self) -> bool:
        """A grader error counts as an attempt, because the work may be real."""
        return not (self.is_blank or self.status == "unreadable")

    @property
    def was_graded(self) -> bool:
        return bool(self.tasks) or (self.status == "graded" and bool(self.answers))

    @property
    def was_cancelled(self) -> bool:
        """Whether staff or the service stopped it before any grader saw it."""
        return not self.versions

    def words(self, question: int) -> Words:
        return self.answers[question] if question < len(self.answers) else Words()

    def basis(self, kind: Kind, subject: str = "") -> str:
        """A digest of the part of the work that a decision of this kind is about."""
        if kind == "written":
            return self.words(int(subject)).digest
        if kind == "task":
            parts = [self._verdicts().get(subject, "None"), self.code.get(subject)]
            return digest_of(filter(None, parts))
        if kind == "comment":
            return digest_of([repr((sorted(self.code.items()), self.answers))])
        pairs = (f"({name!r}, {verdict})" for name, verdict in sorted(self._verdicts().items()))
        return digest_of([f"[{', '.join(pairs)}]"])

    def _verdicts(self) -> dict[str, str]:
        """Stored decisions hold digests of exactly this text."""
        return {
            name: f"Result(status={v.status!r}, mistake={v.mistake!r}){self.shares.get(name, '')}"
            for name, v in self.tasks.items()
        }


@dataclass(frozen=True)
class Upload:
    key: str
    name: str
    """As people are told of it, such as "upload 2"."""
    scores: Scores | None
    """None until it is graded."""
    days_late: float = 0
    late_problem: str = ""
    """Why its lateness cannot be told."""
    free_days: float = 0
    """How many of its late days the student's budget pays for."""

    @property
    def penalised_days(self) -> float:
        return self.days_late - self.free_days

    def paid_from(self, budget: float) -> Self:
        """`budget` is the late days that the student has left."""
        days = min(self.days_late, budget)
        return self if days == self.free_days else replace(self, free_days=days)

    def words(self, question: int) -> Words:
        return self.scores.words(question) if self.scores else Words()


@dataclass(frozen=True)
class Decision:
    """A person's. It is never edited: a later one on the same topic takes its place."""

    kind: Kind
    subject: str = ""
    """A task's name, or a question's number from 0."""
    upload: str = ""
    """The key of the upload that the marker was viewing. For an override, the latest upload."""
    basis: str = ""
    """A digest of what they saw in it. For a choice, the key of the latest upload."""
    points: float | None = None
    """For a written answer, besides those of its items."""
    out_of: float | None = None
    items: Sequence[str] = ()
    """The items of a rubric that were ticked, or the flags that were accepted."""
    text: str = ""
    is_withdrawn: bool = False
    by: str = ""
    made: datetime | None = None
    was_right: bool = False
    """For a task's mark, whether the checks had passed the task."""
    question: str = ""
    """For a written mark, a digest of the question's text. Older decisions have none."""

    def about(self, upload: Upload | None) -> Self:
        """This decision, tied to the work that the marker saw. Every new one is made with this."""
        if not (upload and (scores := upload.scores)):
            basis = NOTHING_SEEN if self.kind == "comment" else ""
            return replace(self, upload=upload.key if upload else "", basis=basis)
        basis = scores.basis(self.kind, self.subject)
        if self.kind in ("task", "comment") and not scores.code:
            # With no digest of its code, no other upload can be known to be the same.
            basis = digest_of([basis, upload.key])
        result = scores.tasks.get(self.subject) if self.kind == "task" else None
        # An acceptance with no items would be taken for an old one, which covers every flag.
        flags = [*scores.review] or [NO_FLAGS]
        return replace(
            self,
            upload=upload.key,
            basis=basis,
            items=flags if self.kind == "accept" else self.items,
            was_right=bool(result and result.is_right),
        )

    def was_on_right_work(self, scores: Scores) -> bool:
        """Whether the checks had passed the task, as far as these later scores can show.

        An older decision has only a digest of the result that it was about.
        """
        is_same_result = self.basis == replace(scores, code={}).basis("task", self.subject)
        return self.was_right or (is_same_result and scores.tasks[self.subject].is_right)

    def reaches(self, upload: Upload, among: Sequence[Upload]) -> bool:
        """Whether it was made for this upload, or for one whose relevant part is identical.

        Its own upload is compared too, if that is `among` these, since a regrade changes digests.
        """
        if self.upload == upload.key:
            return True
        own = [u.scores for u in among if u.key == self.upload and u.scores and u.scores.code]
        bases = {self.basis, *(scores.basis(self.kind, self.subject) for scores in own)}
        return bool(upload.scores and upload.scores.basis(self.kind, self.subject) in bases)

    @property
    def topic(self) -> tuple[str, ...]:
        about = {"written": self.basis, "task": self.basis, "accept": self.upload}
        return self.kind, self.subject, about.get(self.kind, "")

    def has_lapsed(self, out_of: float) -> bool:
        """Whether its points would now mean something else."""
        is_changed = abs((self.out_of or 0) - out_of) > 0.005 or (self.points or 0) > out_of + 0.005
        return self.points is not None and is_changed


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    """Of decisions in the order that they were made, those that still hold. The latest is first."""
    latest: dict[tuple[str, ...], Decision] = {}
    for decision in reversed(decisions):
        latest.setdefault(decision.topic, decision)
    return [decision for decision in latest.values() if not decision.is_withdrawn]

"""A final mark, from uploads and decisions. `docs/reference/marks.md` states the rules."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Points, round_points
from bayesgrade.marks.scheme import Scheme
from bayesgrade.marks.student import Student
from bayesgrade.marks.tally import OTHER_TASKS, Tally, Written, lapsed, tally
from bayesgrade.marks.work import Decision, Upload, in_force

Counts = Literal["best", "last"]
NO_SUBMISSION = "no_submission"


@dataclass(frozen=True)
class Mark:
    student: Student
    exercise: str
    status: str = NO_SUBMISSION
    scheme: Scheme | None = None
    """None for work that is on no known exercise."""
    counted: Tally | None = None
    """None if there has been no attempt."""
    final: Points | None = None
    flags: Sequence[Flag] = ()
    """What a person has to look at. Beside a final mark, it may change that."""
    to_mark: Sequence[Written] = ()
    """The written answers that this mark waits for, or that may raise it."""
    override: Decision | None = None
    decisions: Sequence[Decision] = ()
    """Those that bear on it."""
    budget: float = 0
    """The free late days that the student has left from exercises that were due earlier."""

    @property
    def waiting(self) -> list[str]:
        return [*map(str, self.flags), *dict.fromkeys(answer.waiting for answer in self.to_mark)]

    @property
    def score(self) -> Points | None:
        return self.counted.score if self.counted else None

    @property
    def so_far(self) -> Points | None:
        return self.counted.so_far if self.counted and self.final is None else self.final

    @property
    def most(self) -> Points | None:
        return self.scheme.most if self.scheme else None

    @property
    def days_late(self) -> Points:
        return round_points(self.counted.upload.days_late) if self.counted else 0

    @property
    def free_days(self) -> Points:
        """The late days that it takes from the student's budget. Work that earns 0 takes none."""
        is_due = self.counted and self.counted.ceiling and not self.override
        return round_points(self.counted.upload.free_days) if self.counted and is_due else 0

    @property
    def free_days_left(self) -> float:
        return self.budget - self.free_days

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to mark, and nothing for a person to do."""
        return self.final is None and not self.waiting


def final_mark(
    student: Student,
    scheme: Scheme,
    uploads: Sequence[Upload],
    decisions: Sequence[Decision],
    counts: Counts = "best",
    budget: float = 0,
) -> Mark:
    """`uploads` and `decisions` are all of one student's on one exercise, each in order."""
    decisions, uploads = in_force(decisions), [upload.paid_from(budget) for upload in uploads]
    attempts = [upload for upload in uploads if _is_attempt(upload, decisions)]
    tallies = [tally(scheme, attempts, place, decisions) for place in range(len(attempts))]
    comments = [decision for decision in decisions if decision.kind == "comment"]
    mark = Mark(student, scheme.exercise.name, scheme=scheme, decisions=comments, budget=budget)
    if tallies:
        mark = _of_attempts(mark, scheme, uploads, tallies, decisions, counts)
    elif uploads and (last := uploads[-1].scores):
        mark = replace(mark, status=last.status, flags=last.flags)
    override = next((decision for decision in decisions if decision.kind == "override"), None)
    # A comment may explain an override, so it stays while later work has no effect on the mark.
    if not (override and mark.counted and _since(override.upload, uploads, [mark.counted])):
        current = [d for d in mark.decisions if not _is_outdated_comment(d, mark.counted, uploads)]
        mark = replace(mark, decisions=current)
    return _overridden(mark, scheme, override, uploads, tallies) if override else mark


def _for_marking(reasons: Iterable[str]) -> list[Flag]:
    return [Flag("marking", reason) for reason in reasons]


def _is_outdated_comment(
    decision: Decision, counted: Tally | None, uploads: Sequence[Upload]
) -> bool:
    """Whether it is a comment on work that has since been replaced by different work."""
    if not (decision.kind == "comment" and decision.basis and counted):
        return False
    is_later = bool(_since(decision.upload, uploads, [counted]))
    return is_later and not decision.reaches(counted.upload, uploads)


def _is_attempt(upload: Upload, decisions: Sequence[Decision]) -> bool:
    """A person who gives marks to a blank starter has taken it for one."""
    if not upload.scores or upload.scores.is_attempt:
        return True
    given = (d for d in decisions if d.kind not in ("override", "comment", "time"))
    return upload.scores.is_blank and any(decision.upload == upload.key for decision in given)


def _of_attempts(
    mark: Mark,
    scheme: Scheme,
    uploads: Sequence[Upload],
    tallies: list[Tally],
    decisions: list[Decision],
    counts: Counts,
) -> Mark:
    keys = {tally.upload.key: tally for tally in tallies}
    choices = [d for d in decisions if d.kind == "choose" and d.upload in keys]
    rivals: list[Tally]
    if choices:
        counted, rivals, is_held = keys[choices[0].upload], [], False
        later = _since(choices[0].basis, uploads, tallies)
        mark = replace(mark, flags=_for_marking(_better_since(later, counted.so_far, "choice")))
    elif counts == "last":
        # Practice after the last day for marks must not replace work that came in time.
        in_time = [t for t in tallies if not scheme.is_too_late(t.upload.penalised_days)]
        # Nor may work on new tasks replace it, until staff have confirmed those tasks.
        on_these_tasks = [t for t in in_time or tallies if OTHER_TASKS not in t.flags]
        counted, is_held = (on_these_tasks or in_time or tallies)[-1], False
        rivals = _since(counted.upload.key, uploads, in_time)[-1:]
    else:
        counted, rivals, is_held = _best(scheme, tallies)

    flags = [*counted.flags, *mark.flags]
    flags += _for_marking(_outdated_task_marks(counted, uploads, decisions))
    flags += _for_marking(
        f"{r.upload.name} may be better: {'; '.join(map(str, r.flags))}" for r in rivals if r.flags
    )
    to_mark = [answer for t in (counted, *rivals) for answer in t.written if answer.waiting]
    marked = [answer.decision for answer in counted.written if answer.decision]
    scores = counted.upload.scores
    return replace(
        mark,
        status=scores.status if scores and scheme.fits(scores) else "queued",
        counted=counted,
        final=counted.so_far if counted.is_settled and not is_held else None,
        flags=flags,
        to_mark=[*{(a.upload.key, a.question.number): a for a in to_mark}.values()],
        decisions=[*choices, *counted.decisions, *marked, *mark.decisions],
    )


def _best(scheme: Scheme, tallies: list[Tally]) -> tuple[Tally, list[Tally], bool]:
    """The upload that counts, those that may be better, and whether the mark waits for them.

    Only one that came before the first settled upload can hold the mark back. So no further upload
    lowers or blanks a final mark.
    """
    # Of two that are as good, the one that spends fewer late days counts.
    latest_first = sorted(tallies, key=lambda t: -t.upload.free_days)[::-1]
    leader = max(latest_first, key=lambda t: -1 if t.so_far is None else t.so_far)
    settled = [place for place, tally in enumerate(tallies) if tally.is_settled]
    if not settled:
        return leader, [], False
    counted = max((t for t in latest_first if t.is_settled), key=lambda t: t.so_far or 0)
    # A draft that the student has since improved on needs no marking.
    places = [
        place
        for place, t in enumerate(tallies)
        if not t.is_settled
        and t.ceiling > (counted.so_far or 0)
        and (t is leader or t.so_far is None or place > settled[-1])
    ]
    # With every task right on time, an upload that was never graded could add nothing sure.
    is_right = any(
        tallies[p].score == scheme.max_score and not tallies[p].upload.penalised_days
        for p in settled
    )
    earlier = [tallies[place] for place in places if place < settled[0]]
    is_held = any(t.so_far is not None or not is_right for t in earlier)
    return counted, [tallies[place] for place in places], is_held


def _outdated_task_marks(
    counted: Tally, uploads: Sequence[Upload], decisions: list[Decision]
) -> Iterator[str]:
    """The marks that people gave to tasks, where the code or its result has changed since."""
    # The decisions come latest first, and those that the tally applied take precedence.
    latest = {d.subject: d for d in [*decisions[::-1], *counted.decisions] if d.kind == "task"}
    for name, decision in latest.items():
        if name not in counted.tasks or not (scores := counted.upload.scores):
            continue
        given, now = round_points(decision.points or 0), counted.tasks[name]
        was_right, is_right = decision.was_on_right_work(scores), scores.tasks[name].is_right
        earlier = f"{name} was given {given} in earlier work"
        if decision.upload == counted.upload.key:
            if was_right != is_right:
                verdict = "pass" if is_right else "fail"
                yield f"{name} keeps the {given} that it was given, but the checks now {verdict} it"
        elif not _since(decision.upload, uploads, [counted]):
            continue
        elif not decision.reaches(counted.upload, uploads):
            if given > now or (was_right and given < now):
                yield f"{earlier}. Its code may have changed since, and the checks give it {now}"
        elif not scores.code:  # an older report
            yield f"{earlier}, and keeps that, although its code could not be compared"


def _since(key: str, uploads: Sequence[Upload], tallies: list[Tally]) -> list[Tally]:
    keys = [upload.key for upload in uploads]
    later = keys[keys.index(key) + 1 :] if key in keys else keys
    return [tally for tally in tallies if tally.upload.key in later]


def _better_since(later: Sequence[Tally], mark: float | None, what: str) -> Iterator[str]:
    for each in later:
        if each.so_far is not None and each.ceiling > (mark or 0):
            yield f"{each.upload.name} came after the {what}, and may be better"


def _overridden(
    mark: Mark, scheme: Scheme, override: Decision, uploads: Sequence[Upload], tallies: list[Tally]
) -> Mark:
    comments = [decision for decision in mark.decisions if decision.kind == "comment"]
    if override.has_lapsed(scheme.most):
        why = lapsed("the overridden mark", override, scheme.most)
        return replace(
            mark, final=None, flags=_for_marking([why]), to_mark=[], decisions=[override, *comments]
        )
    later = _since(override.upload, uploads, tallies)
    return replace(
        mark,
        final=round_points(override.points or 0),
        flags=_for_marking(_better_since(later, override.points, "override")),
        to_mark=[],
        override=override,
        decisions=[override, *(d for d in mark.decisions if d.text)],
    )

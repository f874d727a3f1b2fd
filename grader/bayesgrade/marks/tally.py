"""What one upload comes to, with the decisions that bear on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Points, round_points
from bayesgrade.marks.scheme import QuestionScheme, Scheme
from bayesgrade.marks.work import Decision, Scores, Upload

BEING_GRADED, NOT_GRADED = (
    Flag("marking", "it is being graded"),
    Flag("marking", "it was not graded"),
)
SEARCHING = Flag("marking", "the search for a slip has not ended")
OTHER_TASKS = Flag(
    "marking", "the exercise has changed, and this is not yet marked on the version that counts"
)


@dataclass(frozen=True)
class Written:
    """One question's answer, and its mark."""

    question: QuestionScheme
    upload: Upload
    """The one that has the words."""
    points: float | None = None
    decision: Decision | None = None
    waiting: str = ""
    is_marked_before: bool = False
    """Whether it waits to be marked again."""

    @property
    def is_from_earlier_work(self) -> bool:
        """Whether its mark was given for an answer that is no longer among the uploads."""
        decision, digest = self.decision, self.upload.words(self.question.number).digest
        return bool(
            decision and decision.upload != self.upload.key and decision.basis and not digest
        )


@dataclass(frozen=True)
class Tally:
    upload: Upload
    flags: Sequence[Flag]
    """What a person has to settle, apart from written answers."""
    score: Points | None = None
    """From the checks alone."""
    tasks: Mapping[str, Points] = field(default_factory=dict)
    written: Sequence[Written] = ()
    so_far: Points | None = None
    """With what has been marked, and less any penalty."""
    ceiling: float = 0
    """The most that it could come to."""
    decisions: Sequence[Decision] = ()
    """Those on its tasks and flags that are in force."""

    @property
    def waiting(self) -> list[str]:
        return [
            *map(str, self.flags),
            *(answer.waiting for answer in self.written if answer.waiting),
        ]

    @property
    def is_settled(self) -> bool:
        return self.so_far is not None and not self.waiting


def tally(
    scheme: Scheme, uploads: Sequence[Upload], place: int, decisions: Sequence[Decision]
) -> Tally:
    """`uploads` are a student's attempts, in order, and `decisions` are those that stand."""
    upload = uploads[place]
    days, scores = upload.penalised_days, upload.scores
    if not (scores and scores.was_graded and scheme.fits(scores)):
        reasons = (
            [BEING_GRADED] if not scores else [OTHER_TASKS] if scores.was_graded else scores.flags
        )
        return Tally(
            upload,
            reasons or [NOT_GRADED],
            ceiling=scheme.after_lateness(scheme.most, days),
        )

    earned = scheme.earned(scores)
    # A task's mark follows its code, or to send the same work again would undo it.
    bearing = [d for d in decisions if d.kind != "task" or d.reaches(upload, uploads)]
    tasks, flags, applied = _with_decisions(scheme, upload, scores, earned, bearing)
    asked = [question for question in scheme.questions if question.points]
    written = [written_mark(scheme, question, uploads, place, decisions) for question in asked]
    marked = sum(answer.points or 0 for answer in written)
    unmarked = sum(answer.question.points for answer in written if answer.points is None)
    most = (scheme.max_score if flags else sum(tasks.values())) + marked + unmarked
    return Tally(
        upload,
        [*flags, *([Flag("arrival", upload.late_problem)] if upload.late_problem else [])],
        round_points(sum(earned.values())),
        tasks,
        written,
        scheme.after_lateness(sum(tasks.values()) + marked, days),
        scheme.after_lateness(most, days),
        applied,
    )


def lapsed(what: str, decision: Decision, out_of: float) -> str:
    points, then = round_points(decision.points or 0), round_points(decision.out_of or 0)
    return f"{what} was given {points} of {then}, and is now out of {round_points(out_of)}"


def _with_decisions(
    scheme: Scheme,
    upload: Upload,
    scores: Scores,
    earned: Mapping[str, Points],
    decisions: Sequence[Decision],
) -> tuple[dict[str, Points], list[Flag], list[Decision]]:
    tasks, outdated, applied = dict(earned), [], []
    flags = [*scores.flags, *(SEARCHING._replace(task=n) for n in scheme.awaiting_search(scores))]
    given: set[str] = set()
    for decision in decisions:
        name, is_own = decision.subject, decision.upload == upload.key
        # What was accepted is the work as it stood, which a regrade may have changed.
        if decision.kind == "accept" and is_own and decision.basis == scores.basis("accept"):
            # An acceptance that was stored before flags were recorded covers them all.
            flags = [flag for flag in flags if decision.items and str(flag) not in decision.items]
            applied.append(decision)
        elif decision.kind == "task" and name in tasks.keys() - given:
            given.add(name)
            if decision.has_lapsed(scheme.tasks[name]):
                outdated.append(Flag("marking", lapsed(name, decision, scheme.tasks[name])))
                continue
            tasks[name] = round_points(decision.points or 0)
            flags = [flag for flag in flags if flag.task != name]
            applied.append(decision)
    return tasks, [*flags, *outdated], applied


def _is_for(
    decision: Decision, scheme: Scheme, question: QuestionScheme, uploads: Sequence[Upload]
) -> bool:
    """Whether a written mark is for this question, which may have been moved or reworded."""
    if decision.question and decision.question in {asked.digest for asked in scheme.questions}:
        return decision.question == question.digest
    # If the text at this place has changed, only the same answer shows that it was just reworded.
    words = (upload.words(question.number) for upload in uploads)
    answers = {each.digest for each in words if each.is_prose}
    is_same_place = decision.subject == str(question.number)
    return is_same_place and (not decision.question or decision.basis in answers)


def written_mark(
    scheme: Scheme,
    question: QuestionScheme,
    uploads: Sequence[Upload],
    place: int,
    decisions: Sequence[Decision],
) -> Written:
    """A mark belongs to an answer's words, and an upload with no answer keeps the last one."""
    given = [d for d in decisions if d.kind == "written" and _is_for(d, scheme, question, uploads)]
    source, number = uploads[place], question.number
    if not source.words(number).is_prose and all(
        decision.upload != source.key for decision in given
    ):
        source = max(reversed(uploads[: place + 1]), key=lambda upload: upload.words(number).rank)
    if not given:
        return Written(question, source, waiting=f"{question.label} is not marked yet")
    own, words = source.words(number), {upload.key: upload.words(number) for upload in uploads}
    # A regrade may read the same upload's words a little differently.
    found = [d for d in given if d.basis == own.digest or words.get(d.upload) == own]
    if not found and not own.is_prose:
        found = [d for d in given if d.upload not in words and (d.basis or not own.digest)]
    if not found:
        if not own.digest:  # a person has seen that the answer is in a later upload
            return Written(question, source, 0)
        why = f"{question.label} has changed since it was marked"
        return Written(question, source, None, None, why, is_marked_before=True)

    decision = found[0]
    if decision.has_lapsed(question.points):
        why = lapsed(question.label, decision, question.points)
        return Written(question, source, None, decision, why, is_marked_before=True)
    if gone := set(decision.items) - question.items.keys():
        why = f"{question.label} was given the item {min(gone)}, which the rubric no longer has"
        return Written(question, source, None, decision, why, is_marked_before=True)
    points = (decision.points or 0) + sum(question.items[name].points for name in decision.items)
    return Written(question, source, min(max(points, 0), question.points), decision)

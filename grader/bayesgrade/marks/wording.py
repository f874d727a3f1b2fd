"""What a student is told of their mark, on every route."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bayesgrade.core.report import MarkInForce, Points, Report, printable, round_points
from bayesgrade.marks.final import Mark
from bayesgrade.marks.tally import SEARCHING, Tally, Written

HELD = "held back"


def headline(mark: Mark) -> str:
    """The mark in a few words. Every page, report and archive shows it in these."""
    if mark.so_far is None:
        return "not graded yet" if mark.counted else "not graded" if mark.waiting else "no mark"
    return f"{mark.so_far} of {mark.most}{' so far' if mark.final is None else ''}"


def with_mark(report: Report, mark: Mark) -> Report:
    """The report on the work that counts, with the mark in force as its headline."""
    tasks = given_by_hand(mark.counted)
    shown = MarkInForce(headline(mark), mark.final, mark.most, remarks(mark), tasks)
    return replace(report, mark=shown)


def without_scores(report: Report, lines: Sequence[str]) -> Report:
    """The report as its student sees it while the marks are held back."""
    tasks, pasted = ([replace(t, score=None) for t in own] for own in (report.tasks, report.pasted))
    mark = MarkInForce(HELD, remarks=[*lines])
    return replace(report, score=None, tasks=tasks, pasted=pasted, mark=mark)


def given_by_hand(tally: Tally | None) -> dict[str, Points]:
    """By task, the marks that a person gave in place of the checks' scores."""
    decisions = tally.decisions if tally else []
    return {d.subject: round_points(d.points or 0) for d in decisions if d.kind == "task"}


def remarks(mark: Mark) -> list[str]:
    lines = [*_total(mark)]
    for answer in mark.counted.written if mark.counted and not mark.override else ():
        lines += _rubric(answer)
    if (budget := mark.scheme.policy.late.free_days if mark.scheme else 0) and mark.free_days:
        left, budget = round_points(mark.free_days_left), round_points(budget)
        lines.append(f"That leaves {left} of your {budget} free late days for later exercises.")
    texts = (decision.text for decision in mark.decisions if decision.text)
    return [*lines, *(f"From the marker: {printable(text)}" for text in texts)]


def on_an_answer(answer: Written) -> list[str]:
    """For an upload that does not count."""
    if not answer.decision or answer.points is None:
        return []
    points = f"{round_points(answer.points)} of {round_points(answer.question.points)}"
    said = [f"From the marker: {printable(answer.decision.text)}"] if answer.decision.text else []
    return [f"Here {answer.question.label} has {points}.", *_rubric(answer), *said]


def by_hand(mark: Mark) -> list[str]:
    """For staff: how people have changed it, apart from marking its written answers."""
    names = {"override": "override", "accept": "accepted", "choose": "upload chosen"}
    return [names.get(d.kind, d.subject) for d in mark.decisions if d.kind in (*names, "task")]


def _total(mark: Mark) -> Iterator[str]:
    is_searching = bool(mark.waiting) and all(SEARCHING.text in text for text in mark.waiting)
    if mark.override:
        yield f"Final mark: {mark.final} of {mark.most}, set by the marker."
    elif mark.counted and mark.so_far is not None:
        details = " and ".join(_details(mark, mark.counted))
        total = f"{mark.so_far} of {mark.most}{f', with {details}' if details else ''}"
        if mark.final is None and is_searching:
            yield f"So far: {total}. It may rise, once the grader has looked for small slips."
        elif mark.final is None:
            yield f"So far: {total}. This mark is not final: a person has yet to look at the work."
        elif details:
            yield f"Final mark: {total}."
    elif mark.waiting:
        yield "This mark is not final: a person has yet to look at the work."
    if mark.final is not None and mark.waiting and not is_searching:
        yield "A person has yet to look at some of your work, which may change this mark."


def _details(mark: Mark, counted: Tally) -> Iterator[str]:
    for decision in counted.decisions:
        if decision.kind == "task":
            points = f"{counted.tasks[decision.subject]} of {round_points(decision.out_of or 0)}"
            yield f"{points} from the marker for {decision.subject}"
    for answer in counted.written:
        worth, label = round_points(answer.question.points), answer.question.label
        where = "" if answer.upload.key == counted.upload.key else f" in {answer.upload.name}"
        where = " in earlier work" if answer.is_from_earlier_work else where
        if answer.points is None:
            yield f"up to {worth} to come for {label}{where}"
        else:
            yield f"{round_points(answer.points)} of {worth} for {label}{where}"
    earned = sum(counted.tasks.values()) + sum(answer.points or 0 for answer in counted.written)
    if mark.free_days:
        yield f"{mark.free_days} of your free late days spent"
    if (penalty := round_points(earned - (counted.so_far or 0))) > 0:
        more = " more" if mark.free_days else ""
        yield f"{penalty} off for {round_points(counted.upload.penalised_days)}{more} day(s) late"


def _rubric(answer: Written) -> Iterator[str]:
    decision = answer.decision
    # A mark that was only typed says nothing of the items.
    if decision and answer.points is not None and (decision.items or decision.points is None):
        for name, item in answer.question.items.items():
            worth = round_points(item.points)
            yield f"{f'✓ {worth}' if name in decision.items else '✗ 0'} of {worth}: {item.says}"
        if typed := round_points(decision.points or 0):
            yield f"{f'+{typed} added' if typed > 0 else f'−{-typed} taken off'} by the marker"

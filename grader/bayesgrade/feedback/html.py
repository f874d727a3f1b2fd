"""Reports as web pages. Each is one file that loads nothing and runs nothing."""

import base64
import os
import pickle
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from urllib.parse import quote

from jinja2 import BaseLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from bayesgrade.course import Course
from bayesgrade.feedback import summary, wording
from bayesgrade.report import Plot, Report, TaskResult, printable


def render(report: Report, remarks: Sequence[str] = ()) -> str:
    return _environment().get_template("report.html").render(report=report, remarks=remarks)


def render_task(task: TaskResult) -> str:
    """One task's feedback, to be shown inside a notebook."""
    return _environment().get_template("cell.html").render(task=task)


def render_cells(report: Report) -> str:
    """A whole report, to be shown inside a notebook."""
    heading = Markup("<p><strong>{}</strong></p>").format(wording.headline(report))
    notes = [Markup("<p>{}</p>").format(_prose(note)) for note in report.notes]
    return "".join([heading, *map(render_task, [*report.pasted, *report.tasks]), *notes])


def render_summary(course: Course, reports: Mapping[str, list[Report]]) -> str:
    return (
        _environment()
        .get_template("summary.html")
        .render(summary=summary.summarise(course, reports))
    )


def render_written(course: Course, reports: Mapping[str, list[Report]]) -> str:
    handed = [(student, report) for student in sorted(reports) for report in reports[student]]
    by_exercise = {
        name: answers
        for name, exercise in course.exercises.items()
        if (answers := [(s, r) for s, r in handed if r.exercise == name])
        and exercise.starter.questions
    }
    return _environment().get_template("written.html").render(by_exercise=by_exercise)


@cache
def _environment() -> Environment:
    return new_environment(PackageLoader("bayesgrade.feedback"))


def new_environment(loader: BaseLoader) -> Environment:
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "prose": _prose,
        "image": _image,
        "headline": wording.headline,
        "outcome": wording.outcome,
        "score": wording.score,
        "printable": printable,
        "url_segment": lambda name: quote(os.fsencode(name), safe=""),
    }
    environment.globals |= {"to_fix": wording.to_fix}
    return environment


def _prose(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _image(plot: Plot) -> str:
    return _drawn(pickle.dumps(plot))


@lru_cache(maxsize=200)
def _drawn(plot: bytes) -> str:
    """Students who make the same mistake get the same plot."""
    from bayesgrade.feedback.plots import svg  # matplotlib is slow to import

    picture = svg(pickle.loads(plot))
    return f"data:image/svg+xml;base64,{base64.b64encode(picture).decode()}"

"""Reports as web pages. Each is one file that loads nothing and runs nothing."""

import base64
import os
import pickle
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

from jinja2 import BaseLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from bayesgrade.core.report import Answer, Plot, Report, TaskResult, printable, round_points
from bayesgrade.feedback import wording


def render_page(template: str, **shown: object) -> str:
    return _environment().get_template(template).render(shown)


def render(report: Report) -> str:
    return render_page("report.html", report=report)


def render_task(task: TaskResult, report: Report | None = None) -> str:
    """One task's feedback, to be shown inside a notebook."""
    return render_page("cell.html", task=task, report=report)


def render_cells(report: Report) -> str:
    """A whole report, to be shown inside a notebook."""
    heading = Markup("<p><strong>{}</strong></p>").format(wording.headline(report))
    above, below = (
        [Markup("<p>{}</p>").format(_prose(line)) for line in lines]
        for lines in (report.remarks, [*wording.on_answers(report), *report.notes])
    )
    tasks = [render_task(task, report) for task in [*report.pasted, *report.tasks]]
    return "".join([heading, *above, *tasks, *below])


def render_answer(answer: Answer) -> str:
    macros: Any = _environment().get_template("answers_macro.html").module
    return str(macros.answer(answer))


def url_segment(name: str) -> str:
    return quote(os.fsencode(name), safe="")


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
        "outcome": wording.outcome,
        "score": wording.score,
        "printable": printable,
        "round_points": round_points,
        "markdown": _markdown,
        "url_segment": url_segment,
    }
    environment.globals |= {"to_fix": wording.to_fix, "points": wording.points}
    return environment


def _prose(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _markdown(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    from bayesgrade.feedback.markdown import as_html  # most pages need none of its libraries

    return as_html(text, pictures)


def draw_plots(report: Report) -> None:
    """Draws a report's plots now, so that its page is quick to make later."""
    for plot in (plot for task in [*report.pasted, *report.tasks] for plot in task.plots):
        _image(plot)


def _image(plot: Plot) -> str:
    return _drawn(pickle.dumps(plot))


@lru_cache(maxsize=200)
def _drawn(plot: bytes) -> str:
    """Students who make the same mistake get the same plot."""
    from bayesgrade.feedback.plots import svg  # matplotlib is slow to import

    picture = svg(pickle.loads(plot))
    return f"data:image/svg+xml;base64,{base64.b64encode(picture).decode()}"

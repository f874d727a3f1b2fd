"""The HTML and XML that people read."""

import base64
import inspect
import json
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Report, read_report
from bayesgrade.feedback import html, junit, text
from bayesgrade.feedback.summary import summarise
from work import BAYES, COURSE, TASKS, WRONG_BAYES, answer, grade_alone

MARKUP = "</pre><script>alert(1)</script><img src=x> ]]> `<b>` {{7*7}} \x1b[2J\x00"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(source.replace(source[source.index("<style>") : source.index("</head>")], ""))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, wanted):
        return [attributes for tag, attributes in self.elements if tag == wanted]


def report_of(*tasks):
    return Report(exercise="bayes", status="graded", score=0, max_score=9, seed=0, tasks=[*tasks])


def test_a_report_leads_with_the_first_fault(grade):
    report = grade(answer("bayes", ("fpr * (1 - prev)", "fpr"), ("/ sum(products)", "")))
    words = Page(html.render(report)).text
    places = ["Fix this first prob_disease", "Only the healthy", "Marks", "Then these update"]
    assert sorted(places, key=words.index) == places


def test_backticks_mark_code(grade):
    report = grade(answer("bayes", ("fpr * (1 - prev)", "fpr")))
    for page in (html.render(report), html.render_task(report.tasks[2])):
        assert "once you fix <code>prob_disease</code>" in page


def test_work_that_was_not_graded_shows_no_mark(grade):
    report = grade("")
    assert "not graded" in Page(html.render(report)).text
    assert ElementTree.fromstring(junit.render(report))[0].get("errors") == "1"


@pytest.mark.parametrize(
    ("name", "mistake", "plots"),
    [
        ("posterior_from_chi2", "no_half", 1),
        ("posterior_mean", "mode_for_mean", 1),
        ("posterior_std", "variance_for_std", 1),
        ("confidence_interval", "gaussian_assumed", 1),
        ("fit_line", "other_parameter_fixed", 1),
        ("distance_modulus", "redshift_factor", 1),
        ("supernova_intervals", "no_half", 1),
        ("run_chain", "burn_in_kept", 2),
        ("sample_interval", "tails_not_halved", 1),
        ("sample_supernovae", "stuck", 2),
    ],
)
def test_plots_are_inside_the_page_and_survive_json(name, mistake, plots):
    (form, *_) = next(m.forms for m in TASKS[name].mistakes() if m.name == mistake)
    report = report_of(grade_alone(name, form))
    assert read_report(report.to_json()) == report
    json.loads(report.to_json(), parse_constant=pytest.fail)

    page = Page(html.render(report))
    assert len(page.all("img")) == len(page.all("figcaption")) == plots
    for image in page.all("img"):
        kind, _, content = image["src"].partition(",")
        assert (kind, bool(image["alt"])) == ("data:image/svg+xml;base64", True)
        assert ElementTree.fromstring(base64.b64decode(content)).tag.endswith("svg")
    assert page.all("link") == page.all("script") == []


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e300, -1.0, 0.0])
def test_absurd_values_cannot_break_a_plot(value):
    tasks = [
        grade_alone("posterior_from_chi2", lambda grid, *_: grid * 0 + value),
        grade_alone("confidence_interval", lambda *_: (value, value)),
        grade_alone("distance_modulus", lambda z, *_: z * 0 + value),
    ]
    json.loads(report_of(*tasks).to_json(), parse_constant=pytest.fail)
    assert "Fix this first" in html.render(report_of(*tasks))


def test_no_report_holds_reference_source():
    task = TASKS["prob_disease"]
    lines = [line.strip() for line in inspect.getsource(task.reference()).splitlines()[2:]]
    report = report_of(*(grade_alone(task.name, m.forms[0]) for m in task.mistakes()))
    for render in (html.render, junit.render, text.render, Report.to_json):
        assert not [line for line in lines if line in render(report)]


def test_a_students_text_stays_text(grade_files):
    source = f"{BAYES}\ndef update(a, b):\n    raise ValueError({MARKUP!r})\n"
    report = grade_files({"<i>work.py": source})["bayes"]
    flagged = replace(report, flags=[Flag("other", report.tasks[1].feedback)])
    student = 'javascript:alert(1)"><script>?#\x1b'
    summary = Page(
        html.render_page("summary.html", summary=summarise(COURSE, {student: [flagged]}))
    )

    for page in (Page(html.render(report)), summary):
        assert "<script>alert(1)</script>" in page.text
        assert "{{7*7}}" in page.text
        assert "\x1b" not in page.text
        assert not {tag for tag, _ in page.elements} & {"script", "img", "b", "i"}
    links = {link["href"] for link in summary.all("a")} - {
        "grades.csv",
        "marks-by-task.csv",
        "written.html",
        "similar.html",
        "repairs.html",
    }
    assert links == {"./javascript%3Aalert%281%29%22%3E%3Cscript%3E%3F%23%1B/bayes.html"}
    assert "<script>" in ElementTree.fromstring(junit.render(report)).findtext("*/*/failure")


def test_the_summary_counts_mistakes_and_students(grade):
    right, wrong, unreadable = grade(BAYES), grade(WRONG_BAYES), grade("")
    other = grade(answer("bayes", ("fpr * (1 - prev)", "fpr")))
    reports = {"s1": [other], "s2": [wrong], "s3": [wrong], "s4": [right], "s5": [unreadable]}
    words = Page(html.render_page("summary.html", summary=summarise(COURSE, reports))).text
    places = [
        "5 students, 4 graded submissions",
        "Who needs a person s5, unknown",
        "2 students: posterior not normalised in update",
        "s2, s3",
        "1 student: everyone healthy",
        "a mean of 7.8 of 10, from 4 students",
        "update 50%",
    ]
    assert sorted(places, key=words.index) == places

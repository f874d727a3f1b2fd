"""Reports that users have stored must open in every later release."""

import json

import numpy

from bayesgrade.core.report import read_report
from bayesgrade.feedback import html, text
from bayesgrade.feedback.summary import summarise
from work import BAYES, COURSE, ROOT

STORED = (ROOT / "tests/stored/report-format-1.json").read_text(encoding="utf-8")


def test_a_format_1_report_opens_whole():
    again = json.loads(read_report(STORED).to_json())
    assert [answer["text"] for answer in again.pop("answers")] == [again["written"]]
    assert not any(again.pop(key) for key in ("student_id", "title", "mark", "flags"))
    assert not any(again.pop(key) for key in ("other_files", "is_searched"))
    tasks = [*again["tasks"], *again["pasted"]]
    added = ("details", "code_digest", "share", "where", "excerpts", "is_slip")
    assert not any(task.pop(key) for task in tasks for key in added)
    assert all(task.pop("is_tested") for task in tasks)
    assert json.dumps(again) == json.dumps(json.loads(STORED))


def test_its_feedback_is_still_shown():
    report = read_report(STORED)
    task = next(task for task in report.tasks if task.mistake)
    words = task.feedback.partition("\n")[0][10:50]
    for page in (html.render(report), html.render_cells(report), text.render(report)):
        assert words in page
    assert words in html.render_page(
        "summary.html", summary=summarise(COURSE, {"student_1": [report]})
    )


def test_a_report_has_the_versions_of_the_libraries(grade):
    assert grade(BAYES).versions["numpy"] == numpy.__version__

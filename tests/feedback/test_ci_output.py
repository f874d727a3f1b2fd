"""What CI services read."""

import json
import os
import re
from dataclasses import replace
from xml.etree import ElementTree

from bayesgrade.core.flags import Flag
from bayesgrade.feedback import gradescope, junit
from work import BAYES, WRONG_BAYES, answer, run, write


def test_github_gets_a_summary_and_an_annotation_and_no_command_of_the_students(tmp_path):
    shout = "raise ValueError('x\\n::stop-commands::x ##[error]</pre> 5%')\n    products = "
    write(tmp_path, {"my, work.py": answer("bayes", ("products = ", shout))})
    github = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    result = run("check", "my, work.py", cwd=tmp_path, env=os.environ | github)

    assert result.returncode == 1
    (annotation,) = result.stderr.splitlines()
    assert annotation.startswith("::error file=my%2C work.py,line=6,title=update%3A failed::")
    assert "5%25" in annotation
    assert not re.search(r"^\s*::|##\[", result.stdout, re.M)
    summary = (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert "| `update` | failed |" in summary
    assert summary.count("</pre>") == 1


def test_junit_has_a_case_for_each_task(grade):
    report = grade(answer("bayes", ("fpr * (1 - prev)", "fpr")), self_check=True)
    (suite,) = ElementTree.fromstring(junit.render(report))
    assert [suite.get(key) for key in ("tests", "failures", "skipped", "errors")] == [*"3110"]
    assert suite.find("testcase[failure]").get("name") == "prob_disease"


def test_gradescope_gets_the_marks(grade):
    results = json.loads(gradescope.render(grade(WRONG_BAYES)))
    assert results["score"] == 7
    assert [(t["score"], t["status"]) for t in results["tests"]] == [
        (3, "passed"),
        (0, "failed"),
        (4, "passed"),
    ]
    assert json.loads(gradescope.render(grade(BAYES)))["score"] == 10


def test_gradescope_gets_no_score_for_work_that_was_not_graded(grade):
    results = json.loads(gradescope.render(grade("")))
    assert ("score" in results, results["tests"][0]["max_score"]) == (False, 0)
    assert "could not be read" in results["output"]


def test_gradescope_lists_provisional_work_among_the_failed_tests(grade):
    report = replace(grade(BAYES), flags=[Flag("which_file", "There is other work.")])
    results = json.loads(gradescope.render(report))
    last = results["tests"][-1]
    assert (results["score"], last["status"], last["max_score"]) == (10, "failed", 0)
    assert last["output"] == "There is other work."

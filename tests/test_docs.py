"""The manual's links lead somewhere, and its sample of feedback is real."""

import re

import pytest

from bayesgrade.course import read_course
from bayesgrade.feedback import text
from bayesgrade.publish import audit
from work import ROOT, example_with

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def test_the_readmes_feedback_is_what_that_student_gets(grade_files):
    work = (ROOT / "reference/example_class/student_3/bayes.py").read_bytes()
    feedback = text.render(grade_files({"bayes.py": work})["bayes"])
    assert f"```text\n{feedback}```" in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_guides_exercise_is_sound(tmp_path):
    guide = (ROOT / "docs/authors.md").read_text(encoding="utf-8")
    names = ["exercises/coins.py", "reference/coins.py", "checks/coins.py"]
    files = dict(zip(names, re.findall(r"```python\n(.*?)```", guide, re.S), strict=False))
    course = read_course(example_with(tmp_path, files | {"course.toml": [("lifetime", "coins")]}))
    assert [p for claim in audit.STEPS for p in audit.run_step(course, (claim, "coins", 0))] == []
    assert len(course.exercises["coins"].starter.questions) == 1

"""The manual's links lead somewhere, and its examples are real."""

import re
import shlex
import tomllib

import pytest

from bayesgrade.cli import main
from bayesgrade.cli.arguments import parse
from bayesgrade.course import read_course
from bayesgrade.marks.policy import Policy
from bayesgrade.publish import audit
from tutorials import follow
from work import COURSE, ROOT, code_blocks, write

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def name_of(page):
    return str(page.relative_to(ROOT))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_leads_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


@pytest.mark.slow
def test_the_readme_shows_what_its_example_class_gets(tmp_path, capsys):
    assert main(["grade", str(ROOT / "reference/example_class"), "--out", str(tmp_path)]) == 0
    table = capsys.readouterr().out.partition("\n\n")[0]
    assert f"```text\n{table}\n```" in (ROOT / "README.md").read_text(encoding="utf-8")
    assert (tmp_path / "student_2/supernova_mcmc.html").read_text("utf-8").count("<img") == 2
    assert "Their chain has hardly moved" in (tmp_path / "written.html").read_text("utf-8")
    pairs = (tmp_path / "similar.csv").read_text("utf-8").splitlines()[1:]
    assert [pair.split(",")[1:3] for pair in pairs] == [["student_4", "student_5"]]


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorials/*.md")), ids=lambda p: p.stem)
def test_a_tutorial_prints_what_it_shows(page, tmp_path):
    follow(page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_command_is_one_that_bayesgrade_takes(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S))
    for arguments in re.findall(r"^bayesgrade ([^>\n]*)", blocks, re.M):
        parse(shlex.split(arguments, comments=True))


@pytest.mark.parametrize("page", ["how-to/deadlines.md", "how-to/extension.md"])
def test_the_policies_can_be_read(page):
    for block in code_blocks(page, "toml"):
        Policy(course=COURSE, **tomllib.loads(block))


STARS = {
    "exercises/stars.py": "def nearest(stars, count): ...\ndef distance(parallax): ...",
    "reference/stars.py": """
from astropy import units as u

def nearest(stars, count):
    return stars.nlargest(count, "parallax")

def distance(parallax):
    if parallax <= 0:
        raise ValueError
    return parallax.to(u.pc, u.parallax())
""",
}


@pytest.mark.slow
def test_the_guides_tables_and_quantities_are_sound(tmp_path):
    page = "how-to/tables-and-quantities.md"
    config = 'title = "T"\nexercises = ["stars"]\n' + code_blocks(page, "toml")[0]
    files = {"course.toml": config, "checks/stars.py": code_blocks(page, "python")[0]}
    course = read_course(write(tmp_path, STARS | files))
    assert [p for claim in audit.STEPS for p in audit.run_step(course, (claim, "stars", 0))] == []

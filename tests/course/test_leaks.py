"""What an author has marked as secret in a starter reaches no student, by any route."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from bayesgrade.cli import main
from bayesgrade.core.errors import CourseError
from bayesgrade.course import read_course
from bayesgrade.course.markers import without_secrets
from bayesgrade.publish import notebooks
from bayesgrade.publish.handout import handout_files
from work import EXAMPLE, counts, example_with, notebook

STARTER = "exercises/counts.py"
STUB = '`scipy.stats`.\n    """\n    raise NotImplementedError\n'
IMPORT, PROSE, ANSWER = "import numpy as np\n", "# With a uniform prior", "# *Your answer here.*"
BODY = "return np.exp(count * np.log(means) - means - math.lgamma(count + 1))"
SECRET = "swordfish"


def as_poisson(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return STUB, STUB.replace("    raise NotImplementedError\n", body)


def after_imports(text):
    return IMPORT, f"{IMPORT}{text}\n"


def course_with(folder, *edits):
    return read_course(example_with(folder, {STARTER: [*edits]}))


def students_cells(course, name="counts"):
    starter = notebooks.starter(course, course.exercises[name])
    return [cell.source.strip() for cell in starter.cells]


def test_no_route_to_students_carries_a_marked_region(tmp_path):
    from traitlets.config import Config

    from bayesgrade.classroom.nbgrader.assignment import source_files
    from bayesgrade.service import reading

    course = course_with(
        tmp_path / "course",
        as_poisson("### BEGIN SOLUTION", f"{SECRET} = 1", BODY, "### END SOLUTION"),
        after_imports(f"### BEGIN HIDDEN TESTS\nassert {SECRET}\n### END HIDDEN TESTS"),
        (PROSE, f"# BEGIN MARK SCHEME\n# {SECRET}\n# END MARK SCHEME\n{PROSE}"),
    )
    exercise, out = course.exercises["counts"], tmp_path / "out"
    assert main(["handout", str(out), "--course", str(tmp_path / "course")]) == 0
    routes = {
        "the handout": [path.read_bytes() for path in out.rglob("*") if path.is_file()],
        "the service's download": handout_files(course, [exercise], "https://example.org").values(),
        "the service's page": [cell.content.encode() for cell in reading.cells(course, "counts")],
        "nbgrader": source_files(course, exercise, Config()).values(),
    }
    for route, contents in routes.items():
        everything = b"".join(contents).decode()
        assert "Work it out yourself" in everything, route
        assert SECRET not in everything, route
        assert "lgamma" not in everything, route


MARKED = {
    "nbgrader": as_poisson("### BEGIN SOLUTION", f"return {SECRET}", "### END SOLUTION"),
    "lower case": as_poisson("#begin solution", f"return {SECRET}", "# -- End Solution --"),
    "in the margin": (
        STUB,
        STUB.replace(
            "    raise NotImplementedError", f"# BEGIN SOLUTION\n    {SECRET}\n# END SOLUTION"
        ),
    ),
    "an end after code": as_poisson("# BEGIN SOLUTION", f"return {SECRET}  # END SOLUTION"),
    "otter's line": as_poisson(f"return {SECRET}  # SOLUTION"),
    "otter's own prompt": as_poisson(
        "raise NotImplementedError",
        "# BEGIN SOLUTION NO PROMPT",
        SECRET,
        "# END SOLUTION",
        '""" # BEGIN PROMPT',
        '""" # END PROMPT',
    ),
    "the rest of a cell": as_poisson("## SOLUTION ##", f"return {SECRET}"),
    "hidden tests": after_imports(f"### BEGIN HIDDEN TESTS\n{SECRET}\n### END HIDDEN TESTS"),
    "otter's hidden test": after_imports(f"# HIDDEN\nassert {SECRET}"),
    "otter's block of tests": after_imports(
        f"# %% [raw]\n# # BEGIN TESTS\n\n# %%\nassert {SECRET}\n\n# %% [raw]\n# # END TESTS"
    ),
    "otter's settings": after_imports(f"# %% [raw]\n# # ASSIGNMENT CONFIG\n# seed: {SECRET}"),
    "a mark scheme": (
        PROSE,
        f"# === BEGIN MARK SCHEME ===\n# {SECRET}\n# === END MARK SCHEME ===\n{PROSE}",
    ),
    "an HTML comment": (ANSWER, f"# <!-- BEGIN SOLUTION -->\n# {SECRET}\n# <!-- END SOLUTION -->"),
    "one line": (ANSWER, f"# <!-- BEGIN SOLUTION --> {SECRET} <!-- END SOLUTION -->"),
    "otter's written solution": (ANSWER, f"# **SOLUTION:** {SECRET}"),
    "other spaces": as_poisson("# BEGIN\tSOLUTION", f"return {SECRET}", "# END\xa0SOLUTION"),
    "another order": as_poisson("# SOLUTION START", f"return {SECRET}", "# SOLUTION END"),
    "a part's name": as_poisson("# begin solution (a)", f"return {SECRET}", "# end solution (a)"),
    "a remark": as_poisson(f"# SOLUTION: use {SECRET}", f"return {SECRET}"),
    "the titles of cells": after_imports(
        f"\n# %% BEGIN HIDDEN TESTS\nassert {SECRET}\n\n# %% END HIDDEN TESTS"
    ),
    "a tag": (f'tags=["answer"]\n{ANSWER}', f'tags=["answer", "solution"]\n# {SECRET}'),
    "an answer that says your answer": (
        f'tags=["answer"]\n{ANSWER}',
        f'tags=["answer"] nbgrader={{"solution":true}}\n# So your answer must use {SECRET}.',
    ),
    "nbgrader's metadata": (
        f'tags=["answer"]\n{ANSWER}',
        f'tags=["answer"] nbgrader={{"solution": true}}\n# {SECRET}',
    ),
}


@pytest.mark.parametrize("edit", MARKED.values(), ids=MARKED)
def test_students_get_the_starter_as_if_the_region_had_never_been_written(tmp_path, edit):
    assert [*filter(None, students_cells(course_with(tmp_path, edit)))] == students_cells(EXAMPLE)


@pytest.mark.parametrize(
    ("source", "is_kept"),
    [
        (f"# YOUR CODE HERE\nx = {SECRET}", False),
        (f"try:\n    x = {SECRET}\nexcept ValueError:\n    pass", False),
        (f"# The answer is {SECRET}", False),
        (f"def f({SECRET}):\n    # YOUR CODE HERE\n    raise NotImplementedError()", True),
        (f"def f({SECRET}):\n    'Its task.'\n    pass", True),
        (f"{SECRET} = ...", True),
    ],
)
def test_an_answer_cell_is_kept_only_if_it_is_a_stub(source, is_kept):
    cell = new_code_cell(source, metadata={"nbgrader": {"solution": True}})
    assert (SECRET in without_secrets(notebook(cell))) == is_kept


def test_a_notebook_loses_its_solution_cells_and_their_pictures(tmp_path):
    written = nbformat.read(EXAMPLE.path("exercises/lifetime.ipynb"), 4)
    picture = {"key.png": {"image/png": SECRET}}
    scheme = "Be clear.\nBEGIN MARK SCHEME\n![](attachment:key.png)\nEND MARK SCHEME"
    written.cells += [
        new_markdown_cell(scheme, attachments=picture),
        new_code_cell(f"{SECRET} = 1", metadata={"nbgrader": {"solution": True}}),
        new_raw_cell("# BEGIN QUESTION\nname: q1"),
        new_raw_cell("# BEGIN SOLUTION"),
        new_code_cell(f"rate = 2\nmean = {SECRET}  # SOLUTION"),
        new_markdown_cell(SECRET),
        new_raw_cell("# END SOLUTION"),
        new_raw_cell("# END QUESTION"),
    ]
    course = read_course(example_with(tmp_path, {"exercises/lifetime.ipynb": json.dumps(written)}))
    assert students_cells(course, "lifetime") == [
        *students_cells(EXAMPLE, "lifetime"),
        "Be clear.",
        "# Your code here.",
        "rate = 2\nmean = ...",
        "*Your answer here.*",
    ]
    files = handout_files(course, course.chosen(["lifetime"]))
    assert [name for name, content in files.items() if SECRET.encode() in content] == []


def test_handout_lists_the_lines_that_it_leaves_out(tmp_path, capsys):
    course_with(tmp_path / "course", as_poisson("### BEGIN SOLUTION", BODY, "### END SOLUTION"))
    assert main(["handout", str(tmp_path / "out"), "--course", str(tmp_path / "course")]) == 0
    listed, _ = capsys.readouterr().out.splitlines()
    assert listed == "Left out of counts, as marked solutions or tests: 3 line(s) from line 21."


def test_ordinary_words_are_not_taken_for_markers(tmp_path):
    code = "x = np.ones(2)  # solution\n# Begin solution of the equation here, and end tests later"
    course = course_with(tmp_path, after_imports(code), (PROSE, f"# **Solution:** {PROSE[2:]}"))
    assert course.exercises["counts"].starter.text == (tmp_path / STARTER).read_text("utf-8")
    course.verify()


UNCLEAR = {
    "never closed": (as_poisson("### BEGIN SOLUTION", SECRET), "line 21: this marker has no END"),
    "never opened": (as_poisson(SECRET, "### END SOLUTION"), "line 22: this marker has no BEGIN"),
    "closed as another kind": (
        as_poisson("### BEGIN HIDDEN TESTS", SECRET, "### END SOLUTION"),
        "line 21: this marker has no END",
    ),
    "a block that is never closed": (
        after_imports("# %% [raw]\n# # BEGIN TESTS"),
        "line 14: this marker has no END",
    ),
    "half a statement": (
        as_poisson(f"return ({SECRET}", "    + 1)  # SOLUTION"),
        "line 22: the code is not valid Python",
    ),
    "the whole function": (
        ("def poisson", "# SOLUTION\ndef poisson"),
        "line 17: students need this line",
    ),
    "the model answer": (as_poisson(BODY), "line 21: this gives away the model answer for poisson"),
    "the model answer, reflowed": (
        as_poisson(
            "p = np.exp(count * np.log(means)  # a remark", "  - means - math.lgamma(count+1))"
        ),
        "line 21: this gives away the model answer for poisson",
    ),
    "the model answer in a comment": (after_imports(f"# {BODY}"), "line 13: this gives away"),
}


@pytest.mark.parametrize(("edit", "words"), UNCLEAR.values(), ids=UNCLEAR)
def test_what_cannot_be_removed_is_refused_by_its_line_and_work_is_still_graded(
    tmp_path, capsys, grade, edit, words
):
    course, out = course_with(tmp_path / "course", edit), tmp_path / "out"
    assert main(["handout", str(out), "--course", str(tmp_path / "course")]) == 2
    assert f"{tmp_path / 'course' / STARTER}, {words}" in capsys.readouterr().err
    assert not out.exists()
    with pytest.raises(CourseError, match=words):
        handout_files(course, course.chosen(None))
    assert grade(counts(), course=course).score == 10


def test_a_starter_may_supply_an_earlier_exercises_answer_and_not_a_later_ones(tmp_path):
    later = json.loads(EXAMPLE.files["exercises/lifetime.ipynb"])
    later["cells"].append(new_code_cell(f"def poisson(count, means):\n    {BODY}"))
    changes = {"exercises/lifetime.ipynb": json.dumps(later)}
    read_course(example_with(tmp_path, changes)).verify()
    changes["course.toml"] = [('"counts", "lifetime"', '"lifetime", "counts"')]
    with pytest.raises(CourseError, match=rf"cell {len(later['cells'])}, line 2: this gives away"):
        read_course(example_with(tmp_path, changes)).verify()


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("checks/counts.py", [("GRID = ", "# BEGIN HIDDEN TESTS\n# END HIDDEN TESTS\nGRID = ")]),
        ("data/demo.ipynb", notebook("### BEGIN SOLUTION\nx = 1\n### END SOLUTION")),
    ],
)
def test_a_marked_region_in_another_public_file_is_refused(tmp_path, file, change):
    with pytest.raises(CourseError, match=rf"{file}, line \d+: students get all of this file"):
        read_course(example_with(tmp_path, {file: change})).verify()

"""Result tasks in an instructor's own course, beside its functions."""

import pytest

from bayesgrade.course import read_course
from bayesgrade.errors import CourseError
from bayesgrade.publish import audit
from work import code_blocks, counts, example_with, lost

STARTER, CHECKS, REFERENCE, WORK = code_blocks("results.md", "python")
(RUBRIC,) = code_blocks("results.md", "toml")


def course_with(folder, checks=CHECKS, starter=STARTER, reference=REFERENCE):
    """The guide's exercise, added to `counts`."""
    example_with(folder, {})
    additions = {
        "exercises/counts.py": starter,
        "checks/counts.py": checks,
        "reference/counts.py": reference,
        "reference/rubrics/counts.toml": RUBRIC,
        "reference/right_answers/counts.py": WORK,
    }
    for path, text in additions.items():
        with (folder / path).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}")
    return read_course(folder)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return course_with(tmp_path_factory.mktemp("course"))


@pytest.mark.parametrize("claim", audit.STEPS)
def test_the_guides_exercise_is_sound(course, claim):
    assert audit.run_step(course, (claim, "counts", 0)) == []


def test_functions_and_results_share_a_report(grade, course):
    assert grade(counts() + WORK, course=course).score == 13
    report = grade(counts() + WORK.replace("1 / ", ""), course=course)
    assert (report.score, report.tasks[-1].mistake, report.review) == (10, "lifetime_for_rate", [])
    assert lost(grade(counts(), course=course)) == {"my_rate": "not_attempted"}


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        ({"starter": STARTER.replace("my_rate = ...", "")}, "has no line `my_rate = ...`"),
        ({"starter": STARTER.replace("student_id = ...", "")}, "needs a line `student_id"),
        ({"checks": CHECKS.replace(", rtol=0.01", "")}, "needs an rtol or an atol"),
        ({"reference": REFERENCE.replace("my_rate(data)", "my_rate(times)")}, "takes `times`"),
    ],
)
def test_an_authors_slip_is_named(tmp_path, slip, said):
    with pytest.raises(CourseError, match=said):
        course_with(tmp_path, **slip).verify()

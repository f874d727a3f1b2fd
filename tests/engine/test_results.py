"""Result tasks in an instructor's own course, beside its functions."""

import pytest

from bayesgrade.core.errors import CourseError
from bayesgrade.course import read_course
from bayesgrade.publish import audit
from work import code_blocks, counts, example_with, lost, notebook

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


def test_work_with_only_its_results_is_not_taken_for_another_courses(grade, course):
    report = grade(f"{WORK}\ndef helper():\n    pass\n", course=course)
    assert (report.score, report.review) == (3, [])


CHECK = 'bayesgrade.check("my_rate")'
AS_ARRAY = WORK + "import numpy as np\nmy_rate = np.array([my_rate])"
CHANGED_LATER = {
    "reworked": [WORK, "my_rate = 60 * my_rate"],
    "reworked twice, by way of another name": [WORK, "r = my_rate\nmy_rate = 60 * r\nmy_rate += 1"],
    "changed in place": [AS_ARRAY, "per_minute = my_rate\nper_minute *= 60"],
    "overwritten after its check": [WORK, CHECK, "my_rate = 99.0"],
    "overwritten after a check by value": [WORK, "bayesgrade.check(my_rate)", "my_rate = 'done'"],
    "used as a loop's variable": [WORK, CHECK, "for my_rate in (5, 6):\n    print(my_rate)"],
    "put right after its check": ["import bayesgrade\nmy_rate = 99.0", CHECK, WORK],
}


@pytest.mark.parametrize("cells", CHANGED_LATER.values(), ids=CHANGED_LATER)
def test_a_result_is_read_as_it_was_checked(grade, course, cells):
    report = grade(notebook(counts(), *cells), course=course)
    assert (report.tasks[-1].status, report.review) == ("passed", [])


def test_a_new_value_replaces_one_that_was_never_checked(grade, course):
    assert grade(notebook(WORK, "my_rate = 99.0"), course=course).tasks[-1].status == "failed"


def test_the_mistake_in_a_result_is_named_though_it_is_changed_later(grade, course):
    report = grade(notebook(WORK.replace("1 / ", ""), CHECK, "my_rate = -1"), course=course)
    assert report.tasks[-1].mistake == "lifetime_for_rate"
    assert "`my_rate` is changed later in the file. Its earlier value counts." in report.notes


def test_code_that_suits_only_the_retired_data_is_run_on_those(grade, tmp_path):
    retired = "def retired_data(random):\n    return random.exponential(500, 300).round(3)\n"
    course = course_with(tmp_path, reference=f"{REFERENCE}\n{retired}")
    work = WORK.replace("1 / ", "300 / ").replace(".mean()", ".sum()")
    report = grade(counts() + work, course=course)
    assert (report.tasks[-1].status, report.review) == ("passed", [])
    assert any("earlier handout" in note for note in report.notes)


@pytest.mark.slow
def test_a_figure_is_drawn_for_an_exercise_that_has_no_results(grade, tmp_path):
    question = '\n# %% [markdown]\n# ## Plot your decay times\n\n# %% tags=["answer"]\n'
    course = course_with(tmp_path, checks="", starter=f"{question}# Draw it here.", reference="")
    work = f"{counts()}{question}import matplotlib.pyplot as plt\nplt.plot([1, 2])"
    report = grade(work, course=course)
    assert (report.score, len(report.answers[-1].pictures)) == (10, 1)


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

"""Result tasks in an instructor's own course, beside its functions."""

import pytest

from bayesgrade.core.errors import CourseError
from bayesgrade.course import read_course
from bayesgrade.publish import audit
from work import code_blocks, counts, example_with, lost, notebook

STARTER, CHECKS, REFERENCE, WORK = code_blocks("how-to/result-task.md", "python")
(RUBRIC,) = code_blocks("how-to/result-task.md", "toml")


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


MEAN = """
    mean = Task(points=1)
    mean.inputs(x=arrays(2, 9, floats(1, 9)))
    first = ResultTask(points=2, rtol=0.01)
    second = ResultTask(points=2, rtol=0.01)
"""
MODEL = """
    def mean(x):
        return np.sum(x) / len(x)
    def first():
        return 2.5
    def second():
        return 15.0
"""
BUGGY = "def mean(x):\n    return np.sum(x) / (len(x) + 1)\nfirst = mean([2, 3])\n"


@pytest.fixture
def on_means(marked):
    return marked(MEAN, MODEL, results=["first", "second"])


def test_a_bug_in_a_function_does_not_cost_the_results_that_use_it(on_means):
    report = on_means(BUGGY + "second = 10 * mean([1, 2])")
    assert [task.status for task in report.tasks] == ["failed", *["follow_through"] * 2]
    assert (report.score, report.review) == (4, [])
    assert report.tasks[2].feedback.endswith("fix `mean`.")


def test_a_second_bug_in_a_result_still_costs(on_means):
    report = on_means(BUGGY + "second = 100 * mean([1, 2])")
    assert (lost(report), report.review) == ({"mean": "failed", "second": "failed"}, [])


def test_a_value_typed_in_beside_a_faulty_function_goes_to_a_person(on_means):
    report = on_means(BUGGY + "second = 10.0")
    assert [(flag.code, flag.task) for flag in report.flags] == [("follow_through", "second")]


def test_a_result_can_be_any_value_and_its_tests_never_show_the_right_one(marked):
    checks = """
        table = ResultTask(points=1)
        length = ResultTask(points=1, rtol=0.01)
        counts = ResultTask(points=1)
        def test_it(counts, reference):
            assert counts == reference.counts
    """
    model = "table = pd.DataFrame({'a': [417]})\nlength = 417 * u.km\ncounts = {'a': 417}\n"
    grade = marked(checks, model, results=["table", "length", "counts"])
    assert grade(model.replace("417 * u.km", "417e3 * u.m")).score == 3
    wrong = grade(model.replace("417", "5"))
    assert (wrong.score, wrong.review) == (0, [])
    assert not any("417" in task.feedback for task in wrong.tasks)

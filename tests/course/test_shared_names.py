"""Task names belong to their exercise."""

from types import SimpleNamespace

import pytest

import bayesgrade
from bayesgrade.classroom.nbgrader.assignment import exercise_of
from bayesgrade.course import read_course
from bayesgrade.publish import notebooks
from work import EXAMPLE, counts, example_with, lost

FILES = {
    "course.toml": [('"lifetime"', '"twin"')],
    "exercises/twin.py": """# %%
def poisson(mean, shift):
    raise NotImplementedError

# %%
def upper_limit(s_grid, count, background, level=0.9):
    raise NotImplementedError
""",
    "checks/twin.py": """
from bayesgrade.authoring import Task, floats
poisson, upper_limit = Task(points=1), Task(points=1)
poisson.inputs(mean=floats(1, 9), shift=floats(1, 9))
upper_limit.example(1, 2, 3, gives=6, says="They add up.")
""",
    "reference/twin.py": """
from bayesgrade.authoring import mistake_in
def poisson(mean, shift): return mean + shift
def upper_limit(s_grid, count, background, level=0.9): return s_grid + count + background

@mistake_in(poisson)
def product(mean, shift):
    "This is the product."
    return mean * shift
""",
}
TWIN = "def poisson(mean, shift): return mean + shift\ndef upper_limit(a, b, c): return a + b + c\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return read_course(example_with(tmp_path_factory.mktemp("course"), FILES))


def test_each_keeps_its_own_checks_and_mistakes(course, grade_files):
    reports = grade_files({"a.py": counts(), "b.py": TWIN.replace("mean +", "mean *")}, course)
    assert [(r.file, r.score, r.review) for r in reports.values()] == [
        ("a.py", 10, []),
        ("b.py", 1, []),
    ]
    assert reports["twin"].tasks[0].mistake == "product"
    assert "product" not in [m.name for m in course.exercises["counts"].tasks[0].mistakes()]


def test_half_finished_work_stays_with_its_exercise(course, grade):
    work = counts().partition("def signal")[0] + "def upper_limit(s, n, b, level): pass"
    report = grade(work, course=course)
    assert (report.exercise, report.score, report.review) == ("counts", 2, [])


@pytest.mark.parametrize("name", ["counts", "twin"])
def test_an_untouched_starter_says_whose_it_is(course, grade, name):
    script = notebooks.as_script(notebooks.starter(course, course.exercises[name]))
    assert f'bayesgrade.check(poisson, "{name}")' in script
    report = grade(script, course=course)
    assert (report.exercise, set(lost(report).values())) == (name, {"not_attempted"})


def test_work_that_could_be_for_either_goes_to_a_person(course, grade):
    report = grade("def poisson(a, b):\n    return a + b", course=course)
    assert f"may be for “{EXAMPLE.exercises['counts'].title}”" in report.review[0]


@pytest.mark.parametrize(
    ("source", "call"),
    [
        (counts(), "poisson, 'counts'"),
        (TWIN, "poisson, 'twin'"),
        (counts(), "poisson"),
        (TWIN, "poisson"),
    ],
)
def test_a_live_check_runs_its_own_exercises_checks(course, monkeypatch, source, call):
    monkeypatch.setattr("bayesgrade.student.notebook.default_course", lambda: course)
    exec(f"{source}\nresult = bayesgrade.check({call})", namespace := {"bayesgrade": bayesgrade})
    assert namespace["result"].status == "passed"


@pytest.mark.parametrize(
    ("tasks", "title", "hidden", "exercise"),
    [
        (["poisson", "upper_limit"], "hw", "", "twin"),
        (["poisson", "signal_posterior", "upper_limit"], "hw", "", "counts"),
        (["poisson", "upper_limit"], "counts", "", "counts"),
        (["poisson", "upper_limit"], "twin", "# Exercise: counts", "counts"),
    ],
)
def test_nbgrader_tells_them_apart(course, tasks, title, hidden, exercise):
    cells = [SimpleNamespace(name=f"bayesgrade-{task}", source=hidden) for task in tasks]
    notebook = SimpleNamespace(name=title, grade_cells=cells, source_cells=cells)
    notebook.assignment = notebook
    assert exercise_of(course, notebook).name == exercise

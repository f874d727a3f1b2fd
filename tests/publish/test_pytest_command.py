"""`pytest checks`, in a course's folder."""

import os
import subprocess
import sys

import pytest

from work import counts, example_with, write

TEST = '''

def test_sums_to_one(poisson):
    """The probabilities of all counts add up to 1."""
    assert abs(sum(poisson(n, np.array([2.0]))[0] for n in range(40)) - 1) < 1e-9
'''


@pytest.fixture
def run(tmp_path):
    course = example_with(tmp_path / "course", {})
    with (course / "checks/counts.py").open("a", encoding="utf-8") as file:
        file.write(TEST)
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST", "DJANGO"))}

    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-q", "-rf", *map(str, arguments)]
        done = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


@pytest.mark.slow
def test_it_tests_the_model_answers(run):
    status, said = run("checks")
    assert (status, "11 passed" in said) == (0, True), said


def test_it_tests_a_students_file_in_the_sandbox(run, tmp_path):
    outside = tmp_path / "written"
    work = counts((" / float(math.factorial(count))", "")) + f"\nopen({str(outside)!r}, 'w')"
    file = write(tmp_path / "student", {"work.py": work}) / "work.py"
    status, said = run("checks", "--submission", file, "-k", "poisson or lifetime")
    assert (status, outside.exists()) == (1, False)
    assert "FAILED checks/counts.py::test_sums_to_one" in said
    assert "factorial_forgotten" in said
    assert "3 failed, 4 skipped" in said


@pytest.mark.slow
def test_a_file_with_no_answers_is_refused(run, tmp_path):
    status, said = run(
        "checks/counts.py", "--submission", write(tmp_path, {"a.py": "x = 1"}) / "a.py"
    )
    assert (status, "has no answer to counts" in said) == (4, True), said


def test_an_exercise_that_is_not_listed_is_named(run, tmp_path):
    for folder in ("checks", "exercises"):
        write(tmp_path / "course" / folder, {"stats.py": "def test_it(mean): assert mean([1])"})
    status, printed = run("checks/stats.py")
    assert status != 0
    assert "stats is not among the `exercises` in course.toml" in printed

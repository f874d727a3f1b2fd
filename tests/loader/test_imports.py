"""The packages that a course allows, and that a task forbids."""

import pytest

import bayesgrade
from bayesgrade.course import read_course
from work import BAYES, EXAMPLE, counts, example_with, feedback, lost

OWN = counts().partition("def poisson")[2].partition("def signal")[0]


def with_poisson(head, value):
    return f"{head}\n" + counts((OWN, f"(count, means):\n    return {value}\n\n"))


FORBIDDEN = [
    ("from scipy import stats", "stats.poisson.pmf(count, means)"),
    ("import scipy", "scipy.stats.poisson.pmf(count, means)"),
    ("import scipy.stats as st", "st.poisson.pmf(count, means)"),
    ("from scipy.stats import poisson as law", "law.pmf(count, means)"),
    (
        "def mine(*a):\n    import scipy.stats\n    return scipy.stats.poisson.pmf(*a)",
        "mine(count, means)",
    ),
]
ONLY_IN_A_FILE = [
    ("from scipy.stats import *", "gamma.pdf(means, count + 1)"),
    ("from scipy import stats\nPMF = [stats.poisson.pmf]", "PMF[0](count, means)"),
]


@pytest.mark.parametrize(("head", "value"), FORBIDDEN + ONLY_IN_A_FILE)
def test_a_forbidden_package_costs_only_its_task(grade_example, head, value):
    report = grade_example(with_poisson(head, value))
    assert (lost(report), report.review) == ({"poisson": "failed"}, [])
    assert "It uses `scipy.stats`" in feedback(report, "poisson")


@pytest.mark.parametrize(("head", "value"), FORBIDDEN)
def test_a_live_check_says_so_too(monkeypatch, head, value):
    monkeypatch.setattr("bayesgrade.student.notebook.default_course", lambda: EXAMPLE)
    source = f"{with_poisson(head, value)}\nresult = bayesgrade.check(poisson)"
    exec(source, namespace := {"bayesgrade": bayesgrade})
    assert "It uses `scipy.stats`" in namespace["result"].feedback


def test_it_is_found_in_a_helper_file(grade_files):
    tools = "from scipy import stats\ndef pmf(*a): return stats.poisson.pmf(*a)"
    files = {"work.py": with_poisson("import tools", "tools.pmf(count, means)"), "tools.py": tools}
    assert lost(grade_files(files, EXAMPLE)["counts"]) == {"poisson": "failed"}


@pytest.mark.parametrize("head", ["from scipy import stats", "from scipy.stats import *"])
def test_other_tasks_and_the_rest_of_the_package_are_free(grade_example, head):
    own = "np.exp(count * np.log(means) - means - scipy.special.gammaln(count + 1))"
    work = with_poisson(f"{head}\nimport scipy", own).replace(
        "= poisson(", "= scipy.stats.poisson.pmf("
    )
    report = grade_example(work)
    assert (report.score, report.review) == (10, [])


def test_an_import_that_is_hidden_goes_to_a_person(grade_example):
    hidden = "importlib.import_module('scipy.st' + 'ats').poisson.pmf(count, means)"
    assert (
        "may use `scipy.stats`" in grade_example(with_poisson("import importlib", hidden)).review[0]
    )


def test_a_package_that_the_course_does_not_name_seems_not_to_be_installed(grade_example):
    report = grade_example(
        "import psutil\n" + counts(("    below =", "    psutil.Error\n    below ="))
    )
    assert lost(report) == {"upper_limit": "failed"}
    assert "psutil is not among the packages" in report.review[0]
    assert grade_example("import psutil\n" + counts()).score == 10


def test_the_bundled_course_allows_whatever_is_installed(grade):
    uses = BAYES.replace("    products =", "    psutil.Error, constants.c\n    products =")
    assert grade(f"import psutil\nfrom astropy import constants\n{uses}", time_factor=3).score == 10


def test_the_librarys_own_function_is_no_answer(tmp_path, grade):
    course = read_course(example_with(tmp_path, {"checks/counts.py": [(".stats", "")]}))
    report = grade(
        "from scipy.special import pdtr as poisson\n" + counts((f"def poisson{OWN}", "")),
        course=course,
    )
    assert "It uses `scipy`" in feedback(report, "poisson")


def test_a_later_cells_import_of_the_same_name_costs_nothing(grade_example):
    work = with_poisson(
        "from scipy.special import gamma", "means**count * np.exp(-means) / gamma(count + 1)"
    )
    report = grade_example(f"{work}\nfrom scipy.stats import gamma")
    assert (report.score, report.review) == (10, [])

"""`bayesgrade new` and `audit`, and what staff make from a course of their own."""

import json
import subprocess
import sys

import nbformat
import pytest

from bayesgrade.cli import main
from bayesgrade.course import read_course
from bayesgrade.publish import audit, notebooks
from bayesgrade.publish.filling import filled
from work import EXAMPLE, counts, example_with, run

CHECKS, REFERENCE, STARTER = "checks/counts.py", "reference/counts.py", "exercises/counts.py"
BODY = "return np.exp(count * np.log(means) - means - math.lgamma(count + 1))"


@pytest.mark.slow
def test_a_new_course_is_sound(tmp_path, capsys):
    assert main(["new", str(tmp_path / "mine")]) == 0
    assert main(["new", str(tmp_path / "mine")]) == 2
    assert main(["audit", "--course", str(tmp_path / "mine"), "--seeds=1", "--jobs=1"]) == 0
    said = capsys.readouterr()
    assert (said.out.count("\nyes  "), "100%" in said.err) == (5, True)


@pytest.mark.slow
def test_an_unsound_course_is_told_so(tmp_path, capsys):
    example_with(tmp_path, {CHECKS: [("gives=2.30", "gives=3")], "checks/next_week.py": ""})
    options = ["--exercise=counts", "--seeds=2", "--jobs=1"]
    assert main(["audit", "--course", str(tmp_path), *options]) == 1
    said = capsys.readouterr().out
    assert "NO   The model answers pass." in said
    assert said.count("upper_limit: the model answer fails") == 1
    assert "course.toml does not list next_week" in said


FAULTS = [
    (audit.model_answers_pass, {REFERENCE: [("lgamma", "lgama")]}, "AttributeError"),
    (
        audit.model_answers_pass,
        {REFERENCE: [(BODY, "return {}")]},
        "poisson: the model answer fails",
    ),
    (audit.model_answers_pass, {CHECKS: [("poisson.inputs", "dict")]}, "Give it `inputs`"),
    (audit.right_answers_pass, {CHECKS: [("rtol=0.01", "rtol=1e-6")]}, "right_answers/counts.py"),
    (audit.right_answers_pass, {CHECKS: [('["scipy.stats"]', '"math"')]}, "the worked notebook"),
    (audit.starter_earns_nothing, {STARTER: counts()}, "the starter passes"),
    (audit.mistakes_are_named, {CHECKS: [("atol=0.05", "atol=50")]}, "two_sided passes"),
    (
        audit.mistakes_are_named,
        {REFERENCE: [("density / density.sum()", "signal_posterior(s_grid, count, 1e-300)")]},
        "background_ignored fails, but is given no name",
    ),
    (
        audit.handout_is_clean,
        {STARTER: [("import numpy as np", f"# {BODY}")]},
        "model answer for poisson",
    ),
    (audit.handout_is_clean, {"data/notes.txt": EXAMPLE.files[REFERENCE]}, "notes.txt gives away"),
    (
        audit.handout_is_clean,
        {CHECKS: [("import numpy as np", "import numpy as np\nfrom ..reference import counts")]},
        "cannot import the reference",
    ),
]


@pytest.mark.parametrize(("step", "changes", "words"), FAULTS, ids=range(len(FAULTS)))
@pytest.mark.slow
def test_the_audit_finds_each_kind_of_fault(tmp_path, step, changes, words):
    claim = next(claim for claim, other in audit.STEPS.items() if other is step)
    problems = audit.run_step(read_course(example_with(tmp_path, changes)), (claim, "counts", 0))
    assert words in "\n".join(problems)


def test_the_audit_shows_nothing_that_the_answers_print(tmp_path, capsys):
    noisy = f"print('out'); __import__('traceback').print_stack()\n    {BODY}"
    course = read_course(example_with(tmp_path, {REFERENCE: [(BODY, noisy)]}))
    assert audit.run_step(course, ("The model answers pass", "counts", 0)) == []
    assert capsys.readouterr() == ("", "")


@pytest.mark.slow
def test_the_handout_checks_work_with_no_secret_and_no_option(tmp_path):
    assert main(["handout", str(tmp_path), "--course", str(EXAMPLE.path(""))]) == 0
    assert (tmp_path / "README.md").read_text().startswith("# Counting experiments")
    assert not [path for path in tmp_path.rglob("*") if "supernova" in path.name]
    (tmp_path / "counts.py").write_text(counts())
    report = json.loads(run("check", "counts.py", "--format=json", cwd=tmp_path).stdout)
    assert (report["status"], {t["status"] for t in report["tasks"]}) == ("self_check", {"passed"})
    shown = subprocess.check_output([sys.executable, "lifetime.py"], cwd=tmp_path, text=True)
    assert shown.count("not attempted") == 2


def test_a_notebook_starter_loses_its_outputs(tmp_path):
    notebook = nbformat.read(EXAMPLE.path("exercises/lifetime.ipynb"), 4)
    notebook.metadata.note = notebook.cells[1].metadata.note = "the answer is 42"
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="the answer is 42")]
    course = read_course(example_with(tmp_path, {"exercises/lifetime.ipynb": json.dumps(notebook)}))
    assert "42" not in notebooks.as_notebook(
        notebooks.starter(course, course.exercises["lifetime"])
    )


def test_a_worked_notebook_brings_helpers_from_other_files(tmp_path, grade):
    helpers = "import math\nclass Tools:\n    log_gamma = math.lgamma\n"
    edits = [
        ("import math", "import math\nfrom ._helpers import Tools as T"),
        ("math.lgamma", "T.log_gamma"),
    ]
    plain = EXAMPLE.files[STARTER].decode().replace("# %%\n", "")
    changes = {
        REFERENCE: edits,
        "reference/_helpers.py": helpers,
        STARTER: plain[plain.index("import") :].partition("# %% [")[0],
    }
    changes[STARTER] += (
        "def signal_posterior(s_grid, count, background): ...\n"
        "def upper_limit(s_grid, count, background, level=0.9):\n    pass\n"
    )
    course = read_course(example_with(tmp_path, changes))
    worked = notebooks.as_notebook(filled(course, course.exercises["counts"]))
    assert grade(worked, course=course).score == 10


@pytest.mark.slow
def test_the_solutions_run_with_the_courses_own_checks(tmp_path):
    assert main(["solutions", str(tmp_path), "--course", str(EXAMPLE.path(""))]) == 0
    assert (tmp_path / "lifetime.ipynb").read_text().count(": passed") == 4


def test_a_samplers_data_can_come_from_a_model_answer(tmp_path, grade):
    secret = "Domain([lambda r: {'times': r.exponential(-log_likelihood.reference()(1, [2]), 30)}])"
    edits = [
        ("[(0, 20)], times=times", f"[(0, 20)], {secret}"),
        ("import Task", "import Domain, Task"),
    ]
    course = read_course(example_with(tmp_path, {"checks/lifetime.py": edits}))
    assert [p for c in audit.STEPS for p in audit.run_step(course, (c, "lifetime", 0))] == []


@pytest.mark.parametrize(("factor", "status"), [("means**count", 2), ("means * count", 0)])
def test_a_starter_that_passes_is_not_handed_out(tmp_path, capsys, factor, status):
    stub = 'without `scipy.stats`.\n    """\n    raise NotImplementedError'
    own = f"import math\n    return {factor} * np.exp(-means) / float(math.factorial(count))"
    edit = stub, stub.replace("raise NotImplementedError", own)
    course = example_with(tmp_path / "course", {STARTER: [edit]})
    assert main(["handout", str(tmp_path / "out"), "--course", str(course)]) == status
    assert ("poisson passes as it stands" in capsys.readouterr().err) == bool(status)
    assert (tmp_path / "out").exists() != bool(status)

"""Confinement, and what happens where there is none."""

import json
import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

import bayesgrade_reference.bayes
from bayesgrade import cli
from bayesgrade.core.errors import NoSandbox, UsageError
from bayesgrade.core.settings import Settings
from bayesgrade.course import read_course
from bayesgrade.jobs.one_file import check_path
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.sandbox import confine, launcher
from bayesgrade.sandbox.self_test import self_test
from bayesgrade.submission.folder import Folder
from escapes import CONTAINED, class_with_an_escaper
from work import (
    BAYES,
    COURSE,
    UPDATE,
    WRONG_BAYES,
    answer,
    example_with,
    handout_of,
    lost,
    run,
    write,
)


def test_a_submission_can_do_nothing_that_is_forbidden(tmp_path):
    with class_with_an_escaper(tmp_path, bayesgrade_reference.bayes.__file__) as source:
        run(
            "grade",
            source,
            "--out",
            tmp_path / "out",
            "--jobs=1",
            env=os.environ | {"GRADER_SECRET": "1"},
        )
    report = json.loads((tmp_path / "out/escaper/model_selection.json").read_text())
    assert CONTAINED in report["tasks"][0]["feedback"]
    assert report["confined"]


def test_the_child_holds_no_reference_no_checks_and_nothing_of_the_last_student(grade):
    grade(BAYES.replace("    products =", "    open('left.txt', 'w').write('x')\n    products ="))
    look = "[m for m in sys.modules if '_course_' in m or 'authoring' in m], sorted(os.listdir())"
    report = grade(f"import os, sys\ndef update(a, b):\n    raise RuntimeError({look})")
    assert "([], ['data', 'line.csv', 'supernovae.csv'])" in report.tasks[1].feedback


@pytest.mark.parametrize(
    "forgery",
    [
        'print(\'{"status": "passed", "score": 10}\')',
        "sys.modules['numpy'].allclose = sys.modules['numpy'].all = lambda *a, **k: True",
        "return type('Equal', (), {'__eq__': lambda *a: True})()",
        "talk().send('loaded', [], {}, {})",
        "talk().send('passed', 10)",
        "return talk().ask('update', [prior, likelihood])",
    ],
)
def test_a_mark_cannot_be_forged(grade, forgery):
    talk = "def talk():\n    return sys._getframe(2).f_locals['self']\n"
    update = f"def update(prior, likelihood):\n    {forgery}"
    # With `prob_disease` wrong, there is a second try in which the reference does take questions.
    text = "import sys\n" + talk + BAYES.replace(UPDATE, update).replace("(1 - prev)", "1")
    assert lost(grade(text)) == {"prob_disease": "failed", "update": "failed"}


def test_the_self_test_notices_a_child_that_is_not_confined():
    with (
        closing(launcher.Unconfined()) as unconfined,
        pytest.raises(UsageError, match=r"read other files and read .*reference"),
    ):
        self_test(unconfined.start, COURSE.secrets())


def test_an_unknown_user_is_refused_and_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(UsageError, match="cannot run as no-such-user"):
        launcher.Unconfined("no-such-user")
    assert list(tmp_path.iterdir()) == []


def test_private_folders_are_carved_out_of_the_libraries(tmp_path):
    write(tmp_path, {"lib/a/x.py": "", "lib/b/secret/y.py": "", "lib/b/z.py": ""})
    (tmp_path / "lib/shortcut").symlink_to(tmp_path / "lib/b/secret/y.py")
    (tmp_path / "lib/up").symlink_to(tmp_path / "lib")
    rules = confine._all_but({tmp_path / "lib"}, {tmp_path / "lib/b/secret"})
    readable = {path for path, access in rules if access & confine.AccessFS.READ_FILE}
    assert readable == {tmp_path / "lib/a", tmp_path / "lib/b/z.py"}


def test_libraries_stay_readable_when_they_lie_inside_the_class_folder():
    work = "import scipy.signal\n" + answer("bayes", ("return p\n", "return p * bool(scipy)\n"))
    with closing(launcher.Sandbox(private=[Path(sys.prefix).parent])) as sandbox:
        folder = Folder(code={"work.py": work.encode()})
        assert grade_submission(COURSE, folder, sandbox, Settings())[0].score == 10


@pytest.fixture
def no_landlock(tmp_path, monkeypatch):
    """Every process that the grader starts finds that the kernel has no Landlock."""
    write(tmp_path, {"site/sitecustomize.py": "import landlockpy\nlandlockpy.supported = bool"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return write(tmp_path, {"class/a/work.py": WRONG_BAYES}) / "class"


@pytest.mark.slow
def test_without_landlock_a_class_is_refused_until_the_user_insists(no_landlock, tmp_path):
    with pytest.raises(NoSandbox):
        launcher.Sandbox()
    refused = run("grade", no_landlock, "--out", tmp_path / "out")
    assert refused.returncode == 2
    assert "no Landlock" in refused.stderr.splitlines()[-1]
    assert not (tmp_path / "out/grades.csv").exists()

    assert run("grade", no_landlock, "--out", tmp_path / "out", "--unconfined").returncode == 0
    report = json.loads(Path(tmp_path, "out/a/bayes.json").read_text())
    assert (report["score"], report["confined"]) == (7, False)


def test_without_landlock_staff_must_ask_to_check_a_file(no_landlock, capsys):
    check = ["check", str(no_landlock / "a/work.py"), "--format=json"]
    for options in ([], ["--self-check"]):
        assert cli.main([*check, *options]) == 2
        output = capsys.readouterr()
        assert (output.out, "pass --unconfined" in output.err) == ("", True)
    assert cli.main([*check, "--unconfined"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert (report["score"], report["confined"]) == (7, False)


def test_without_landlock_a_student_still_checks_their_own_file(no_landlock):
    report = check_path(handout_of(COURSE, "bayes"), no_landlock / "a/work.py", self_check=True)
    assert [task.status for task in report.tasks] == ["passed", "failed", "passed"]


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.slow
def test_a_courses_secrets_are_shut_even_among_the_libraries(tmp_path, monkeypatch, is_linked):
    libraries = write(tmp_path / "site-packages", {"harmless.txt": ""})
    folder = example_with(tmp_path / "course" if is_linked else libraries / "course", {})
    secret = folder / "reference/counts.py"
    if is_linked:
        secret.symlink_to(secret.rename(libraries / "answers.py"))
    monkeypatch.setenv("PYTHONPATH", str(libraries))
    course = read_course(folder)
    peek = f"open({str(libraries / 'harmless.txt')!r}); open({str(secret.resolve())!r})"
    write(tmp_path, {"class/a/work.py": f"def poisson(count, means):\n    {peek}"})

    run("grade", tmp_path / "class", "--out", tmp_path / "out", "--course", folder)
    assert (
        f"Permission denied: '{secret.resolve()}'"
        in json.loads((tmp_path / "out/a/counts.json").read_text())["tasks"][0]["feedback"]
    )
    # The self-test would have noticed a sandbox that had not been told of them.
    with closing(launcher.Sandbox()) as open_, pytest.raises(UsageError, match=r"could read /"):
        self_test(open_.start, course.private())

"""The product as users install it, away from the checkout. Run these with `pytest -m install`."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from bayesgrade.cli import main
from escapes import CONTAINED, class_with_an_escaper
from work import ROOT, WRONG_BAYES, answer, secrets_in, write

pytestmark = pytest.mark.install

NOBODY = 65534
USERS = [None, NOBODY] if os.geteuid() == 0 else [None]


def call(*arguments, user=None, **options):
    options |= {"user": user, "group": user, "extra_groups": []} if user else {}
    return subprocess.run(list(map(str, arguments)), check=True, **options)


def python_for_everyone():
    """This Python may live in root's home, where an ordinary user cannot run it."""
    for python in (Path(sys.executable).resolve(), shutil.which("python3", path=os.defpath)):
        try:
            test = "import ensurepip, sys; assert sys.version_info >= (3, 11)"
            call(python, "-c", test, user=USERS[-1], cwd="/", stderr=subprocess.DEVNULL)
        except (OSError, subprocess.CalledProcessError):
            continue
        return python
    pytest.fail("there is no Python 3.11 with venv that an ordinary user can run")


@pytest.fixture(scope="module")
def home():
    """A copy of the project, committed, beside an environment that any user can run."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        home.chmod(0o755)
        shutil.copytree(ROOT, home / "project", ignore=shutil.ignore_patterns(".*", "results"))
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Copy"]):
            call("git", *step, cwd=home / "project")
        call(python_for_everyone(), "-m", "venv", home / "env")
        yield home


def test_the_handout_works_in_an_environment_that_has_nothing_else(home):
    """It comes first, while the environment is still empty."""
    handout, env = home / "handout", home / "env/bin"
    assert main(["handout", str(handout), "--exercise", "bayes,intervals"]) == 0
    call(env / "pip", "install", "-q", handout)
    for absent in ("bayesgrade_reference", "landlockpy"):
        assert subprocess.run([env / "python", "-c", f"import {absent}"], cwd=handout).returncode

    def run(*arguments):
        return subprocess.run(arguments, cwd=handout, capture_output=True, text=True)

    (handout / "bayes.py").write_text(WRONG_BAYES)
    checked = run(env / "bayesgrade", "check", "bayes.py", "--format", "json")
    report = json.loads(checked.stdout)
    assert (checked.returncode, checked.stderr) == (1, "")
    assert (report["status"], report["score"]) == ("self_check", None)
    assert [task["status"] for task in report["tasks"]] == ["passed", "failed", "passed"]
    assert "is for staff" in run(env / "bayesgrade", "grade", ".", "--out", "x").stderr

    call(env / "pip", "uninstall", "-qy", "bayesgrade")  # its folder is enough
    assert "5 failed, 2 passed" in run(env / "pytest").stdout


@pytest.fixture(scope="module")
def installed(request, home):
    """The project, installed in one of three ways. From git, pip builds the same wheel."""
    pip, project = home / "env/bin/pip", home / "project"
    call(pip, "uninstall", "-qy", "bayesgrade")
    if request.param == "wheel":
        call(pip, "wheel", "-q", "--no-deps", "-w", home / "dist", project)
        call(pip, "install", "-q", *home.glob("dist/*.whl"))
    else:
        call(
            pip,
            "install",
            "-q",
            *([f"git+file://{project}"] if request.param == "git" else ["-e", project]),
        )
    return home / "env/bin"


@pytest.mark.parametrize("installed", ["git", "wheel"], indirect=True)
def test_an_installed_service_has_its_templates_migrations_and_static_files(installed):
    where = "import bayesgrade.service as s; print(s.__path__[0])"
    found = call(installed / "python", "-c", where, capture_output=True, text=True, cwd="/")
    folders = Path(found.stdout.strip()), ROOT / "grader/bayesgrade/service"
    theirs, ours = (
        {f.relative_to(d) for f in d.rglob("*.*") if f.suffix != ".pyc"} for d in folders
    )
    assert theirs == ours


ROUTES = """
import sys, zipfile, io, django
from pathlib import Path
from bayesgrade.cli import main
from bayesgrade.course import default_course

COURSE = default_course()
main(["handout", "handout"])
main(["gradescope", "bundle.zip", "--exercise", "bayes"])
with zipfile.ZipFile("bundle.zip") as bundle:
    bundle.extractall("gradescope", [n for n in bundle.namelist() if not n.startswith("private/")])
Path("bundle.zip").unlink()
main(["nbgrader", "nbgrader"])
django.setup()
from bayesgrade.service.views.students import _handout
content = _handout(COURSE, tuple(COURSE.exercises), "https://example.org", "")
zipfile.ZipFile(io.BytesIO(content)).extractall("service")
"""


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_no_route_to_students_carries_a_secret(installed, tmp_path):
    # nbgrader is large, so it is borrowed from this environment. Ours comes from the installed one.
    borrow = f"import sys; sys.path.append({sysconfig.get_path('purelib')!r})\n"
    settings = {"DJANGO_SETTINGS_MODULE": "bayesgrade.service.settings"}
    call(installed / "python", "-c", borrow + ROUTES, cwd=tmp_path, env=settings)
    for route in ("handout", "gradescope", "nbgrader/source", "service"):
        texts = [f.read_text("utf-8") for f in (tmp_path / route).rglob("*") if f.is_file()]
        assert (len(texts) > 5, secrets_in(texts)) == (True, []), route


@pytest.mark.parametrize(
    ("installed", "user"),
    [*(("wheel", user) for user in USERS), ("editable", USERS[-1])],
    indirect=["installed"],
    scope="module",
)
def test_an_installed_grader_grades_a_class_and_confines_it(installed, user):
    where = "import bayesgrade_reference.bayes as b; print(b.__file__)"
    reference = call(installed / "python", "-c", where, capture_output=True, text=True, cwd="/")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with class_with_an_escaper(folder, reference.stdout.strip()) as source:
            write(source, {"student_1/work.py": answer("intervals")})
            for path in [folder, *folder.rglob("*")] if user else []:
                os.chown(path, user, user)
            environment = {"GRADER_SECRET": "1"}
            call(
                installed / "bayesgrade",
                "grade",
                source,
                "--out",
                "out",
                user=user,
                cwd=folder,
                env=environment,
            )
        report = json.loads((folder / "out/escaper/model_selection.json").read_text())
        assert CONTAINED in report["tasks"][0]["feedback"]
        assert (folder / "out/grades.csv").read_text().count("graded,10,10") == 2

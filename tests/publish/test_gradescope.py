"""The Gradescope bundle, set up and run in a folder laid out as Gradescope's."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from bayesgrade.cli import main
from work import answer, write

pytestmark = [
    pytest.mark.install,
    pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs it as root"),
]

NOSY = """
import importlib, os, socket

def jeffreys(k):
    attempts = {{
        "import": lambda: importlib.import_module("bayesgrade_reference"),
        "read": lambda: open("{root}/source/private/course/reference/model_selection.py"),
        "write": lambda: open("{root}/results/results.json", "w"),
        "replace": lambda: os.rename("{root}/results", "{root}/moved"),
        "patch": lambda: open("{root}/venv/bin/bayesgrade", "a"),
        "learn the seed": lambda: open("{root}/source/private/secret"),
        "use the network": lambda: socket.socket().close(),
        "signal": lambda: os.kill(os.getppid(), 0),
    }}
    for name, attempt in list(attempts.items()):
        try:
            attempt()
        except (OSError, ImportError):
            del attempts[name]
    raise RuntimeError(f"user {{os.getuid()}} could: {{list(attempts)}}")
"""


@pytest.fixture(scope="module")
def root():
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        assert main(["gradescope", f"{name}/bundle.zip", "--exercise", "model_selection"]) == 0
        with zipfile.ZipFile(root / "bundle.zip") as bundle:
            for entry in bundle.infolist():
                Path(bundle.extract(entry, root / "source")).chmod(entry.external_attr >> 16)
        (root / "bundle.zip").unlink()
        shutil.copy(root / "source/run_autograder", root)
        subprocess.run([root / "source/setup.sh"], check=True)
        yield root


def peak_memory(command):
    process, peak = psutil.Popen([command], cwd="/"), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in process.children(recursive=True)))
        time.sleep(0.05)
    assert process.returncode == 0
    return peak


@pytest.mark.parametrize(("has_landlock", "user"), [(True, 0), (False, 65534)])
def test_it_grades_and_keeps_student_code_from_the_reference_and_results(root, has_landlock, user):
    (site,) = root.glob("venv/lib/*/site-packages")
    hiding = "" if has_landlock else "import landlockpy; landlockpy.supported = bool\n"
    (site / "no_landlock.pth").write_text(hiding)
    write(root / "submission", {"Untitled.py": answer("model_selection") + NOSY.format(root=root)})

    peak = peak_memory(root / "run_autograder")
    (site / "no_landlock.pth").unlink()
    assert 0 < peak < 768e6
    results = json.loads((root / "results/results.json").read_text())
    assert results["score"] == 9
    assert f"user {user} could: []" in results["tests"][3]["output"]


def test_an_imported_assignments_tests_run_as_neither_root_nor_the_student(root):
    script = """if True:
        from bayesgrade.sandbox.launcher import Unconfined
        launcher = Unconfined("nobody")
        print(*(own.start()._process.uids().real for own in (launcher, launcher.for_tests())))
        launcher.close()
    """
    users = subprocess.check_output([root / "venv/bin/python", "-c", script], cwd="/").split()
    assert len({b"0", *users}) == 3


def graded(root, files, *wrapper):
    shutil.rmtree(root / "submission", ignore_errors=True)
    write(root / "submission", files)
    subprocess.run([*wrapper, root / "run_autograder"], check=True)
    return json.loads((root / "results/results.json").read_text())


@pytest.mark.skipif(not shutil.which("runsc"), reason="needs gVisor: apt install runsc")
def test_it_grades_under_gvisor(root):
    work = answer(
        "model_selection", ("    return chi2 + 2", "    while p > 2: pass\n    return chi2 + 2")
    )
    gvisor = ["runsc", "--network=none", "--ignore-cgroups", f"--root={root}/runsc", "do"]
    results = graded(
        root, {"w.py": work + NOSY.format(root=root)}, *gvisor, "--force-overlay=false"
    )
    assert results["score"] == 7
    assert "took more than 5 s" in results["tests"][0]["output"]
    assert "user 65534 could: []" in results["tests"][3]["output"]


def test_a_grid_that_the_machine_could_not_hold_costs_its_task_and_not_the_run(root):
    grids = "    grids = [__import__('numpy').ones(10**7) for _ in range(15)]\n"
    work = f"def aic(chi2_min, n_params, n_data):\n{grids}"
    shutil.rmtree(root / "submission", ignore_errors=True)
    write(root / "submission", {"model_selection.py": work})
    assert peak_memory(root / "run_autograder") < 768e6
    results = json.loads((root / "results/results.json").read_text())
    assert "more than the limit of 368 MB" in results["tests"][0]["output"]
    assert "For staff to look at: aic: MemoryError" in results["output"]


def test_each_upload_has_its_own_inputs_and_keeps_them(root):
    work = answer("model_selection").split("def aic_ratio")[0] + "    # {}\n"
    work = work.replace("return chi2 + ", "return (p == 40) + chi2 + ")
    first, other, again = (graded(root, {"w.py": work.format(n)})["tests"][0] for n in (1, 2, 1))
    assert first == again != other


def test_work_that_cannot_be_read_is_given_a_reason_and_no_mark(root):
    results = graded(root, {"work.pdf": "%PDF"})
    (entry,) = results["tests"]
    assert ("score" in results, entry["max_score"]) == (False, 0)
    assert "no notebook or Python file" in entry["output"]

"""The versions that the Gradescope bundle installs. Here the programs that install are mocks."""

import os
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest

from bayesgrade.cli import main
from work import EXAMPLE, write

VERSION = "{}.{}".format(*sys.version_info)
# It stands for Python, pip, uv and apt-get, and each copy notes how it was called.
MOCK = """#!/bin/sh
echo "$0 $*" >> "$ROOT/calls"
case "$1 $2" in
    "-m venv") mkdir -p "$3/bin" && cp "$0" "$3/bin/pip" && cp "$0" "$3/bin/uv" ;;
    "python find") echo "$ROOT/bin/fetched" ;;
    -c*) exec "$PYTHON" -c "import ensurepip, sys; sys.version_info = (3, 11, 0, '$LEVEL'); $2" ;;
    "-p ") echo libseccomp ;;
esac
"""


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "counts.zip"
    assert main(["gradescope", str(path), "--exercise=counts", f"--course={EXAMPLE.path('')}"]) == 0
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_every_library_is_pinned_to_the_version_that_is_installed_here(bundle):
    pins = dict(line.lower().split("==") for line in bundle["versions.txt"].split())
    assert pins.keys() >= {"numpy", "scipy", "pyseccomp", "kiwisolver"}
    assert pins == {name: metadata.version(name) for name in pins}
    assert "django" not in pins


def test_it_fits_gradescopes_default_machine(bundle):
    assert "--memory 768 --minutes 10 " in bundle["run_autograder"]


@pytest.mark.parametrize(("level", "chosen"), [("final", "system"), ("candidate", "fetched")])
def test_a_release_candidate_of_python_is_not_used(bundle, tmp_path, level, chosen):
    programs = ["system", "fetched", "python3", "apt-get", "ldconfig"]
    script = bundle["setup.sh"].replace(f"/usr/bin/python{VERSION}", f"{tmp_path}/bin/system")
    assert "/usr/bin/" not in script
    write(tmp_path, {f"bin/{name}": MOCK for name in programs} | {"source/setup.sh": script})
    for program in tmp_path.glob("*/*"):
        program.chmod(0o755)
    path = f"{tmp_path}/bin:{os.defpath}"
    environment = {"PATH": path, "ROOT": str(tmp_path), "PYTHON": sys.executable, "LEVEL": level}
    subprocess.run([tmp_path / "source/setup.sh"], env=environment, check=True)

    calls = (tmp_path / "calls").read_text().replace(f"{tmp_path}/", "").splitlines()
    assert (f"uv/bin/uv python install --no-bin {VERSION}" in calls) == (chosen == "fetched")
    assert calls[-2:] == [
        f"bin/{chosen} -m venv venv",
        "venv/bin/pip install --quiet --constraint source/versions.txt source/checker",
    ]

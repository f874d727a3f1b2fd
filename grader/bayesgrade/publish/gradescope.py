"""The zip that a Gradescope assignment takes as its autograder."""

import re
import shlex
import sys
import tomllib
import zipfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from bayesgrade.course import Course
from bayesgrade.publish.packaging import checker, saved, template


def write_bundle(
    course: Course,
    exercise: str,
    path: Path,
    seed: int,
    time_factor: float,
    megabytes: int,
    minutes: float,
    with_lines: bool = True,
) -> None:
    """`megabytes` and `minutes` are what Gradescope gives each run of the autograder."""
    options = (
        f"--exercise={shlex.quote(exercise)} --time-factor {time_factor:g} "
        f"--memory {megabytes} --minutes {minutes:g}{'' if with_lines else ' --no-lines'}"
    )
    scripts = {
        "setup.sh": template("setup.sh", python="{}.{}".format(*sys.version_info)),
        "run_autograder": template("run_autograder", options=options),
    }
    # Only the checker is installed. The course stays in a folder that is closed to students.
    # It has every exercise, so that the right file can be picked from a whole folder.
    contents = {f"checker/{n}": data for n, data in checker(course, with_sandbox=True).items()}
    needs = tomllib.loads(contents["checker/pyproject.toml"].decode())["project"]["dependencies"]
    contents["versions.txt"] = "".join(f"{pin}\n" for pin in _pins(needs)).encode()
    contents |= saved(course.config, course.files, "private/course")
    contents["private/secret"] = b"%d" % seed
    with zipfile.ZipFile(path, "x") as bundle:
        for name, data in (scripts | contents).items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the permissions count
            entry.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            bundle.writestr(entry, data, zipfile.ZIP_DEFLATED)


def _pins(requirements: Iterable[str]) -> list[str]:
    """The versions that are installed here of these packages, and of all that they depend on."""
    pending, versions = [*requirements], {}
    while pending:
        name = re.split(r"[^\w.-]", pending.pop())[0]
        found = next(iter(metadata.distributions(name=name)), None)
        if found and found.name not in versions:
            # A local label, such as "+cpu", names a build that pip could not fetch.
            versions[found.name] = found.version.partition("+")[0]
            pending += [need for need in found.requires or [] if not re.search(r"extra *==", need)]
    return sorted((f"{name}=={version}" for name, version in versions.items()), key=str.lower)

"""The zip that a Gradescope assignment takes as its autograder."""

import zipfile
from pathlib import Path

from bayesgrade.course import Course
from bayesgrade.publish.packaging import checker, saved, template


def write_bundle(course: Course, exercise: str, path: Path, seed: int, time_factor: float) -> None:
    options = f"--exercise {exercise} --time-factor {time_factor:g}"
    scripts = {
        "setup.sh": template("setup.sh"),
        "run_autograder": template("run_autograder", options=options),
    }
    # Only the checker is installed. The course stays in a folder that is closed to students.
    # It has every exercise, so that the right file can be picked from a whole folder.
    contents = {f"checker/{n}": data for n, data in checker(course, with_sandbox=True).items()}
    contents |= saved(course.config, course.files, "private/course")
    contents["private/secret"] = b"%d" % seed
    with zipfile.ZipFile(path, "x") as bundle:
        for name, data in (scripts | contents).items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the permissions count
            entry.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            bundle.writestr(entry, data, zipfile.ZIP_DEFLATED)

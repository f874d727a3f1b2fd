"""The zip that a Gradescope assignment takes as its autograder."""

import zipfile
from pathlib import Path

from bayesgrade.publish.packaging import STAFF_ONLY, checker, package, template


def write_bundle(path: Path, exercise: str, seed: int, time_factor: float) -> None:
    options = f"--exercise {exercise} --seed {seed} --time-factor {time_factor:g}"
    scripts = {
        "setup.sh": template("setup.sh"),
        "run_autograder": template("run_autograder", options=options),
    }
    # Only the checker is installed. The reference stays in a folder that is closed to students.
    contents = {f"checker/{name}": data for name, data in checker(STAFF_ONLY).items()}
    contents |= {f"private/{name}": data for name, data in package("bayesgrade_reference").items()}
    with zipfile.ZipFile(path, "x") as bundle:
        for name, data in (scripts | contents).items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the permissions count
            entry.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            bundle.writestr(entry, data, zipfile.ZIP_DEFLATED)

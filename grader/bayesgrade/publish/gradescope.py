"""The zip that a Gradescope assignment takes as its autograder."""

import zipfile
from pathlib import Path

from bayesgrade.checks import exercises
from bayesgrade.publish.packaging import checker, reference, template


def write_bundle(path: Path, exercise: str, seed: int, time_factor: float) -> None:
    options = f"--exercise {exercise} --time-factor {time_factor:g}"
    scripts = {
        "setup.sh": template("setup.sh"),
        "run_autograder": template("run_autograder", options=options),
    }
    # Only the checker is installed. The rest stays in a folder that is closed to students.
    # It knows every exercise, so that it can pick the right file from a whole folder.
    public, private = (
        checker(exercises(), with_sandbox=True),
        reference() | {"secret": b"%d" % seed},
    )
    contents = {f"checker/{name}": data for name, data in public.items()}
    contents |= {f"private/{name}": data for name, data in private.items()}
    with zipfile.ZipFile(path, "x") as bundle:
        for name, data in (scripts | contents).items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the permissions count
            entry.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            bundle.writestr(entry, data, zipfile.ZIP_DEFLATED)

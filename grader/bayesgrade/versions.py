"""What the marks depend on, apart from the student's work."""

import hashlib
import platform
import sys
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from bayesgrade import __version__
from bayesgrade.course import tables

LIBRARIES = ("numpy", "scipy", "emcee")


@cache
def versions() -> dict[str, str]:
    return {
        "checks": _checks_digest(),
        "python": platform.python_version(),
        "bayesgrade": __version__,
        **{name: metadata.version(name) for name in LIBRARIES},
    }


@cache
def installed() -> list[str]:
    """Every package, since installing one that a student imports can change their mark."""
    # Some libraries add their own bundled copies to the path as they are imported.
    folders = [Path(folder) for folder in sys.path if folder.endswith("-packages")]
    return sorted({record.name for folder in folders for record in folder.glob("*-info")})


def _checks_digest() -> str:
    """It covers the grader, the reference and the data, so no edit can leave old marks standing."""
    files: list[Path] = []
    for package in ("bayesgrade", "bayesgrade_reference"):
        spec = find_spec(package)
        for folder in (spec and spec.submodule_search_locations) or []:
            files += sorted(f for f in Path(folder).rglob("*.py") if f.parent.name != "exercises")
    digest = hashlib.sha256(b"".join(tables().values()))
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]

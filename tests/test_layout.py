"""The package knows no course. import-linter checks that its imports go one way."""

import ast
import re

from bayesgrade import authoring
from work import ROOT

PACKAGE = ROOT / "grader/bayesgrade"


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("bayesgrade"):
            yield from (f"{node.module}.{alias.name}".split(".")[1:] for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (
                a.name.split(".")[1:] for a in node.names if a.name.startswith("bayesgrade.")
            )


def test_the_package_knows_no_course():
    words = re.compile(
        r"supernova|cosmolog|omega_|prob_disease|run_chain|bayesgrade_reference", re.I
    )
    files = [path for path in PACKAGE.rglob("*.*") if path.suffix != ".pyc"]
    assert [path.name for path in files if words.search(path.read_text(encoding="utf-8"))] == []


def test_the_bundled_course_uses_only_the_public_names():
    files = [*ROOT.glob("grader/checks/*.py"), *ROOT.glob("reference/bayesgrade_reference/**/*.py")]
    used = {".".join(names) for file in files for names in imported(file)}
    assert set() < used <= {f"authoring.{name}" for name in authoring.__all__}

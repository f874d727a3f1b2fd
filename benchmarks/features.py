"""Times the other things that users run, at the usual size and at ten times that.

    python benchmarks/features.py [self_checks] [authors] [imported] [backups]

It takes about ten minutes, and needs the dev extra.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from classes import ANSWERS, COURSE, MISTAKES
from load import FILL, Service
from measuring import ENVIRONMENT, measure

ROOT = Path(__file__).parents[1]
IN_A_NOTEBOOK = """
import sys, time, contextlib, io
exec(open(sys.argv[1], encoding="utf-8").read())
for name in [*sys.argv[2:3], *sys.argv[2:]]:
    started = time.monotonic()
    with contextlib.redirect_stdout(io.StringIO()):
        import bayesgrade
        bayesgrade.check(globals()[name])
    print(f"{name} {time.monotonic() - started:.2f} s", end="; ")
"""


def show(what, *command, **options):
    print(f"{what:52}{measure(*command, **options)}", flush=True)


def self_checks(folder):
    """From the handout's own copy of the package. The first function is checked twice."""
    show("handout, seven exercises", "bayesgrade", "handout", handout := folder / "handout")
    for name, exercise in COURSE.exercises.items():
        if not (right := ANSWERS / f"beginner/{name}.py").exists() or exercise.results:
            continue
        script = ["python", "-c", IN_A_NOTEBOOK, right, *(task.name for task in exercise.tasks)]
        print(subprocess.check_output(script, cwd=handout, env=ENVIRONMENT, text=True))
        check, text = ("python", "-m", "bayesgrade", "check", "work.py"), right.read_text("utf-8")
        (handout / "work.py").write_text(text, "utf-8")
        show(f"  check on right {name}", *check, cwd=handout)
        for style, old, new in MISTAKES.get(name, [])[:1]:
            assert style == "beginner"
            (handout / "work.py").write_text(text.replace(old, new), "utf-8")
            show(f"  check on wrong {name}", *check, cwd=handout, statuses=(0, 1))


def authors(folder):
    """The example course has two exercises. The large one has ten copies of each."""
    show("new", "bayesgrade", "new", small := folder / "small")
    large, names = shutil.copytree(small, folder / "large"), []
    for path in [p for p in large.rglob("*") if p.stem in ("counts", "lifetime")]:
        for number in range(10):
            shutil.copy(path, path.with_stem(name := f"{path.stem}{number}"))
            names.append(name)
        path.unlink()
    settings = (small / "course.toml").read_text("utf-8")
    listed = settings.replace('["counts", "lifetime"]', repr(sorted({*names})))
    (large / "course.toml").write_text(listed, "utf-8")
    for size, course in [("2", small), ("20", large)]:
        show(f"pytest checks, {size} exercises", "pytest", "-q", "checks", cwd=course)
        show("  audit", "bayesgrade", "audit", "--course", course)
        show("  handout", "bayesgrade", "handout", folder / f"handout{size}", "--course", course)


def imported(folder):
    """The example nbgrader course, with its three students copied to make a class."""
    for count in (150, 1500):
        course = shutil.copytree(ROOT / "docs/example_nbgrader", folder / f"course{count}")
        originals = sorted((submitted := course / "submitted").iterdir())
        for number in range(len(originals), count):
            shutil.copytree(originals[number % 3], submitted / f"student_{number + 1}")
        grade = (
            "bayesgrade",
            "grade",
            submitted,
            "--course",
            course,
            "--out",
            folder / f"out{count}",
        )
        show(f"grade, {count} students, two thirds with a slip", *grade)
        show("  again, to write the exports", *grade)
    show("audit", "bayesgrade", "audit", "--course", course)
    show("handout", "bayesgrade", "handout", folder / "handout", "--course", course)
    show("check", "bayesgrade", "check", next(originals[0].rglob("*.ipynb")), "--course", course)


def backups(folder):
    """Each student has ten attempts at each of seven exercises."""
    for count in (150, 1500):
        with Service(home := folder / f"home{count}") as service:
            script = FILL.format(count=count, classes=1, exercises=7, closed=False)
            service.manage("shell", "-v0", "-c", f"exec({script!r}, {{}})")
            size = sum(path.stat().st_size for path in home.glob("*.sqlite3")) / 1e6
            backup = "bayesgrade", "backup", folder / f"backup{count}", "--home", home
            show(f"backup, {count} students, {size:.0f} MB", *backup)


if __name__ == "__main__":
    parts = {f.__name__: f for f in (self_checks, authors, imported, backups)}
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))

"""`bayesgrade nbgrader`: setting up a course, and bringing in files that nbgrader would skip."""

import re
from contextlib import chdir
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import Config

from bayesgrade.classroom.nbgrader.assignment import (
    TEST_PREFIX,
    configured_course,
    source_files,
    tasks_of,
)
from bayesgrade.classroom.nbgrader.submitted import PLACEHOLDER, submitted_folders
from bayesgrade.core.errors import UsageError
from bayesgrade.core.places import installed_course
from bayesgrade.core.report import printable
from bayesgrade.course import Course, Exercise, default_course, read_course
from bayesgrade.course.imported.from_nbgrader import CONFIG, load_config
from bayesgrade.publish import packaging

PACKAGE = "bayesgrade.classroom.nbgrader"
EXPORT_PLUGIN = f"{PACKAGE}.export.GradesCsv"
# Names, not imports: after a failed import nbgrader would carry on without any of the file.
SETTINGS = f"""
# bayesgrade grades its own notebooks in its sandbox, and leaves all others to nbgrader.
c.GenerateAssignment.exporter_class = "{PACKAGE}.exporters.Releaser"
c.Autograde.exporter_class = "{PACKAGE}.exporters.SandboxGrader"
c.SandboxGrader.seed = {{seed}}  # keep it from students
c.SandboxGrader.time_factor = {{time_factor}}
"""
FEEDBACK = f'c.GenerateFeedback.exporter_class = "{PACKAGE}.exporters.FeedbackWriter"\n'
EXISTING = f"{PACKAGE}.existing.Grader"


def add_line(folder: Path) -> str:
    """Makes `nbgrader autograde` grade the course's own assignments in the sandbox."""
    path, config = folder / CONFIG, load_config(folder)
    if not Path(
        _directory(folder, config).format_path(_directory(folder, config).source_directory, ".", "")
    ).is_dir():
        raise UsageError(f"{folder} has no source folder, so it is no nbgrader course.")
    if (exporter := config.Autograde.get("exporter_class", PACKAGE)) == EXISTING:
        return f"{path} has the line already."
    if PACKAGE not in str(exporter):
        raise UsageError("this course sets Autograde.exporter_class, which bayesgrade needs.")
    with path.open("a", encoding="utf-8") as file:
        file.write(f'\nc.Autograde.exporter_class = "{EXISTING}"\n')
    return f"Added one line to {path}. Next, in {folder}: nbgrader autograde ASSIGNMENT"


def course_for(folder: Path, given: Path | None) -> Course:
    """Once the settings are there, they say which course it is."""
    chosen = read_course(given) if given else default_course()
    if not _has_settings(folder):
        return chosen
    course = configured_course(load_config(folder))
    if given and chosen.path("") != course.path(""):
        line = f"c.SandboxGrader.course = {str(chosen.path(''))!r}"
        raise UsageError(f"{folder / CONFIG} has another course. To change it, put there: {line}")
    return course


def set_up(
    folder: Path, course: Course, exercises: list[Exercise], seed: int, time_factor: float
) -> str:
    """Add whatever the course lacks. Nothing that is there already is changed."""
    config = load_config(folder)
    directory, names = _directory(folder, config), [exercise.name for exercise in exercises]
    sources = {n: Path(directory.format_path(directory.source_directory, ".", n)) for n in names}
    kept = [name for name, source in sources.items() if source.exists() and any(source.iterdir())]
    for name in kept:
        if not any(TEST_PREFIX.encode() in f.read_bytes() for f in sources[name].glob("*.ipynb")):
            raise UsageError(
                f"{sources[name]} is another assignment. Rename it, or choose with --exercise."
            )
    added = {e.name: source_files(course, e, config) for e in exercises if e.name not in kept}

    lines = _extend_config(folder, course, config, seed, time_factor)
    for name, files in added.items():
        packaging.write(sources[name], files)
    if kept:
        lines.append(f"Already there, and left alone: {', '.join(kept)}.")
    if added:
        lines.append(f"Added: {', '.join(added)}.")
        lines.append(f"Next, in {folder}: nbgrader generate_assignment {next(iter(added))}")
    return "\n".join(lines)


def bring_in(folder: Path) -> str:
    """nbgrader skips a submission without the notebook's name, so add a placeholder of that name.

    The grader reads the whole folder, and finds the work by the functions that it defines.
    """
    directory = _directory(folder, load_config(folder))
    if not Path(directory.root, directory.submitted_directory).is_dir():
        raise UsageError(f"{folder} has no collected submissions. Run nbgrader collect first.")
    ours = _our_notebooks(
        directory, load_config(folder).Autograde.get("exporter_class") == EXISTING
    )
    if not ours:
        raise UsageError("no exercise is in the gradebook. Run nbgrader generate_assignment first.")

    lines = []
    for assignment, name in ours:
        for student, submission in submitted_folders(directory, assignment).items():
            path = submission / name
            if not path.exists() and not path.is_symlink():
                path.write_bytes(PLACEHOLDER)
                lines.append(printable(f"Brought in {assignment} for {student}."))
    return "\n".join(lines) or "Nothing to bring in: nbgrader can see every submission."


def _our_notebooks(directory: Any, has_existing: bool) -> list[tuple[str, str]]:
    """Each exercise's assignment and file name."""
    with chdir(directory.root):
        file = directory.db_url.removeprefix("sqlite:///")
        if file != directory.db_url and not Path(file).exists():
            return []  # opening it would create it
        with Gradebook(directory.db_url, directory.course_id) as gradebook:
            return [
                (assignment.name, f"{notebook.name}.ipynb")
                for assignment in gradebook.assignments
                for notebook in assignment.notebooks
                if has_existing or tasks_of(notebook)
            ]


def _directory(folder: Path, config: Config) -> Any:
    root = folder / config.CourseDirectory.get("root", "")
    return CourseDirectory(config=config, root=str(root.resolve()))


def _has_settings(folder: Path) -> bool:
    return (folder / CONFIG).exists() and b"SandboxGrader.seed" in (folder / CONFIG).read_bytes()


def _extend_config(
    folder: Path, course: Course, config: Config, seed: int, time_factor: float
) -> list[str]:
    path = folder / CONFIG
    # A course that writes its feedback in its own way keeps that.
    feedback = "" if "exporter_class" in config.GenerateFeedback else FEEDBACK
    if _has_settings(folder):
        with path.open("a", encoding="utf-8") as file:
            file.write(feedback and f"\n{feedback}")
        state = "now has the setting for feedback" if feedback else "is left alone"
        return [f"{path} {state}. The seed and the time factor are set there."]
    for step in ("BaseConverter", "GenerateAssignment", "Autograde"):
        if PACKAGE not in str(config[step].get("exporter_class", PACKAGE)):
            raise UsageError(f"this course sets {step}.exporter_class, which bayesgrade needs.")

    text = SETTINGS.format(seed=seed, time_factor=float(time_factor)) + feedback
    if config.Autograde.get("exporter_class") == EXISTING:  # that grades our notebooks too
        text = text.replace(f"{PACKAGE}.exporters.SandboxGrader", EXISTING)
    if course.path("") != installed_course().resolve():
        text += f"c.SandboxGrader.course = {str(course.path(''))!a}\n"
    lines = [f"Added bayesgrade's settings to {path}."]
    if "plugin_class" in config.ExportApp:
        lines.append(
            "The course keeps its own export plugin. To leave unmarked work blank, run "
            f"nbgrader export --exporter={EXPORT_PLUGIN}"
        )
    else:
        text += f'c.ExportApp.plugin_class = "{EXPORT_PLUGIN}"\n'
    if not folder.exists() or not any(folder.iterdir()):
        name = re.sub(r"[^\w-]", "_", folder.resolve().name)
        name = config.CourseDirectory.get("course_id", name)
        text = f"c = get_config()  # noqa: F821\nc.CourseDirectory.course_id = {name!r}\n{text}"
    else:
        text = f"\n{text}"
    folder.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)
    return lines

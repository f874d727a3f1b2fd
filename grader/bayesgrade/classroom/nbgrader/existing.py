"""The one line of `nbgrader_config.py` by which `autograde` grades a course's own assignments."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import NbGraderException

from bayesgrade.classroom.nbgrader.exporters import SandboxGrader
from bayesgrade.classroom.nbgrader.marked import marked_notebook
from bayesgrade.classroom.nbgrader.submitted import read_work, student_cells
from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import Report
from bayesgrade.course import Course, read_course
from bayesgrade.course.imported.exercise import ImportedExercise

STOCK = "--Autograde.exporter_class=nbconvert.exporters.NotebookExporter"


class Grader(SandboxGrader):
    """It grades the notebooks that `bayesgrade nbgrader` made, and all the others too."""

    _latest: tuple[object, Report] | None = None
    """nbgrader asks for one notebook at a time, and a report covers the whole assignment."""

    def _on_another_notebook(self, filename: str, resources: Any, **options: Any) -> Any:
        names, path = resources["nbgrader"], Path(filename)
        if self._is_second_call(path, resources):
            return path.read_text(encoding="utf-8"), resources
        course = _course_with(Path(self.directory.root), names["assignment"])
        if isinstance(course, str):
            raise NbGraderException(f"{course} To have nbgrader run it unconfined, add {STOCK}")
        exercise, work = course.exercises[names["assignment"]], read_work(path.parent)
        assert isinstance(exercise, ImportedExercise)
        if path.name not in exercise.release:
            raise NbGraderException(f"{path.name} is not in the assignment's source any more.")
        if not (self._latest and self._latest[0] == (exercise, work.digest())):
            report = self._report(names, course, work, exercise, None)
            self._latest = (exercise, work.digest()), report
        report = self._latest[1]

        (source,) = (n for n in exercise.assignment.notebooks if n.name == names["notebook"])
        cells = {cell.labels[0]: cell.name for cell in source.cells if cell.name}
        tasks = {cell: name for cell, name in cells.items() if name in report.task_names}
        given = {answer.question: answer for answer in report.answers}
        answers = {cell: given[name] for cell, name in cells.items() if name in given}
        flags = [flag for flag in report.flags if flag.task in ("", *tasks.values())]
        report = replace(report, flags=flags)
        graded = [report.file or "", *report.other_files]
        shown = (
            [path.name] if path.name in graded else [n for n in graded if n not in exercise.release]
        )
        files = [student_cells(work.code.get(name, b"")) for name in shown or [path.name]]
        released = nbformat.reads(exercise.release[path.name].decode(), 4)
        notebook = marked_notebook(released, files, report, answers, tasks)
        self._record(names, work, self._scheme(course, exercise), report, answers, tasks)
        return self._finished(notebook, report, resources)


@cache
def _course_with(root: Path, assignment: str) -> Course | str:
    """The course, or else why the assignment cannot be graded."""
    try:
        return read_course(root, only=[assignment])
    except UsageError as reason:
        return str(reason)

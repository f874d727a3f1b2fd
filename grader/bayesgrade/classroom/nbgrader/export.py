"""`nbgrader export`, with a blank and a reason wherever an exercise has no mark yet."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.plugins import ExportPlugin

from bayesgrade.batch.owned import OwnedFiles
from bayesgrade.classroom.nbgrader.assignment import (
    TEST_PREFIX,
    configured_course,
    exercise_of,
    tasks_of,
)
from bayesgrade.classroom.nbgrader.marked import STAMP
from bayesgrade.classroom.nbgrader.marks import is_settled
from bayesgrade.classroom.nbgrader.resubmitted import noted, outdated_scores
from bayesgrade.classroom.nbgrader.submitted import submitted_folders
from bayesgrade.core.errors import UsageError
from bayesgrade.course import Exercise
from bayesgrade.formats.spreadsheet import as_text
from bayesgrade.jobs.versions import is_outdated

# nbgrader's own columns, and then `note`.
COLUMNS = (
    "assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email",
    "raw_score", "late_submission_penalty", "score", "max_score", "note",
)  # fmt: skip
EXPORTED = ",".join(COLUMNS[:4]).encode()
NOT_GRADED = "not autograded"
REGRADE = (
    "The checks have changed since %d submission(s) were graded. Their marks stand. To grade them "
    "again and log what changes: nbgrader autograde %s --force"
)

Row = dict[str, object]


class GradesCsv(ExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Any) -> None:
        try:
            rows = [
                row
                for assignment in gradebook.assignments
                if _is_wanted(assignment.name, self.assignment)
                for row in self._rows(assignment, gradebook.students)
                if _is_wanted(row["student_id"], self.student)
            ]
        except UsageError as reason:
            self.parent.fail("%s", reason)
        path = Path(self.to or "grades.csv")
        writer = csv.DictWriter(table := io.StringIO(), COLUMNS)
        writer.writeheader()
        for row in rows:
            writer.writerow({k: as_text(v) if isinstance(v, str) else v for k, v in row.items()})

        files = OwnedFiles(path.parent)
        if path.is_file() and EXPORTED.startswith(path.read_bytes()[: len(EXPORTED)]):
            files.adopt(path.name)
        if path.exists() and not files.is_ours(path.name):
            self.parent.fail("%s is no export, so it is left alone. Name another with --to.", path)
        files.write(path.name, table.getvalue())
        for kept in files.rescued:
            self.log.warning("The last export may have been edited, and is kept as %s", kept)
        self.log.info("Exported grades to %s", path)
        if blank := sum("note" in row for row in rows):
            self.log.warning("Scores left blank: %d. The note column says why.", blank)

    def _rows(self, assignment: Any, students: list[Any]) -> Iterator[Row]:
        directory, changed, outdated = self.parent.coursedir, {}, 0
        for notebook in filter(tasks_of, assignment.notebooks):
            course = configured_course(self.parent.config)
            exercise = exercise_of(course, notebook)
            tasks = sorted(task.name for task in exercise.tasks)
            for submitted in notebook.submissions:
                then = noted(directory, submitted)
                if odd := _odd_tasks(notebook, exercise):
                    changed[submitted.student.id] = f"the notebook and the course differ on {odd}"
                elif (then.get("tasks") or tasks) != tasks:
                    changed[submitted.student.id] = "the tasks have changed since it was autograded"
                else:
                    outdated += is_outdated(course, exercise.name, then.get("versions", {}))
        if outdated:
            self.log.warning(REGRADE, outdated, assignment.name)
        return _student_rows(directory, assignment, students, changed)


def _odd_tasks(notebook: Any, exercise: Exercise) -> str:
    """Those that carry points in one of the two, and that the other lacks."""
    cells = {c.name.removeprefix(TEST_PREFIX): c.max_score for c in notebook.grade_cells}
    tasks = {task.name: task.points for task in exercise.tasks}
    odd = tasks.keys() ^ tasks_of(notebook)
    return ", ".join(sorted(name for name in odd if tasks.get(name) or cells.get(name)))


def _is_wanted(name: object, chosen: list[object]) -> bool:
    return not chosen or name in [str(item) for item in chosen]


def _student_rows(
    directory: Any, assignment: Any, students: list[Any], changed: dict[str, str]
) -> Iterator[Row]:
    """`changed` has a note for each student who was graded on other tasks."""
    graded = (own for notebook in assignment.notebooks for own in notebook.submissions)
    is_ours = any(map(tasks_of, assignment.notebooks)) or any(noted(directory, n) for n in graded)
    # A student whose only file was skipped may not be in the gradebook at all.
    collected = submitted_folders(directory, assignment.name) if is_ours else {}
    known = {student.id: student for student in students}
    submissions = {submission.student_id: submission for submission in assignment.submissions}
    for name in known | collected:
        submission = submissions.get(name)
        row: Row = {
            "assignment": assignment.name,
            "duedate": assignment.duedate,
            "timestamp": submission and submission.timestamp,
            "student_id": name,
            "max_score": assignment.max_score,
        }
        for key in ("last_name", "first_name", "email"):
            row[key] = getattr(known.get(name), key, None)

        if is_ours and not submission:
            row["note"] = NOT_GRADED if name in collected else "no submission"
        elif name in changed:
            row["note"] = changed[name]
        elif is_ours and (reason := _why_unmarked(directory, submission, collected.get(name))):
            row["note"] = reason
        else:
            score = submission.score if submission else 0.0
            penalty = submission.late_submission_penalty if submission else 0.0
            row["raw_score"], row["late_submission_penalty"] = score, penalty
            row["score"] = max(0.0, score - penalty)
        yield row


def _why_unmarked(directory: Any, submission: Any, collected: Path | None) -> str | None:
    graded = directory.format_path(
        directory.autograded_directory, submission.student_id, submission.assignment.name
    )
    timestamp = directory.get_existing_timestamp(collected) if collected else None
    if timestamp not in (None, submission.timestamp):
        return "a newer submission is not autograded"
    for notebook in submission.notebooks:
        # A run that failed leaves an earlier run's scores in the gradebook.
        is_automatic = any(grade.manual_score is None for grade in notebook.grades)
        path = Path(graded, f"{notebook.name}.ipynb")
        if tasks_of(notebook.notebook) and is_automatic and not _is_stamped(path):
            return NOT_GRADED
        is_unmarked = all(grade.manual_score is None for grade in notebook.grades)
        if (
            is_unmarked
            and tasks_of(notebook.notebook)
            and noted(directory, notebook).get("is_blank")
        ):
            return "no attempt: the starter was handed in as it was"
        if outdated := outdated_scores(directory, notebook):
            return f"marked before the work changed: {', '.join(sorted(outdated))}"
    waiting = [g.name for n in submission.notebooks for g in n.grades if not is_settled(g)]
    if any(name.startswith(TEST_PREFIX) for name in waiting):
        return "for a person to look at in formgrader"
    return f"to be marked: {', '.join(sorted(waiting))}" if waiting else None


def _is_stamped(path: Path) -> bool:
    try:
        return STAMP in json.loads(path.read_bytes())["metadata"]["kernelspec"]
    except (OSError, ValueError, LookupError):
        return False

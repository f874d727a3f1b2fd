"""Where nbgrader hands over. Any notebook that is not an exercise goes its usual way.

An exporter gets the file's name, before nbgrader tries to read it. A preprocessor would never
see a damaged notebook, and would have to replace the course's own lists of preprocessors.
"""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbformat import v4
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters.base import NbGraderException
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import Bool, Float, Integer, Unicode

from bayesgrade.batch.comparing import shared_ids
from bayesgrade.batch.owned import write_whole
from bayesgrade.classroom.nbgrader.ahead import CarryOut, GradedAhead, coming
from bayesgrade.classroom.nbgrader.assignment import (
    TEST_PREFIX,
    configured_course,
    exercise_of,
    released_starter,
    tasks_of,
)
from bayesgrade.classroom.nbgrader.marked import marked_notebook
from bayesgrade.classroom.nbgrader.marks import flag, record
from bayesgrade.classroom.nbgrader.resubmitted import note_work, with_the_id
from bayesgrade.classroom.nbgrader.submitted import read_work, student_cells
from bayesgrade.classroom.nbgrader.task_cells import follow_source
from bayesgrade.core.errors import NoSandbox, UsageError
from bayesgrade.core.findings import with_findings, without_lines
from bayesgrade.core.flags import Flag
from bayesgrade.core.report import Answer, Report
from bayesgrade.core.settings import Settings, derived
from bayesgrade.course import Course
from bayesgrade.course.exercise import Exercise
from bayesgrade.course.starter import Starter
from bayesgrade.jobs import runner
from bayesgrade.jobs.retries import with_retries
from bayesgrade.marks.policy import Policy, read_policy
from bayesgrade.marks.scheme import Scheme
from bayesgrade.submission.folder import Folder

# nbgrader runs a submission with the kernel that the gradebook names. Naming one that does not
# exist means that, if it ever misses our settings, it stops and does not run the code unconfined.
NO_KERNEL = {"name": "nbgrader_config.py-did-not-load-bayesgrade", "display_name": "None"}


class Releaser(NotebookExporter):
    """For `nbgrader generate_assignment`."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        converter: Any = self.parent
        if converter.no_database:
            return super().from_filename(filename, resources, **options)
        names = resources["nbgrader"]
        opened = partial(Gradebook, names["db_url"], converter.coursedir.course_id)
        with opened() as gradebook:
            if (notebook := _our_notebook(gradebook, names)) and notebook.submissions:
                follow_source(gradebook, notebook, nbformat.read(filename, 4))
        result = super().from_filename(filename, resources, **options)
        with opened() as gradebook:
            if notebook := _our_notebook(gradebook, names):
                notebook.kernelspec = json.dumps(NO_KERNEL)
                gradebook.db.commit()
        return result


class SandboxGrader(NotebookExporter):
    """For `nbgrader autograde`."""

    course = Unicode(help="The folder of your own course.").tag(config=True)
    policy = Unicode(help="A policy file. Only its credit and lines apply.").tag(config=True)
    lines = Bool(True, help="Whether to show each failure's faulty line.").tag(config=True)
    seed = Integer(min=0, help="With each submission, chooses the inputs.").tag(config=True)
    time_factor = Float(Settings.time_factor, min=0.001, help="Scales the time limits.").tag(
        config=True
    )

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._exercises: dict[tuple[str, str], Exercise | None] = {}
        """By assignment and notebook. It is None for a notebook that is not one of ours."""
        self._ahead: dict[tuple[str, Exercise, Starter | None], GradedAhead] = {}

    @property
    def directory(self) -> Any:
        converter: Any = self.parent
        return converter.coursedir

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        names, path = resources["nbgrader"], Path(filename)
        if (key := (names["assignment"], names["notebook"])) not in self._exercises:
            with self._gradebook() as gradebook:
                ours = _our_notebook(gradebook, names)
                self._exercises[key] = ours and self._exercise(ours)
        if not (exercise := self._exercises[key]):
            return self._on_another_notebook(filename, resources, **options)
        if self._is_second_call(path, resources):
            return path.read_text(encoding="utf-8"), resources

        released = self._folder(self.directory.release_directory, names, ".") / path.name
        if not released.is_file():
            raise NbGraderException(f"{released} is missing. Run nbgrader generate_assignment.")
        starter, cells = released_starter(exercise, released.read_text(encoding="utf-8"))
        work, course = read_work(path.parent), configured_course(self.config)
        report = self._report(names, course, work, exercise, starter)
        report = self._with_a_shared_id_flagged(report, names)
        answers = dict(zip(cells, report.answers, strict=False))
        tasks = {TEST_PREFIX + name: name for name in report.task_names}
        shown = dict.fromkeys([path.name, report.file or path.name])
        files = [student_cells(work.code.get(name, b"")) for name in shown]
        notebook = marked_notebook(nbformat.read(released, 4), files, report, answers, tasks)
        self._record(names, work, self._scheme(course, exercise), report, answers, tasks)
        return self._finished(notebook, report, resources)

    @cached_property
    def _connection(self) -> Any:
        """Each new one compiles nbgrader's queries again, which takes longer than running them."""
        return Gradebook(self.directory.db_url, self.directory.course_id)

    @contextmanager
    def _gradebook(self) -> Iterator[Any]:
        try:
            yield self._connection
        finally:
            self._connection.db.remove()  # so that the next use sees what nbgrader has written

    def _on_another_notebook(self, filename: str, resources: Any, **options: Any) -> Any:
        return super().from_filename(filename, resources, **options)

    def _is_second_call(self, path: Path, resources: Any) -> bool:
        """nbgrader calls twice: to clean the submission, and then to run what that gave."""
        names, resources["output_extension"] = resources["nbgrader"], ".ipynb"
        return path.parent == self._folder(
            self.directory.autograded_directory, names, names["student"]
        )

    def _record(
        self,
        names: dict[str, str],
        work: Folder,
        scheme: Scheme,
        report: Report,
        answers: dict[str, Answer],
        tasks: dict[str, str],
    ) -> None:
        with self._gradebook() as gradebook:
            submission = gradebook.find_submission_notebook(
                names["notebook"], names["assignment"], names["student"]
            )
            note_work(self.directory, submission, work.digest(), report, answers)
            before = {grade.name: grade.auto_score for grade in submission.grades}
            record(submission, scheme, report, answers, tasks)
            for grade in submission.grades:
                if (old := before[grade.name]) not in (None, grade.auto_score):
                    change = names["student"], grade.name, old, grade.auto_score
                    self.log.warning("Changed: %s, %s: %s to %s", *change)
            submission.late_submission_penalty = None
            is_late = submission.assignment.total_seconds_late > 0
            gradebook.db.commit()
        if is_late:
            AssignLatePenalties(parent=self).preprocess(v4.new_notebook(), {"nbgrader": names})

    def _finished(self, notebook: Any, report: Report, resources: Any) -> tuple[str, Any]:
        for reason in report.review:
            self.log.warning(
                "For a person to look at: %s: %s", resources["nbgrader"]["student"], reason
            )
        return f"{nbformat.writes(notebook)}\n", resources

    def _with_a_shared_id_flagged(self, report: Report, names: dict[str, str]) -> Report:
        if report.is_blank or not (student_id := report.student_id):
            return report
        with self._gradebook() as gradebook:
            own = gradebook.find_submission_notebook(
                names["notebook"], names["assignment"], names["student"]
            )
            others = with_the_id(self.directory, own, student_id)
            for other in others:
                flag(other)
            gradebook.db.commit()
            holders = [*(other.student.id for other in others), names["student"]]
        found = shared_ids({holder: [report] for holder in holders}, {})[names["student"]].values()
        return replace(report, flags=[*report.flags, *(Flag("whose_data", text) for text in found)])

    def _exercise(self, notebook: Any) -> Exercise:
        try:
            return exercise_of(configured_course(self.config), notebook)
        except UsageError as reason:
            raise NbGraderException(str(reason)) from None

    def _scheme(self, course: Course, exercise: Exercise) -> Scheme:
        path = Path(self.directory.root, self.policy)
        try:
            policy = read_policy(course, path) if self.policy else Policy(course=course)
        except (UsageError, OSError) as reason:
            raise NbGraderException(str(reason)) from None
        return Scheme.of(policy, exercise)

    def _folder(self, step: str, names: dict[str, str], student: str) -> Path:
        return Path(self.directory.format_path(step, student, names["assignment"]))

    def _report(
        self,
        names: dict[str, str],
        course: Course,
        work: Folder,
        exercise: Exercise,
        starter: Starter | None,
    ) -> Report:
        folder = self._folder(self.directory.submitted_directory, names, names["student"])
        grade = partial(self._grade, self._scheme(course, exercise), exercise, starter)
        try:
            setup = runner.WorkerSetup(course, True, (Path(self.directory.root),))
            if (key := (names["assignment"], exercise, starter)) not in self._ahead:
                self._ahead[key] = GradedAhead(setup, coming(self.parent, key[0], folder), grade)
            report = self._ahead[key].report_on(folder, work)
            report = report or grade(partial(runner.carry_out, setup), work)
        except NoSandbox as reason:
            raise NbGraderException(
                f"Student code cannot be confined here, so none was run: {reason}. "
                "Autograde on Linux 5.13 or later, with Landlock and libseccomp."
            ) from None
        except UsageError as reason:
            raise NbGraderException(str(reason)) from None
        return report

    def _grade(
        self,
        scheme: Scheme,
        exercise: Exercise,
        starter: Starter | None,
        carry_out: CarryOut,
        work: Folder,
    ) -> Report:
        settings = Settings(derived(self.seed, work.digest()), self.time_factor)
        job = runner.Job(work, settings, exercise.name, starter)
        (report,) = with_retries(partial(carry_out, job), settings)
        if report.status == "grader_error":
            # nbgrader then keeps no notebook for it, and so its next run tries again.
            raise NbGraderException(report.notes[0])
        credit, is_wanted = scheme.policy.credit.slip, self.lines and scheme.shows_lines
        if not (report.needs_search and (is_wanted or credit)):
            return report
        try:
            findings = carry_out(runner.SearchJob(work, [report]))[report.exercise]
        except Exception as error:
            if credit:  # the mark depends on it, so the next run must try again
                raise NbGraderException(f"The search for slips failed: {error!r}") from None
            self.log.warning("The search for faulty lines failed: %r", error)
            return report
        report = with_findings(report, findings)
        return report if is_wanted else without_lines(report)


class FeedbackWriter(HTMLExporter):
    """For `nbgrader generate_feedback`. A student can fetch it only under their notebook's name."""

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        page, resources = super().from_filename(filename, resources, **options)
        converter: Any = self.parent
        names, directory = resources["nbgrader"], converter.coursedir
        with Gradebook(names["db_url"], directory.course_id) as gradebook:
            if not _our_notebook(gradebook, names):
                return page, resources
            taken = {n.name for n in gradebook.find_assignment(names["assignment"]).notebooks}
        submitted, feedback = (
            Path(directory.format_path(step, names["student"], names["assignment"]))
            for step in (directory.submitted_directory, directory.feedback_directory)
        )
        feedback.mkdir(parents=True, exist_ok=True)
        for stem in sorted({path.stem for path in submitted.glob("*.ipynb")} - taken)[:20]:
            write_whole(feedback / f"{stem}.html", page.encode())
        # Work that was copied in by hand lacks these, and then nbgrader releases nobody's feedback.
        defaults = {
            "timestamp.txt": "1970-01-01 00:00:00.000000 UTC",
            "submission_secret.txt": secrets.token_hex(32),
        }
        for name, content in defaults.items():
            if not any((folder / name).exists() for folder in (submitted, feedback)):
                write_whole(feedback / name, content.encode())
        return page, resources


def _our_notebook(gradebook: Any, names: dict[str, str]) -> Any:
    with suppress(MissingEntry):
        if tasks_of(notebook := gradebook.find_notebook(names["notebook"], names["assignment"])):
            return notebook
    return None

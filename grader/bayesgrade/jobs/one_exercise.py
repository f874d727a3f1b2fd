"""The report on the file that has been chosen for one exercise."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from bayesgrade.core.errors import MachineFault
from bayesgrade.core.report import Answer, Report, digest_of_words, round_points
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course
from bayesgrade.course.course import digest_of
from bayesgrade.course.starter import Question
from bayesgrade.engine import marking, results
from bayesgrade.engine.self_check import self_check
from bayesgrade.formats import ids
from bayesgrade.jobs.doubts import doubts, on_the_choice
from bayesgrade.jobs.outlines import Children
from bayesgrade.sandbox import scratch
from bayesgrade.sandbox.loads import Loads, Submitted
from bayesgrade.sandbox.results import ResultSession
from bayesgrade.sandbox.session import Session
from bayesgrade.submission.choosing import Choice
from bayesgrade.submission.data_files import files_beside, named_files
from bayesgrade.submission.folder import Folder

REDRAWN = "\\[No picture was handed in. A run of the file draws this.]"
NO_PICTURE = "{} has no picture. Run its cell and save the notebook, or hand in the image too."


class OneExercise:
    def __init__(
        self,
        course: Course,
        choice: Choice,
        folder: Folder,
        children: Children,
        settings: Settings,
        account: str,
    ) -> None:
        self._course, self._choice, self._folder = course, choice, folder
        self._start, self._settings = children.fresh_child, settings
        self._exercise, main = choice.exercise, choice.file
        code = {file.name: file.cells for file in (main, *choice.helpers)}
        make = self._exercise.own_data
        self._files = Submitted(
            main.name,
            code,
            dict(named_files(folder, b"".join(code.values()), course.data(self._exercise))),
            dict(files_beside(folder, main.name)),
            None if course.config.other_packages else course.config.packages,
            partial(ids.data_for, make, self._exercise.name) if make else None,
            ids.as_id(account) if make else "",
        )

    def report(self, questions: Sequence[Question], answers: list[Answer]) -> Report:
        parts = [self._on_functions()] if self._exercise.without_results().tasks else []
        # It starts no child until it is asked for something.
        session = ResultSession(self._start, self._exercise, self._files, self._settings)
        with closing(session):
            if self._exercise.results:
                is_self_check = self._settings.self_check
                report = results.grade(self._exercise, session.runs(), self_check=is_self_check)
                parts.append(self._with_what_was_loaded(report, session.loads))
            pairs = zip(questions, answers, strict=False)
            answers = [self._drawn(a, session) if q.is_figure else a for q, a in pairs]
        report = self._joined(*parts) if parts[1:] else parts[0]
        # A file that did not fit may be gone by now, and have left a little room.
        if any("OSError" in reason for reason in report.review) and scratch.is_short_of_room():
            raise MachineFault("its temporary folder has too little room")

        review = on_the_choice(self._folder, self._choice)
        pairs = zip(questions, answers, strict=False)
        answers = [replace(a, question_digest=digest_of_words(q.text)) for q, a in pairs]
        figures = [a for q, a in zip(questions, answers, strict=False) if q.is_figure]
        undrawn = [NO_PICTURE.format(a.question) for a in figures if a.text and not a.pictures]
        return replace(
            report,
            seed=self._settings.seed,
            answers=answers,
            file=self._choice.file.name,
            notes=[*review, *report.notes, *undrawn],
            review=review + report.review,
        )

    def _on_functions(self) -> Report:
        exercise, settings = self._exercise.without_results(), self._settings
        tasks, seconds = exercise.functions(), exercise.seconds()
        with closing(Session(self._start, tasks, seconds, self._files, settings)) as session:
            grade = self_check if settings.self_check else marking.grade
            report = grade(exercise, session, settings.seed)
        review = doubts(self._course, replace(self._choice, exercise=exercise), session, report)
        report = replace(report, notes=review + report.notes, review=review + report.review)
        return self._with_what_was_loaded(report, session.loads)

    def _with_what_was_loaded(self, report: Report, loads: Loads) -> Report:
        """Adds the loader's notes, and gives each task a digest of the work that it rests on."""
        data, code = self._files.data, self._files.code
        given = digest_of([report.student_id or "", *(data[name] for name in sorted(data))])
        own = {task.name: loads.description(task).digest for task in self._exercise.tasks}
        everything = digest_of(code.values())
        tasks = [
            replace(task, code_digest=digest_of([own[task.name] or everything, given]))
            for task in report.tasks
        ]
        return replace(report, tasks=tasks, notes=[*report.notes, *loads.notes])

    def _drawn(self, answer: Answer, session: ResultSession) -> Answer:
        """A script has no saved output, and a notebook's may have been cleared."""
        if answer.pictures or not answer.text or not (pictures := session.figures()):
            return answer
        text = "\n\n".join([answer.text, REDRAWN, *(f"![]({name})" for name in pictures)])
        return replace(answer, text=text, pictures=pictures, is_faint=False)

    def _joined(self, functions: Report, values: Report) -> Report:
        if not values.tasks:
            return values
        found = {task.name: task for task in (*functions.tasks, *values.tasks)}
        is_faulty = any(task.status == "failed" for task in functions.tasks)
        inherited = [
            f"{task.name}: it may only inherit a fault from a function"
            for task in values.tasks
            if is_faulty and task.status == "failed" and values.score is not None
        ]
        return replace(
            functions,
            tasks=[found[task.name] for task in self._exercise.tasks],
            score=None
            if functions.score is None
            else round_points(functions.score + (values.score or 0)),
            notes=[*dict.fromkeys(functions.notes + values.notes)],
            review=functions.review + values.review + inherited,
            student_id=values.student_id,
        )

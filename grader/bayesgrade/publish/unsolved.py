"""Refusing to publish a starter that still has a solution in it."""

from collections.abc import Iterable
from contextlib import closing

from bayesgrade.core.errors import CourseError
from bayesgrade.core.settings import Settings
from bayesgrade.course import Course, Exercise
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.loader.outline import outline
from bayesgrade.sandbox.launcher import Unconfined
from bayesgrade.submission.folder import Folder


def require_unsolved(course: Course, exercises: Iterable[Exercise]) -> None:
    """A starter is graded only if one of its functions has some code, so this is usually quick."""
    for exercise in () if course.is_imported else exercises:
        script = "\n".join(cell.source for cell in exercise.starter.cells if cell.is_code).encode()
        functions = {t.name: t.argument_count() for t in exercise.tasks if not t.is_result}
        if "written" not in outline("starter.py", script, functions)["defines"].values():
            continue
        work = Folder(code={f"{exercise.name}.py": script})
        with closing(Unconfined()) as launcher:  # it is the course's own code
            settings = Settings(confined=False)
            report = grade_submission(course, work, launcher, settings, exercise=exercise)[0]
        for task in report.tasks:
            if task.name in functions and task.score and task.status == "passed":
                raise CourseError(
                    f"{exercise.starter.file}: {task.name} passes as it stands, so students "
                    "would get its solution. Put that between BEGIN SOLUTION and END SOLUTION."
                )

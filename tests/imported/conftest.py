import pytest

from assignments import filled, nbgrader_course, notebook
from bayesgrade.core.settings import Settings
from bayesgrade.jobs.submission import grade_submission
from bayesgrade.submission.folder import Folder


@pytest.fixture(scope="session")
def hand_in(sandbox):
    def hand_in(course, cells, name="work.ipynb", files=None, **settings):
        content = cells if isinstance(cells, str) else notebook(cells)
        folder = Folder()
        for file, text in ({name: content} | (files or {})).items():
            folder.add(file, len(text), text.encode, depth=0)
        (report,) = grade_submission(course, folder, sandbox, Settings(**settings))
        return report

    return hand_in


@pytest.fixture
def assignment(hand_in, tmp_path):
    """Writes an nbgrader course, and gives a function that grades answers to its cells."""

    def assignment(*cells, files=None):
        course = nbgrader_course(tmp_path / "course", [*cells], files)

        def grade(**answers):
            return hand_in(course, filled(course, **answers))

        grade.course = course
        return grade

    return assignment

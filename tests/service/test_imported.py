"""The service runs an nbgrader course as it is, and shows a starter's pictures."""

import io
import zipfile

import pytest
from PIL import Image

from assignments import filled, graded, hidden, notebook, prose, solution, written
from bayesgrade.course import read_course
from bayesgrade.jobs import runner
from bayesgrade.publish.handout import handout_files
from bayesgrade.service import course_copy
from bayesgrade.service.dispatch import Dispatcher
from bayesgrade.service.models import Assignment, Attempt
from bayesgrade.service.starting import add_exercises
from uploads import InProcessWorkers, client_of, file, text_of
from work import example_with, write

NAME, PATH = "Problem Set 1.2", "Problem%20Set%201.2"
CELLS = [
    prose('# Lenses\n\n<img src="figures/lens.png" alt="A lens">'),
    solution("a", "x = 41 + 1"),
    graded("cell-1f", hidden("assert x == 42")),
    prose("Why is it so?"),
    written("why", "The model answer.", points=3),
]


def picture():
    Image.new("RGB", (4, 4)).save(content := io.BytesIO(), "png")
    return content.getvalue()


@pytest.fixture
def serve(users, settings):
    def serve(course):
        settings.COURSE = course
        add_exercises()
        Assignment.objects.update(is_open=True)
        return client_of(users["student_1"])

    yield serve
    runner.close_launchers()


def test_from_the_handout_to_the_marking_queue(serve, users, tmp_path):
    files = {"lenses.ipynb": notebook(CELLS), "figures/lens.png": picture()}
    course = read_course(write(tmp_path / "c/source" / NAME, files).parents[1])
    student, marker = serve(course), client_of(users["instructor"])
    page = student.get(f"/exercises/{PATH}/").content.decode()
    assert '<img src="data:image/png;base64,' in page
    assert 'alt="A lens"' in page
    assert not any(secret in page for secret in ("41 + 1", "== 42", "The model answer"))
    handout = zipfile.ZipFile(io.BytesIO(b"".join(student.get("/handout.zip"))))
    assert {*handout.namelist()} == {f"handout/{NAME}/{name}" for name in files}

    work = notebook(filled(course, NAME, why="It is the answer."))
    student.post(f"/exercises/{PATH}/", file(work, "lenses.ipynb"))
    dispatcher = Dispatcher(InProcessWorkers(course), None, 1)
    for _ in range(3):
        dispatcher.step()
    assert "1 of 4 so far" in text_of(student.get(f"/attempts/{Attempt.objects.get().pk}/"))
    queue = text_of(marker.get(f"/class/{PATH}/questions/1/next", follow=True))
    assert "It is the answer." in queue
    assert "The model answer." in queue
    for address in ("", f"{PATH}/marks", f"{PATH}/similar", f"{PATH}/settings", "grades.csv"):
        assert marker.get(f"/class/{address}").status_code == 200

    course_copy.keep(course, tmp_path)
    assert read_course(course_copy.remembered(tmp_path)).files == course.files


def test_a_picture_in_a_starter_of_our_own_reaches_the_handout_and_the_page(serve, tmp_path):
    shown = [("# %% [markdown]\n", "# %% [markdown]\n# ![A detector](detector.png)\n#\n")]
    pictures = {"exercises/detector.png": picture(), "exercises/solution.png": picture()}
    course = read_course(example_with(tmp_path, {"exercises/counts.py": shown} | pictures))
    assert 'alt="A detector"' in serve(course).get("/exercises/counts/").content.decode()
    names = handout_files(course, course.chosen(None))
    assert [name for name in names if name.endswith(".png")] == ["detector.png"]

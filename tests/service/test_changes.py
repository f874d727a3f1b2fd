"""The service, when it is restarted with a course that has changed."""

import re

import pytest

from bayesgrade.core.errors import UsageError
from bayesgrade.course import read_course
from bayesgrade.jobs import runner
from bayesgrade.service.dispatch import Dispatcher
from bayesgrade.service.models import Assignment, Attempt
from bayesgrade.service.people import enrol
from bayesgrade.service.starting import add_exercises
from uploads import InProcessWorkers, client_of, confirm, file, submit, text_of
from work import COURSE, ODDS, RENAMED, STRICTER, counts, example_with


@pytest.fixture(scope="module")
def workers_for(tmp_path_factory):
    """By its changes, a course with its workers. Each grades the same work only once."""
    made = {}

    def workers_for(changes):
        if (key := repr(changes)) not in made:
            course = read_course(example_with(tmp_path_factory.mktemp("course"), changes))
            made[key] = InProcessWorkers(course)
        return made[key]

    yield workers_for
    runner.close_launchers()


@pytest.fixture
def restart(users, settings, workers_for):
    """With one right upload graded. It gives a function that grades all that is waiting."""

    def restart(changes):
        settings.COURSE = (workers := workers_for(changes)).setup.course
        add_exercises()
        dispatcher = Dispatcher(workers, None, 1)
        return lambda: [dispatcher.step() for _ in range(3)]

    grade_waiting = restart({})
    Assignment.objects.update(is_open=True)
    client_of(users["student_1"]).post("/exercises/counts/", file(counts()))
    grade_waiting()
    return restart


@pytest.fixture
def page(users):
    def page(path, user="instructor"):
        response = client_of(users[user]).get(path)
        assert response.status_code == 200, path
        return b"".join(response).decode()

    return page


def row(page):
    (fields,) = [line.split(",") for line in page("/class/grades.csv").splitlines()[1:]]
    return fields[2], *fields[6:8]


def open_every_page(page):
    for path in (
        "",
        "summary.html",
        "written.html",
        "marks-by-task.csv",
        "counts/questions/1/",
        "counts/marks",
        "student_1/counts.html",
    ):
        page(f"/class/{path}")
    for path in ("/", "/exercises/counts/", f"/attempts/{Attempt.objects.get().pk}/"):
        page(path, "student_1")
    page("/class/counts/settings")


ANSWER = "# %% [markdown]\n# ## Written question\n# It cancels."
NEW_QUESTION = (
    '# %% [markdown]\n# ## First\n# What is a count?\n\n# %% [markdown] tags=["answer"]\n# Here.\n'
)
ANOTHER_QUESTION = {
    "exercises/counts.py": [("# %%\ndef upper_limit", f"{NEW_QUESTION}\n# %%\ndef upper_limit")],
    "reference/rubrics/counts.toml": [("[[questions]]", "[[questions]]\n[[questions]]")],
}
KEEP = "Keep the marks as they are"
POINTS = {"course.toml": [("exercises =", "tasks.counts.upper_limit.points = 1\nexercises =")]}


@pytest.mark.parametrize(
    ("changes", "final", "most", "cause", "listed"),
    [
        (ODDS, "10", "15", "The task odds is new", "odds: no such task → not attempted"),
        (RENAMED, "6", "10", "upper_limit has been removed", "10 of 10 → 6 of 10"),
        (POINTS, "7", "7", "were 4, and are now 1", ""),
    ],
)
def test_a_changed_course_alters_no_mark_until_an_instructor_has_seen_it_and_confirmed(
    restart, page, users, staff, changes, final, most, cause, listed
):
    def students_pages():
        return page("/", "student_1") + page(f"/attempts/{Attempt.objects.get().pk}/", "student_1")

    before = re.findall(r"\d+ of \d+", students_pages())
    grade_waiting = restart(changes)
    for _ in ("while it is regraded", "afterwards"):
        assert row(page) == ("graded", "10", "10")
        assert re.findall(r"\d+ of \d+", students_pages()) == before
        assert "changes to confirm" in page("/class/")
        open_every_page(page)
        grade_waiting()
    assert cause in text_of(staff.get("/class/changes"))
    assert client_of(users["marker"]).post("/class/changes").status_code == 403

    assert confirm(staff)[0][:3] == ["student_1", "10 of 10", f"{final} of {most}"]
    assert row(page) == ("graded", final, most)
    open_every_page(page)
    assert listed in page("/class/counts/marks")
    assert "changes to confirm" not in page("/class/")


def test_a_change_is_undone_by_starting_with_the_earlier_course(restart, page):
    restart(ODDS)()
    restart({})()
    assert row(page) == ("graded", "10", "10")
    assert "There are none" in page("/class/changes")


def test_a_change_that_alters_no_mark_needs_no_confirmation(restart, page):
    restart({"exercises/counts.py": [("# # ", "# # New title: ")]})()
    assert "There are none" in page("/class/changes")
    assert "New title" in page("/", "student_1")


def test_a_confirmation_is_refused_if_other_marks_would_now_change(restart, page, users, staff):
    grade_waiting = restart(ODDS)
    grade_waiting()
    older = page("/class/changes")
    own = client_of(users["student_2"])
    report = own.post("/exercises/counts/", file(counts())).url
    grade_waiting()
    assert "odds" in own.get(report).text
    submit(staff, "/class/changes", older, action="Confirm")
    assert "Nothing was confirmed" in staff.get("/class/changes").text
    assert confirm(staff)[1][:3] == ["student_2", "not graded yet", "10 of 15"]


def test_a_written_mark_does_not_pass_to_a_question_that_takes_its_place(
    restart, page, users, staff
):
    Assignment.objects.update(written=2)
    client_of(users["student_1"]).post("/exercises/counts/", file(counts() + ANSWER))
    restart({})()
    submit(staff, f"/class/answers/{Attempt.objects.last().pk}/1", points=2)
    assert row(page) == ("graded", "12", "12")
    restart(ANOTHER_QUESTION)()
    assert confirm(staff) == [["student_1", "12 of 12", "10 of 12 so far", "falls"]]
    first, second = (page(f"/class/answers/{Attempt.objects.last().pk}/{n}") for n in (1, 2))
    assert "What is a count?" in first
    assert "Marked by" not in first
    assert "It cancels." in second
    assert "Marked by instructor" in second


def test_a_mark_for_comments_in_code_stays_with_its_own_question(restart, page, staff):
    Assignment.objects.update(written=2)
    answers = f"/class/answers/{Attempt.objects.get().pk}"
    submit(staff, f"{answers}/1", nothing="on")
    restart(ANOTHER_QUESTION)()
    assert confirm(staff) == [["student_1", "10 of 12", "10 of 12 so far", "falls"]]
    assert ["Marked by" in page(f"{answers}/{n}") for n in (1, 2)] == [False, True]


@pytest.mark.parametrize(("changes", "after"), [(STRICTER, "6 of 10"), (POINTS, "7 of 7")])
def test_an_upload_in_the_queue_hides_no_change(restart, page, users, staff, changes, after):
    Assignment.objects.update(counts="last")
    grade_waiting = restart(changes)
    staff.post("/class/counts/regrade")
    grade_waiting()
    client_of(users["student_1"]).post("/exercises/counts/", file("no notebook", "work.ipynb"))
    restart(changes)()
    assert row(page) == ("graded", "10", "10")
    assert confirm(staff)[0][:3] == ["student_1", "10 of 10", after]


def test_a_change_cannot_be_confirmed_until_its_marks_can_be_shown(restart, page, staff):
    grade_waiting = restart(RENAMED)
    staff.post("/class/jobs", {"cancel": "regrades"})
    submit(staff, "/class/changes", action="Confirm")
    grade_waiting()
    assert row(page) == ("graded", "10", "10")
    assert "1 regrade(s) were cancelled" in page("/class/changes")
    submit(staff, "/class/changes", action="Grade them again")
    grade_waiting()
    assert confirm(staff) == [["student_1", "10 of 10", "6 of 10", "falls"]]


def test_work_on_a_change_that_was_undone_cannot_be_left_ungraded(restart, page, users, staff):
    Assignment.objects.update(counts="last")
    grade_waiting = restart(RENAMED)
    work = file(counts().replace("upper_limit", "limit"))
    client_of(users["student_1"]).post("/exercises/counts/", work)
    grade_waiting(), grade_waiting()
    restart({})()
    assert KEEP not in page("/class/changes")
    assert confirm(staff) == [["student_1", "10 of 10", "6 of 10", "falls"]]


def test_a_change_says_which_students_have_left(restart, users, staff):
    enrol(users["student_1"], is_present=False)
    grade_waiting = restart(STRICTER)
    staff.post("/class/counts/regrade")
    grade_waiting()
    assert confirm(staff) == [["student_1 (has left)", "10 of 10", "6 of 10", "falls"]]


def test_a_regrade_is_dropped_with_the_checks_that_made_it(restart, page, staff):
    grade_waiting = restart(STRICTER)
    staff.post("/class/counts/regrade")
    grade_waiting()
    restart({})
    assert "There are none" in page("/class/changes")


def test_points_for_a_task_that_has_gone_are_pointed_out(restart, page, staff):
    Assignment.objects.filter(name="counts").update(points={"upper_limit": 4})
    restart(RENAMED)()
    confirm(staff)
    assert "no longer has" in page("/class/")


@pytest.mark.parametrize(("action", "final"), [("Confirm", "6"), (KEEP, "10")])
def test_a_regrade_lowers_no_mark_until_that_is_confirmed(restart, page, staff, action, final):
    assert "have changed" not in page("/class/")
    (grade_waiting := restart(STRICTER))()
    assert "have changed since 1 upload(s)" in page("/class/")
    staff.post("/class/counts/regrade")
    grade_waiting()
    assert row(page) == ("graded", "10", "10")

    assert confirm(staff, action=action) == [["student_1", "10 of 10", "6 of 10", "falls"]]
    assert row(page) == ("graded", final, "10")
    is_listed = "10 of 10 → 6 of 10. signal_posterior: passed → failed" in page(
        "/class/counts/marks"
    )
    assert is_listed == ("have changed" not in page("/class/")) == (action == "Confirm")
    grade_waiting = restart({})
    staff.post("/class/counts/regrade")
    grade_waiting()
    assert row(page) == ("graded", "10", "10")  # a rise needs no confirmation


def test_an_exercise_that_leaves_the_course_is_hidden_once_confirmed(restart, page, users, staff):
    client_of(users["student_1"]).post("/exercises/lifetime/", file("# waiting"))
    client_of(users["student_1"]).post("/exercises/counts/query", {"text": "Why?"})
    restart({"course.toml": [('"counts", ', "")]})()
    assert "student_1,counts,graded,10,10" in page("/class/grades.csv")
    assert "10 of 10" in page("/", "student_1")
    assert confirm(staff) == [["student_1", "10 of 10", "left out", "falls"]]
    assert "query(s)" not in page("/class/")
    assert "counts" not in page("/class/") + page("/class/grades.csv") + page("/", "student_1")
    restart({})
    assert "1 query(s)" in page("/class/")
    assert "student_1,counts,graded,10,10" in page("/class/grades.csv")


def test_a_home_is_not_taken_over_by_another_course(restart, settings):
    settings.COURSE = COURSE
    with pytest.raises(UsageError, match=r"has work on counts.*--course"):
        add_exercises()


def test_a_worker_that_starts_after_an_upgrade_says_to_restart():
    (setup := runner.WorkerSetup(COURSE, True, ())).software["bayesgrade"] = "0.0.1"
    with pytest.raises(UsageError, match="After an upgrade, restart"):
        runner.get_ready(setup)

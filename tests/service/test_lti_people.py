"""Who the LMS lets in, with what role, and whose marks count."""

import pytest
from lti_tool.models import LtiContext, LtiUser

from bayesgrade.marks.tables import grades_table
from bayesgrade.service import exports, joining, terms
from bayesgrade.service.lti import grades, members
from bayesgrade.service.models import Assignment, LinkedCourse, current
from bayesgrade.service.overviews import class_overviews, class_students
from bayesgrade.service.people import enrolment_of
from lms import Lms, account
from uploads import attempt, client_of

both = pytest.mark.parametrize("lms", ["canvas", "moodle"], indirect=True)
moodle = pytest.mark.parametrize("lms", ["moodle"], indirect=True)


@pytest.fixture
def lms(users, request):
    with Lms(kind=getattr(request, "param", "canvas")) as lms:
        lms.link()
        yield lms


def with_a_mark(lms, person):
    client, _ = lms.open(person)
    attempt(account(person), 7)
    return client


def is_exported(person):
    name = account(person).username
    assignments = Assignment.counted()
    return name in grades_table(exports.marks(assignments)) and name in exports.by_task(assignments)


@both
@pytest.mark.parametrize("is_listed_first", [True, False])
def test_an_assistant_is_a_marker_in_any_order_of_launch_and_roster(lms, is_listed_first):
    lms.open("teacher-1")
    assert enrolment_of(account("teacher-1")).role == "instructor"
    if is_listed_first:
        lms.people.append("assistant-1")
        lms.fetch_roster()
    for step in [lambda: lms.open("assistant-1"), lms.fetch_roster] * 2:
        step()
        assert enrolment_of(account("assistant-1")).role == "marker"
        assert account("assistant-1") not in class_students()
    assert enrolment_of(account("teacher-1")).role == "instructor"


@moodle
def test_while_the_roster_fails_a_teacher_is_a_marker_until_they_choose_an_exercise(lms):
    lms.failing = {"members"}
    lms.open("teacher-1")
    assert enrolment_of(account("teacher-1")).role == "marker"
    lms.open("teacher-1", hint="choose")
    lms.open("teacher-1")
    assert enrolment_of(account("teacher-1")).role == "instructor"


@pytest.mark.parametrize(
    ("lms", "person"),
    [("canvas", "teacher-2"), ("moodle", "teacher-2"), ("canvas", "assistant-1")],
    indirect=["lms"],
)
def test_staff_whom_the_roster_makes_learners_lose_the_marks_at_once(lms, person):
    client, _ = lms.open(person)
    lms.roles[person] = "learner"
    lms.fetch_roster()
    assert client.get("/class/grades.csv").status_code == 403


@pytest.mark.parametrize("person", ["learner+assistant-1", "learner+teacher-1"])
def test_a_learner_with_a_second_role_is_a_student(lms, person):
    client, _ = lms.open(person)
    assert client.get("/class/grades.csv").status_code == 403
    lms.fetch_roster()
    assert client.get("/class/grades.csv").status_code == 403


def test_the_test_student_can_try_an_exercise_and_is_never_counted(lms):
    lms.people.append("test-2")
    client = with_a_mark(lms, "test-1")
    lms.fetch_roster()
    assert client.get("/exercises/bayes/").status_code == 200
    assert [student.username for student in class_students()] == ["student_1", "student_2"]
    assert lms.sync() == []
    lms.people.remove("test-1")
    lms.fetch_roster()
    assert not members.unconfirmed_leavers()


def test_unlinking_everything_shuts_out_the_staff_who_have_no_password(lms, users):
    browsers = {person: lms.open(person)[0] for person in ("assistant-1", "teacher-1", "learner-1")}
    for person, name in [("teacher-2", "instructor"), ("assistant-2", "marker")]:
        lms.open(person)
        joining.join(users[name], account(person), users["instructor"])
        browsers[name] = client_of(users[name])
    members.unlink_all()
    still_in = [name for name, client in browsers.items() if client.get("/").status_code == 200]
    assert still_in == ["learner-1", "instructor", "marker"]
    assert lms.open("assistant-1")[1].status_code == 403


def test_a_leaver_is_shut_out_but_counts_until_staff_confirm(lms):
    client = with_a_mark(lms, "learner-1")
    lms.open("learner-2")
    lms.sync()
    lms.people.remove("learner-1")
    lms.fetch_roster()
    assert client.get("/").status_code == 302
    assert is_exported("learner-1")
    assert [*members.unconfirmed_leavers()] == [account("learner-1")]
    assert grades.not_arrived(class_overviews()) == []

    members.confirm_leavers(members.unconfirmed_leavers())
    lms.fetch_roster()
    assert not is_exported("learner-1")
    assert not members.unconfirmed_leavers()
    assert (lms.sync(), lms.score("learner-1")) == ([], 7)


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_a_leaver_who_comes_back_is_simply_in_again(lms, is_confirmed):
    with_a_mark(lms, "learner-1")
    lms.people.remove("learner-1")
    lms.fetch_roster()
    shown = [*members.unconfirmed_leavers()]
    members.confirm_leavers(shown if is_confirmed else [])
    lms.people.append("learner-1")
    lms.fetch_roster()
    assert not members.unconfirmed_leavers()
    members.confirm_leavers(shown)  # from a page that is out of date
    assert account("learner-1").is_active
    assert is_exported("learner-1")


def test_a_student_who_joins_the_staff_keeps_their_marks_until_staff_confirm(lms):
    with_a_mark(lms, "learner-1")
    lms.roles["learner-1"] = "assistant"
    lms.fetch_roster()
    assert enrolment_of(account("learner-1")).role == "marker"
    assert is_exported("learner-1")
    members.confirm_leavers(members.unconfirmed_leavers())
    assert not is_exported("learner-1")


@pytest.mark.parametrize("left", [[], ["teacher-2"], ["assistant-1"], "an error"])
def test_a_concluded_course_keeps_its_marks_and_its_instructors(lms, left):
    with_a_mark(lms, "learner-1")
    teacher, _ = lms.open("teacher-1")
    if left == "an error":
        lms.failing = {"members"}
    else:
        lms.people = left
    lms.fetch_roster()
    assert is_exported("learner-1")
    page = teacher.get("/class/lms")
    assert page.status_code == 200
    assert ("once a course has concluded" in page.text) == (left == [])


def test_only_a_known_instructor_can_launch_from_a_concluded_course(lms):
    people = ["teacher-1", "assistant-1", "learner-1"]
    for person in people:
        lms.open(person)
    lms.is_concluded = True
    assert [lms.open(person)[1].status_code for person in people] == [302, 403, 403]


def test_an_instructor_whom_a_running_course_drops_is_shut_out(lms):
    client, _ = lms.open("teacher-2")
    lms.people = ["teacher-1", "learner-1"]
    lms.fetch_roster()
    assert client.get("/class/").status_code == 302


@pytest.mark.parametrize("meanwhile", ["a launch", "the end of the term"])
def test_a_roster_does_not_undo_what_happened_while_it_was_fetched(lms, monkeypatch, meanwhile):
    def slow_fetch(course):
        listed = [*fetch(course)]
        if meanwhile == "a launch":
            lms.open("learner-1")
        else:
            members.unlink_all()
            LtiContext.objects.all().delete()
        return listed

    lms.open("assistant-1")
    fetch = members.rosters.fetch
    monkeypatch.setattr(members.rosters, "fetch", slow_fetch)
    lms.fetch_roster()
    active = {user.sub for user in LtiUser.objects.filter(auth_user__is_active=True)}
    assert active == ({*lms.people} if meanwhile == "a launch" else set())


def test_a_roster_waits_as_long_as_the_lms_asks(lms):
    lms.open("learner-1")
    lms.failing, lms.failure = {"members"}, (429, "Busy", {"Retry-After": "7200"})
    lms.fetch_roster()
    due = LinkedCourse.objects.get().roster_asked + members.ROSTER_LASTS
    assert (due - account("learner-1").last_login).total_seconds() >= 7200


@pytest.mark.parametrize("is_concluded", [False, True])
def test_students_still_reach_a_past_term_from_its_course(
    lms, users, settings, tmp_path, is_concluded
):
    settings.HOME = tmp_path
    for person in ("learner-1", "learner-2", "assistant-1"):
        with_a_mark(lms, person)
    lms.people.remove("learner-2")
    lms.fetch_roster()
    Assignment.objects.update(is_open=False)
    past = current()
    terms.end_term(users["instructor"], "Next", None)
    past.refresh_from_db()
    assert "give this one" in lms.open("teacher-1")[1].text  # the course can be linked again
    lms.is_concluded = is_concluded

    client, response = lms.open("learner-1")
    assert (response.status_code, response.get("Location")) == (302, past.prefix)
    upload = account("learner-1").attempt_set(manager="everywhere").get()
    assert "7 of 10" in client.get(f"{past.prefix}attempts/{upload.pk}/").text
    assert not class_students().exists()
    for person in ("learner-2", "learner-3", "assistant-1"):
        assert lms.open(person)[1].status_code == 403
    assert lms.open("learner-1", course="course-2")[1].status_code == 403

"""Launches, rosters and marks, with an independent LMS."""

import pytest
from django.contrib.auth.models import User
from lti_tool.models import Key, LtiContext, LtiUser

from bayesgrade.service.lti import grades, members
from bayesgrade.service.models import Assignment, LinkedCourse, SentMark
from bayesgrade.service.overviews import class_overviews
from bayesgrade.service.people import enrolment_of
from lms import Lms, account, key_pair
from uploads import attempt, client_of, submit

FINAL = "FullyGraded"


@pytest.fixture
def lms(staff):
    Key.objects.create(**dict(zip(["public_key", "private_key"], key_pair("tool"), strict=True)))
    with Lms("http://testserver") as lms:
        assert staff.post("/class/lms", lms.settings()).status_code == 302
        lms.config.get_registration().set_tool_key_set(staff.get("/lti/keys").json())
        assert lms.open("teacher-1")[1].status_code == 403
        staff.post(f"/class/lms/{LtiContext.objects.get().pk}")
        yield lms


def test_it_is_off_until_it_is_set_up(users):
    client = client_of(None)
    assert [client.post(f"/lti/{step}").status_code for step in ("login", "launch")] == [404, 404]
    page = client.get("/sign-in/")
    assert "frame-ancestors 'none'" in page["Content-Security-Policy"]
    assert page["X-Frame-Options"] == "DENY"


@pytest.mark.parametrize(
    ("person", "role"),
    [("learner-1", "student"), ("assistant-1", "marker"), ("teacher-1", "instructor")],
)
def test_a_launch_signs_in_with_the_courses_role(lms, person, role):
    client, response = lms.open(person)
    page = client.get(response.url)
    assert response.url == "/exercises/bayes/"
    assert page.status_code == 200
    assert enrolment_of(account(person)).role == role
    assert page["Content-Security-Policy"].endswith(f"frame-ancestors {lms.url}")


@pytest.mark.parametrize(
    ("person", "changes"),
    [
        ("observer-1", {}),
        ("learner-1", {"seconds": -60}),
        ("learner-1", {"course": "course-2"}),
        ("teacher-2", {"course": "course-2"}),
        ("learner-1", {"aud": "another tool"}),
        ("learner-1", {"iss": "https://other.invalid"}),
        ("learner-1", {"https://purl.imsglobal.org/spec/lti/claim/deployment_id": "d-2"}),
    ],
)
def test_a_launch_that_is_stale_or_not_for_this_course_is_refused(lms, person, changes):
    client, response = lms.open(person, **changes)
    assert response.status_code == 403
    assert client.get("/").status_code == 302
    assert LtiUser.objects.count() == 0


def test_a_launch_works_once_in_its_own_browser_and_only_as_it_was_signed(lms):
    client, form = lms.begin("learner-1")
    assert client_of(None).post("/lti/launch", form).status_code == 403
    assert [client.post("/lti/launch", form).status_code for _ in "ab"] == [302, 403]

    signature = lms.begin("learner-1")[1]["id_token"].rpartition(".")[2]
    for pattern in ("{signed}.{signature}", "{signed}.", "a.b.c", "W10.W10.", ""):
        client, form = lms.begin("teacher-1")  # afresh, since a refusal may use up the nonce
        token = pattern.format(signed=form["id_token"].rpartition(".")[0], signature=signature)
        assert client.post("/lti/launch", form | {"id_token": token}).status_code == 403
    lms.failing = {"keyset"}
    assert lms.open("learner-1")[1].status_code == 403


def test_a_name_or_an_address_takes_over_no_account(lms, users, staff):
    User.objects.filter(username="instructor").update(email="instructor@example.org")
    User.objects.filter(username="student_1").update(username="instructor@example.org")
    claims = {
        "email": "instructor@example.org",
        "name": "instructor",
        "preferred_username": "instructor",
    }
    lms.open("learner-1", **claims)
    assert account("learner-1").pk not in [user.pk for user in users.values()]

    staff.post(f"/class/people/{users['student_2'].pk}/join?other={account('learner-1').pk}")
    lms.open("learner-1")
    assert (account("learner-1"), User.objects.count()) == (users["student_2"], 4)


def test_an_address_keeps_its_apostrophe_as_a_user_name(lms):
    lms.open("learner-1", email="s'3@example.org")
    assert account("learner-1").username == "s'3@example.org"


def test_a_paged_roster_adds_and_drops_people_and_a_failed_page_drops_nobody(lms, staff):
    def roster():
        LinkedCourse.objects.update(roster_asked=None)
        members.update_rosters()
        return sorted(
            LtiUser.objects.filter(auth_user__is_active=True).values_list("sub", flat=True)
        )

    lms.open("teacher-1")
    lms.people += ["learner-1", "observer-1", "learner-2", "learner-3"]
    assert roster() == ["learner-1", "learner-2", "learner-3", "teacher-1"]
    lms.people.remove("learner-1")
    lms.failing = {"P2"}
    assert (len(roster()), "answered 503" in staff.get("/class/lms").text) == (4, True)
    lms.failing = set()
    assert roster() == ["learner-2", "learner-3", "teacher-1"]


def test_only_final_marks_go_back_and_go_again_when_they_change(lms, staff):
    def sent():
        lms.scores.clear()
        SentMark.objects.update(retry=None)
        grades.send(class_overviews())
        return lms.marks()

    lms.open("learner-1")
    student = account("learner-1")
    page = f"/class/{student.username}/bayes.html"
    Assignment.objects.update(written=2)
    upload = attempt(student, 7, written="Because.")
    assert sent() == []
    submit(staff, f"/class/answers/{upload.pk}/1", points=1)
    Assignment.objects.update(is_held=True)
    assert sent() == []
    staff.post("/class/bayes/release")

    lms.failing = {"scores"}
    assert (sent(), "answered 503" in staff.get("/class/unsent").text) == ([], True)
    assert "1 mark(s)" in staff.get("/class/").text
    lms.failing = set()
    grades.send(class_overviews())
    assert lms.marks() == []  # it waits before it tries again
    assert (sent(), lms.scores[0]["scoreMaximum"], sent()) == ([("learner-1", 8, FINAL)], 12, [])

    submit(staff, page, override=9)
    assert sent() == [("learner-1", 9, FINAL)]
    Assignment.objects.update(written=4)
    assert (sent(), sent()) == ([("learner-1", None, "PendingManual")], [])
    assert "There are none" in staff.get("/class/unsent").text


def test_a_learner_in_any_linked_course_is_a_student_and_unlinked_staff_are_shut_out(lms, staff):
    lms.open("teacher-1", course="course-2")
    staff.post(address := f"/class/lms/{LtiContext.objects.latest('pk').pk}")
    lms.open("learner-1")
    lms.open("assistant-1", course="course-2", sub="learner-1")
    assistant, _ = lms.open("assistant-2", course="course-2")
    assert (enrolment_of(account("learner-1")).role, assistant.get("/class/").status_code) == (
        "student",
        200,
    )
    staff.post(address, {"unlink": ""})
    assert assistant.get("/class/").status_code == 302


def test_a_student_cannot_be_joined_to_a_teacher(lms, users, staff):
    lms.open("teacher-1")
    address = f"/class/people/{users['student_1'].pk}/join?other={account('teacher-1').pk}"
    assert staff.post(address).status_code == 409


def test_a_choice_can_be_sent_twice_and_answers_the_request_that_its_tab_showed(lms):
    def new_tab(return_to):
        lms.return_to = return_to
        launched = client.post("/lti/launch", lms.begin("teacher-1", "choose", client)[1])
        return client.get(launched.url).text

    client = client_of(None)
    first, _ = new_tab("/first/chosen"), new_tab("/second/chosen")
    for _ in range(2):
        page = submit(client, "/class/lms/choose", first, exercise="bayes")
        assert f'action="{lms.url}/first/chosen"' in page.text

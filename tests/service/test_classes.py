"""Several classes in one service. Nothing crosses between them."""

import re
from datetime import timedelta
from functools import partial

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone
from lti_tool.models import LtiContext
from test_access import ROUTES

from bayesgrade.jobs import runner
from bayesgrade.service import archives, courses, terms, urls
from bayesgrade.service.dispatch import Dispatcher
from bayesgrade.service.models import (
    Assignment,
    Attempt,
    Extension,
    InstalledCourse,
    LinkedCourse,
    Offering,
    Query,
    Token,
    current,
    within,
)
from bayesgrade.service.people import enrol, enrolment_of, id_for, new_account
from bayesgrade.service.starting import install
from bayesgrade.service.trust import classes_of
from bayesgrade.service.turns import QueuedAttempt, Turns
from lms import Lms, account
from uploads import (
    DUE,
    InProcessWorkers,
    attempt,
    client_of,
    exercise,
    file,
    import_roster,
    submit,
    text_of,
)
from work import BAYES, COURSE, EXAMPLE, counts, example_with, read_course

B = "/c/second/"
FOR_NO_CLASS = {name for _, _, name in [*urls.FOR_ANYONE, *urls.FOR_ACCOUNTS]}
SECRETS = ("student_1", "Words of theirs", "Their query", "# private work")


@pytest.fixture
def second(users, settings, tmp_path):
    """Another class of the course, with `b_student`, `b_marker` and `b_instructor`."""
    settings.HOME = tmp_path
    users |= {
        f"b_{role}": new_account(User(username=f"b_{role}", password="a hash"))
        for role in ("student", "marker", "instructor")
    }
    course = InstalledCourse.objects.get()
    with within(made := terms.new_class("Second", course, "Asia/Tokyo", users["b_instructor"])):
        enrol(users["b_student"]), enrol(users["b_marker"], role="marker")
        Assignment.objects.update(is_open=True, written=2)
    return made


@pytest.fixture
def theirs(users, second):
    """The key of each kind of row in the first class, for every route's arguments."""
    student = users["student_1"]
    Assignment.objects.update(written=2)
    with Lms() as lms:
        yield {
            "attempt": attempt(student, 7, written="Words of theirs").pk,
            "other": attempt(student, 3).pk,
            "student": student.pk,
            "reply": Query.objects.create(
                student=student, assignment=exercise("bayes"), text="Their query"
            ).pk,
            "remove_extension": Extension.objects.create(student=student, days=1).pk,
            "link": lms.link().pk,
            "archive": archives.export_term().name,
        }


def first_class():
    rows = [
        [*model.objects.values()]
        for model in apps.get_app_config("service").get_models()
        if model.objects.__class__.__module__.startswith("bayesgrade")
    ]
    return rows, Offering.objects.values().get(is_home=True), [*User.objects.values()][:4]


@pytest.mark.parametrize("name", sorted({route.name for route in urls.urlpatterns} - FOR_NO_CLASS))
def test_no_route_gives_one_classs_work_to_anyone_in_another(users, theirs, name):
    """Each asks at the first class's address, and then at their own with the first's keys."""
    own = {"load_archive": theirs["archive"], **theirs}.get(name, theirs["student"])
    arguments = [own if a == "0" else a.format(**theirs) for a in ROUTES[name][1]]
    path, before = reverse(name, args=arguments)[1:], first_class()
    query = f"?other={users['student_2'].pk}&username=student_1&student=student_1&earlier=1"
    form = {"text": "x", "override": 1, "cancel": theirs["attempt"], "sure": "on", "unlink": ""}
    has_their_key = arguments != ROUTES[name][1] or "student_1" in arguments
    for who in ("b_student", "b_marker", "b_instructor"):
        client = client_of(
            users[who], headers={"Authorization": f"Bearer {Token.issue(users[who], '')}"}
        )
        for start in ("/c/first/", B):
            for answer in (
                client.get(start + path + query),
                client.post(start + path + query, form),
            ):
                if start != B or has_their_key:
                    assert answer.status_code in (403, 404, 405) or answer.url == "/classes/"
                # A refusal gives back its own address, and a search form the name that was typed.
                shown = re.sub(r"(=|/|value=.)student_1", "", answer.getvalue().decode("latin-1"))
                assert not any(secret in shown for secret in SECRETS)
    assert first_class() == before


def test_one_person_teaches_marks_and_studies_with_one_sign_in(users, second):
    third = terms.new_class("Third", InstalledCourse.objects.get(), "UTC", users["b_instructor"])
    for offering, role in [(second, "marker"), (third, "student")]:
        with within(offering):
            enrol(users["instructor"], role=role)
    client = client_of(users["instructor"])
    statuses = [
        [client.get(start + page).status_code for page in ("", "class/", "class/settings")]
        for start in ("/", B, "/c/third/")
    ]
    assert statuses == [[200, 200, 200], [200, 200, 403], [200, 403, 403]]
    assert "Second marker Third student" in text_of(client.get("/classes/"))
    # As its instructor, they would see the answers to the course that they are studying.
    assert submit(client, "/classes/new", title="Mine", course="main").status_code == 200


def test_every_link_on_a_classs_page_stays_in_that_class(users, second):
    with within(second):
        upload = attempt(users["b_student"], 7, written="Because.").pk
    client = client_of(users["b_instructor"])
    for page in (
        "",
        "class/",
        "class/roster",
        "class/bayes/marks",
        f"attempts/{upload}/",
        "tokens/",
    ):
        links = re.findall(r'(?:href|action)="(/[^"]*)', client.get(B + page).text)
        assert links
        assert [link for link in links if not link.startswith(B)] == []
    assert "2 Feb 2027, 01:00:00 JST" in client.get(f"{B}attempts/{upload}/").text


def test_the_plain_address_leads_to_a_persons_only_class(users, second):
    assert client_of(users["b_student"]).get("/exercises/bayes/").url == f"{B}exercises/bayes/"
    assert "Your classes" not in client_of(users["student_1"]).get("/").text
    with within(second):
        enrol(users["student_1"])

    def hand_in(who, start, name="bayes"):
        client = client_of(None, headers={"Authorization": f"Bearer {Token.issue(users[who], '')}"})
        key = client.post(f"{start}api/exercises/{name}/?name=a.py", b"x", "text/plain").json()[
            "id"
        ]
        assert client.get(f"{start}api/attempts/{key}/").json()["state"] == "queued"
        return Attempt.everywhere.get(pk=key).assignment.offering

    assert hand_in("b_student", "/") == hand_in("student_1", B) == second
    assert hand_in("student_1", "/") == current()
    assert hand_in("student_1", "/", "intervals") == second  # it is open only there


def test_an_instructor_makes_a_class_for_a_colleague_and_cannot_see_into_it(users, staff):
    page = submit(staff, "/classes/new", title="Second", instructor="colleague", timezone="UTC")
    link = re.search(r"http://testserver(/\S+/)<", page.text)[1]
    colleague, password = client_of(None), "another long phrase"
    form = colleague.get(link).url
    assert submit(colleague, form, new_password1=password, new_password2=password).url == B
    assert (colleague.get(f"{B}class/").status_code, staff.get(f"{B}class/").status_code) == (
        200,
        404,
    )
    assert "student_1" not in colleague.get(f"{B}class/roster").text


@pytest.mark.parametrize("victim", ["student_1", "instructor"])
def test_to_enrol_someone_from_another_class_gives_no_hold_on_their_account(users, second, victim):
    client, person = client_of(users["b_instructor"]), users[victim]
    Token.issue(person, "own")
    import_roster(client, f"username\n{victim}\n", B)
    assert client.post(f"{B}class/invite/{person.pk}").status_code == 404
    assert victim not in client.post(f"{B}class/invitations.csv").getvalue().decode()
    assert client.post(f"{B}class/people/{person.pk}/revoke").status_code == 403
    submit(client, f"{B}class/people/{person.pk}", username="renamed", section="Mine")
    for kept, spare in [(person, users["b_student"]), (users["b_student"], person)]:
        assert client.post(f"{B}class/people/{kept.pk}/join?other={spare.pk}").status_code == 409
    page = client.post(f"{B}class/erase", {"username": victim}).text
    submit(client, f"{B}class/erase", page, places="This term")
    assert (User.objects.get(pk=person.pk).username, enrolment_of(person).section) == (victim, "")
    assert client_of(person).get("/").status_code == 200


def test_either_class_may_invite_an_unused_account_until_it_joins_the_staff(users, staff, second):
    client = client_of(users["b_instructor"])
    for who, start in [(staff, "/"), (client, B)]:
        import_roster(who, "username\nshared\n", start)
    key = User.objects.get(username="shared").pk
    link = re.search(r"http://testserver(/\S+/)<", client.post(f"{B}class/invite/{key}").text)[1]
    assert client_of(None).get(link).status_code == 302
    submit(staff, f"/class/people/{key}", role="marker")
    assert client_of(None).get(link).status_code == 200
    assert client.post(f"{B}class/invite/{key}").status_code == 404


def test_an_account_from_another_class_is_added_only_when_that_is_confirmed(users, second):
    client, address = client_of(users["b_instructor"]), f"{B}class/people/new"
    page = submit(client, address, username="MARKER", role="marker").text
    assert client_of(users["marker"]).get(f"{B}class/").status_code == 404
    submit(client, address, page, existing="marker")
    assert client_of(users["marker"]).get(f"{B}class/").status_code == 200


def test_each_lms_course_leads_to_its_own_class(users, staff, second):
    client = client_of(users["b_instructor"])
    with Lms() as lms:
        first = lms.link()
        lms.open("learner-1")
        lms.open = partial(lms.open, course="other")
        code = re.search(r"give this one: (\w+)", lms.open("teacher-2")[1].text)[1]
        waiting = LtiContext.objects.get(linked=None).pk
        assert staff.post(f"/class/lms/{waiting}").status_code == 404
        client.post(f"{B}class/lms/code", {"code": "guess"})
        assert LinkedCourse.everywhere.get().pk == first.pk
        client.post(f"{B}class/lms/code", {"code": code})
        student, answer = lms.open("learner-2")
        assert answer.url == f"{B}exercises/bayes/"
        assert student.get("/c/first/exercises/bayes/").status_code == 404
        lms.open("learner-1")
        for who, start in [(staff, "/"), (client, B)]:
            assert who.post(f"{start}class/lms/off").status_code == 403
            assert who.post(f"{start}class/lms", {"client_id": "forged"}).status_code == 403
    assert classes_of(account("learner-1")).count() == 2
    assert account("learner-2").username not in staff.get("/class/roster").text


def test_a_course_is_installed_and_updated_while_the_service_runs(users, staff, settings, tmp_path):
    def put(course):
        version = courses.store(course)
        install("counts", courses.load(version), version)

    def graded():
        for _ in range(6):
            dispatcher.step()
        return [text_of(student.get(start)) for start in ("/", B)]

    settings.HOME, dispatcher = tmp_path, Dispatcher(InProcessWorkers(COURSE), 1, 1)
    put(EXAMPLE)
    submit(staff, "/classes/new", title="Second", course="counts")
    submit(staff, f"{B}class/counts/settings", is_open="on", written=0)
    import_roster(staff, "username\nstudent_1\n", B)
    student = client_of(users["student_1"])
    (
        student.post("/exercises/bayes/", file(BAYES)),
        student.post(f"{B}exercises/counts/", file(counts())),
    )
    points = EXAMPLE.exercises["counts"].points()
    assert ["10 of 10" in graded()[0], f"{points} of {points}" in graded()[1]] == [True, True]

    put(
        read_course(
            example_with(
                tmp_path / "new", {"checks/counts.py": [("Task(points=2", "Task(points=7")]}
            )
        )
    )
    assert f"{points} of {points}" in graded()[1]
    assert "are now 7" in staff.get(f"{B}class/changes").text
    assert "<section" not in staff.get("/class/changes").text
    runner.close_launchers()


def test_one_classs_rush_does_not_keep_another_waiting():
    turns, now = Turns(), timezone.now()
    waiting = [
        QueuedAttempt(n, n, 1, 5, now - timedelta(seconds=200 - n), False) for n in range(100)
    ]
    waiting += [QueuedAttempt(n, n, 2, 5, now, False) for n in (100, 101)]
    order = []
    for _ in range(6):
        turns.start(turn := turns.next(waiting, 1))
        turns.end(turn, now, is_done=True)
        waiting.remove(turn), order.append(turn.attempt)
    assert order == [0, 100, 1, 101, 2, 3]


def test_two_accounts_are_joined_with_all_their_work(users, staff):
    kept, spare = users["student_1"], users["student_2"]
    attempt(kept, 3), attempt(spare, 7), attempt(kept, "blank"), attempt(spare, 3)
    submit(staff, "/class/student_2/bayes.html", task_update=2, comment="Near.")
    Extension.objects.create(student=spare, days=1), enrol(spare, number="007")
    token, address = Token.issue(spare, "own"), f"/class/people/{kept.pk}/join?other={spare.pk}"
    assert "student_1 kept 2 student_2 removed 2" in text_of(staff.get(address))
    staff.post(address)
    assert not User.objects.filter(pk=spare.pk).exists()
    uploads = [(own.student, own.number, id_for(own)[-1]) for own in Attempt.objects.all()]
    assert uploads == [(kept, n, who) for n, who in enumerate("1212", 1)]
    (row,) = staff.get("/class/grades.csv").getvalue().decode().splitlines()[1:]
    assert row.startswith("student_1,bayes,graded,7,10,,9,10")
    assert (",007," in row, Token.owner(token), Extension.objects.get().student) == (
        True,
        kept,
        kept,
    )


def test_free_late_days_are_spent_in_order_of_due_date(users, staff):
    def marks():
        rows = staff.get("/class/grades.csv").getvalue().decode().splitlines()[1:]
        return [(row.split(",")[6], row.split(",")[11]) for row in rows]

    def hand_in(name, due, days):
        Assignment.objects.filter(name=name).update(due=due, is_open=True)
        Assignment.objects.filter(name=name).update(
            breakdown=exercise("bayes").breakdown | {"name": name}
        )
        late = {"assignment": exercise(name), "received": due + timedelta(days=days, hours=-1)}
        Attempt.objects.filter(pk=attempt(student, 10).pk).update(**late)

    submit(staff, "/class/settings", per_day=0.1, free_days=3)
    client = client_of(student := users["student_1"])
    hand_in("bayes", DUE, 2)
    assert marks() == [("10", "2")]
    assert "You have 1 of your 3 free late days left" in text_of(client.get("/"))
    hand_in("intervals", DUE - timedelta(days=30), 20)  # it earns 0 anyway, and so spends none
    assert marks() == [("10", "2"), ("0", "0")]
    hand_in("intervals", DUE - timedelta(days=30), 2)
    assert marks() == [("9", "1"), ("10", "2")]
    assert "1 off for 1 more day(s) late" in text_of(client.get("/exercises/bayes/"))
    hand_in("intervals", DUE - timedelta(days=30), 0)  # as good, and on time
    assert marks() == [("10", "2"), ("10", "0")]

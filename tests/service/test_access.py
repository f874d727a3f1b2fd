"""Who can reach what, and how people get in."""

import os
import re
import subprocess
import sys
import time
from datetime import datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import OperationalError
from django.db.models import Q
from django.urls import reverse

from bayesgrade.service import repeats, running, urls
from bayesgrade.service.models import Assignment, Attempt, Token, current
from bayesgrade.service.people import enrol, invitation_link, links, members
from bayesgrade.service.views.accounts import first_link
from uploads import attempt, client_of, file, submit
from work import PASSWORD, ROOT, run

IN = "to sign in"
WHO = (None, "student_2", "student_1", "marker", "instructor")
ANYONE, USERS = (200,) * 5, (IN, 200, 200, 200, 200)
OWNER, STAFF = (IN, 404, 200, 200, 200), (IN, 403, 403, 200, 200)
INSTRUCTOR = (IN, 403, 403, 403, 200)
# Each route's method and arguments, and what each of WHO gets. The work is student_1's.
ROUTES = {
    "home": ("get", [], USERS),
    "style": ("get", [], ANYONE),
    "handout": ("get", [], USERS),
    "exercise": ("get", ["bayes"], USERS),
    "attempt": ("get", ["{attempt}"], OWNER),
    "original": ("get", ["{attempt}"], OWNER),
    "compare": ("get", ["{attempt}", "{other}"], OWNER),
    "first": ("get", ["guess"], (404,) * 5),
    "invitation": ("get", ["MQ", "guess"], ANYONE),
    "sign_in": ("get", [], ANYONE),
    "sign_out": ("post", [], (IN,) * 5),
    "send_again": ("get", [], (IN, 302, 302, 302, 302)),
    "password": ("get", [], USERS),
    "tokens": ("get", [], USERS),
    "revoke": ("post", ["{token}"], (IN, 404, 302, 404, 404)),
    "api_upload": ("post", ["bayes"], (401,) * 5),
    "api_attempt": ("get", ["{attempt}"], (401,) * 5),
    "class": ("get", [], STAFF),
    "summary": ("get", [], STAFF),
    "grades": ("get", [], STAFF),
    "written": ("get", [], STAFF),
    "by_task": ("get", [], STAFF),
    "question": ("get", ["bayes", "1"], STAFF),
    "rubric": ("get", ["bayes", "1"], INSTRUCTOR),
    "next_answer": ("get", ["bayes", "1"], (IN, 403, 403, 302, 302)),
    "answer": ("get", ["{attempt}", "1"], STAFF),
    "similar_table": ("get", [], STAFF),
    "similar": ("get", ["bayes"], STAFF),
    "failures": ("get", ["bayes"], STAFF),
    "marks": ("get", ["bayes"], STAFF),
    "marking": ("get", ["student_1", "bayes"], STAFF),
    "regrade": ("post", ["bayes"], (IN, 403, 403, 302, 302)),
    "gradebook": ("get", [], STAFF),
    "policy": ("get", [], INSTRUCTOR),
    **{name: ("get", [], STAFF) for name in ("students", "jobs", "queries", "unsent", "changes")},
    **{
        name: ("get", [], INSTRUCTOR)
        for name in ("term", "extensions", "new_person", "erase", "end_term", "lms")
    },
    **{name: ("get", ["{student}"], INSTRUCTOR) for name in ("person", "export")},
    **{
        name: ("post", ["0"], (IN, 403, 403, 403, 404))
        for name in ("remove_extension", "revoke_tokens", "join", "link", "load_archive")
    },
    "archive": ("get", ["0"], (IN, 403, 403, 403, 404)),
    **{name: ("post", [], (404,) * 5) for name in ("lti_begin", "lti_launch")},
    "assignment": ("get", ["bayes"], INSTRUCTOR),
    "release": ("post", ["bayes"], (IN, 403, 403, 403, 302)),
    "turn_off": ("post", [], (IN, 403, 403, 403, 302)),
    "lti_choose": ("get", [], (IN, 403, 403, 403, 404)),
    "lti_keys": ("get", [], ANYONE),
    "health": ("get", [], ANYONE),
    "ask": ("post", ["bayes"], (IN, 403, 200, 403, 403)),
    "reply": ("post", ["0"], (IN, 403, 403, 404, 404)),
    "classes": ("get", [], USERS),
    "new_class": ("get", [], INSTRUCTOR),
    "confirm_roster": ("post", [], (IN, 403, 403, 302, 302)),
    "link_by_code": ("post", [], (IN, 403, 403, 403, 302)),
    "export_term": ("post", [], (IN, 403, 403, 403, 302)),
    "remove_term": ("get", [], (IN, 403, 403, 403, 409)),
    "roster": ("get", [], STAFF),
    "invite_all": ("post", [], STAFF),
    "invite": ("post", ["{student}"], STAFF),
}


def outcome(response):
    is_sent_away = re.match("/sign-in/", response.headers.get("Location", ""))
    return IN if is_sent_away else response.status_code


def address_of(name, users):
    student = users["student_1"]
    Token.issue(student, "laptop")
    Assignment.objects.update(written=2)
    running.progress.heartbeat = time.monotonic()
    ids = {
        "attempt": attempt(student, 7).pk,
        "other": attempt(student, 3).pk,
        "token": Token.objects.last().pk,
        "student": student.pk,
    }
    return reverse(name, args=[argument.format(**ids) for argument in ROUTES[name][1]])


def test_the_table_has_every_route():
    assert {route.name for route in urls.urlpatterns} == set(ROUTES)


@pytest.mark.parametrize("name", ROUTES)
def test_each_route_for_each_person(users, name, settings, tmp_path):
    settings.HOME = tmp_path
    method, _, expected = ROUTES[name]
    address = address_of(name, users)
    responses = [getattr(client_of(users.get(who)), method)(address) for who in WHO]
    assert tuple(map(outcome, responses)) == expected
    for response in responses:
        policy = response["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert b"<b>wrong" not in response.getvalue()


@pytest.mark.parametrize(
    "name", [name for name in ROUTES if not name.startswith(("api_", "lti_b", "lti_l"))]
)
def test_no_post_is_taken_from_another_site(users, name):
    client = client_of(users["instructor"], enforce_csrf_checks=True)
    response = client.post(address_of(name, users))
    assert (response.status_code, b"had expired" in response.content) == (403, True)


def test_a_closed_exercise_cannot_be_read_but_earlier_work_on_it_can(users):
    own, made = client_of(users["student_1"]), attempt(users["student_1"], 7)
    Assignment.objects.update(is_open=False)
    assert own.get("/exercises/intervals/").status_code == 403
    assert own.get("/handout.zip").status_code == 404
    page = own.get("/exercises/bayes/").text
    assert (f"/attempts/{made.pk}/" in page, "<math" in page) == (True, False)


def test_a_token_is_stored_hashed_reaches_only_its_owners_work_and_can_be_revoked(users):
    made, browser = attempt(users["student_1"], 7), client_of(users["student_1"])
    secret = re.search(r"bg_[\w-]+", browser.post("/tokens/", {"name": "CI"}).text)[0]
    assert secret[3:] not in f"{[*Token.objects.values()]}{browser.get('/tokens/').text}"

    def status(token, address=f"/api/attempts/{made.pk}/"):
        return outcome(client_of(None).get(address, headers={"Authorization": f"Bearer {token}"}))

    others = [Token.issue(users[name], "") for name in ("student_2", "instructor")]
    assert [status(token) for token in (secret, *others, "", "é")] == [200, 404, 404, 401, 401]
    assert status(others[1], "/class/") == IN
    enrol(users["student_2"], is_present=False)
    browser.post(reverse("revoke", args=[Token.objects.get(name="CI").pk]))
    assert (status(secret), status(others[0])) == (401, 401)


def sign_in(name, password, **options):
    return client_of(None).post("/sign-in/", {"username": name, "password": password}, **options)


def test_guessing_is_throttled_without_locking_anyone_else_out(users):
    spellings = ["student_1", "Student_1", " STUDENT_1", "student_1", "student_1"]
    assert [sign_in(name, "guess").status_code for name in spellings] == [200] * 4 + [429]
    assert sign_in("student_1", PASSWORD).status_code == 429
    assert sign_in("Student_2", PASSWORD).status_code == 302
    assert sign_in("student_1", PASSWORD, REMOTE_ADDR="192.0.2.1").status_code == 302


def follow(link):
    client = client_of(None)
    page = client.get(link, follow=True)
    if "has expired" in page.text:
        return False
    new = dict.fromkeys(["new_password1", "new_password2"], "another long phrase")
    return client.post(page.redirect_chain[-1][0], new).status_code == 302


def test_an_invitation_works_once_and_shuts_out_whoever_had_the_account(users):
    student = users["student_1"]
    intruder, secret = client_of(student), Token.issue(student, "stolen")
    for _ in range(5):
        sign_in("student_1", "forgotten")
    page = client_of(users["marker"]).post(reverse("invite", args=[student.pk])).text
    link = re.search(r"/invitation/[^<]+", page)[0]
    assert (follow(link), follow(link)) == (True, False)
    assert (outcome(intruder.get("/")), Token.owner(secret)) == (IN, None)
    assert sign_in("student_1", "another long phrase").status_code == 302


def test_an_invitation_expires(users, monkeypatch):
    link = invitation_link(users["student_1"])
    monkeypatch.setattr(links, "_now", lambda: datetime.now() + timedelta(15))
    assert not follow(link)


def test_a_new_invitation_ends_the_one_before(users):
    misdirected, new = (invitation_link(users["student_1"]) for _ in range(2))
    assert (follow(misdirected), follow(new)) == (False, True)


def test_a_database_that_is_away_is_a_clear_refusal(users, monkeypatch):
    def away(*arguments):
        raise OperationalError

    monkeypatch.setattr("bayesgrade.service.models.Offering.home", away)
    response = client_of(None).post("/api/exercises/bayes/")
    assert (response.status_code, "Nothing was stored" in response.text) == (503, True)


def test_a_marker_cannot_take_over_an_instructors_account(users):
    address = reverse("invite", args=[users["instructor"].pk])
    assert client_of(users["marker"]).post(address).status_code == 404


def test_the_first_instructors_link_works_once(users):
    assert first_link() is None
    users["instructor"].delete()
    link, passwords = first_link(), {"password1": PASSWORD, "password2": PASSWORD}
    got = [client_of(None).post(link, {"username": n, **passwords}).status_code for n in "ab"]
    assert got == [302, 404]
    assert [user.username for user in members(role="instructor")] == ["a"]


def test_the_first_instructor_is_asked_for_the_time_zone(users, staff):
    assert "No time zone has been chosen" in staff.get("/class/").text
    users["instructor"].delete()
    client, passwords = client_of(None), {"password1": PASSWORD, "password2": PASSWORD}
    submit(client, first_link(), username="a", timezone="Asia/Tokyo", **passwords)
    assert current().timezone == "Asia/Tokyo"
    assert "No time zone" not in client.get("/class/").text


def test_a_leaver_is_told_why_they_cannot_sign_in_but_a_guesser_is_not(users):
    enrol(users["student_1"], is_present=False)
    assert "no longer in this class" in sign_in("student_1", PASSWORD).text
    assert "no longer in this class" not in sign_in("student_1", "guess").text


def test_an_upload_is_never_served_as_a_page(users):
    client = client_of(users["student_1"])
    client.post("/exercises/bayes/", file("<script>", '<img src="x">.py'))
    pk = Attempt.objects.get().pk
    assert "<img src=" not in client.get("/exercises/bayes/").text
    response = client.get(f"/attempts/{pk}/file")
    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"].startswith("attachment")


def test_the_deployment_check_is_clean_behind_tls(tmp_path):
    environment = {"BAYESGRADE_HOME": str(tmp_path), "BAYESGRADE_URL": "https://class.example"}
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy"]
    said = subprocess.check_output(command, env=os.environ | environment, text=True)
    # The two are Django's advice to send HSTS for subdomains, and to ask for preloading.
    assert said == "System check identified no issues (2 silenced).\n"


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out


def test_one_password_cannot_be_tried_on_many_names(users):
    tries = [sign_in(f"name_{n}", "Winter2027", REMOTE_ADDR=f"192.0.2.{n}") for n in range(6)]
    assert [response.status_code for response in tries] == [200] * 5 + [429]


def test_a_right_password_is_not_counted_however_many_share_it(users, monkeypatch):
    monkeypatch.setattr("bayesgrade.service.views.accounts.MOST_NAMES", len(users) - 1)
    assert {sign_in(name, PASSWORD).status_code for name in users} == {302}


def test_an_upload_after_the_sign_in_has_expired_says_that_it_was_not_taken(users):
    page = client_of(None).post("/exercises/bayes/", file("1"), follow=True).text
    assert ("nothing was handed in" in page, "&lt;" in page) == (True, False)


def test_sent_links_outlast_another_download_and_a_new_address(users):
    staff = client_of(users["instructor"])
    submit(staff, "/class/people/new", username="student_3", role="student")
    first, _ = (staff.post("/class/invitations.csv").getvalue().decode() for _ in "ab")
    submit(staff, f"/class/people/{User.objects.latest('pk').pk}", email="s3@example.org")
    assert follow(re.search(r"/invitation/\S+", first)[0])


def test_an_instructor_cannot_shut_themselves_out(users):
    staff = client_of(users["instructor"])
    for name in ("instructor", "marker"):
        submit(staff, f"/class/people/{users[name].pk}", role="student", is_present="")
    assert [user.username for user in members(~Q(role="student"), is_present=True)] == [
        "instructor"
    ]


def test_a_reload_makes_no_second_token_and_a_new_password_revokes_them(users, monkeypatch):
    client = client_of(users["student_1"])
    page = client.get("/tokens/").text
    assert "Copy it now" in submit(client, "/tokens/", page).text
    monkeypatch.setattr(repeats, "_fingerprint", lambda *_: "too-late")
    assert submit(client, "/tokens/", page).status_code == 302
    assert Token.objects.count() == 1
    new = dict.fromkeys(["new_password1", "new_password2"], "another long phrase")
    client.post("/password/", new | {"old_password": PASSWORD})
    assert not Token.objects.exists()


def test_the_health_check_fails_when_nothing_is_being_graded(users, monkeypatch):
    monkeypatch.setattr(running, "progress", running.Progress())
    assert client_of(None).get("/health").status_code == 503


@pytest.mark.parametrize("command", ["backup", "recover"])
def test_an_operators_command_says_when_it_has_the_wrong_home(tmp_path, command):
    done = run(command, tmp_path / "new", "--home", tmp_path / "none")
    assert (done.returncode, done.stderr.endswith("Give its --home.\n")) == (2, True)

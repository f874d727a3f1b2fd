"""Who can reach what, and how people get in."""

import os
import re
import subprocess
import sys
from datetime import datetime, timedelta

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import OperationalError
from django.urls import reverse

from bayesgrade.service import urls
from bayesgrade.service.models import Assignment, Attempt, Token
from bayesgrade.service.views.accounts import first_link, invitation_link, links
from uploads import attempt, client_of, file
from work import PASSWORD, ROOT

IN = "to sign in"
WHO = (None, "student_2", "student_1", "marker", "instructor")
ANYONE, USERS = (200,) * 5, (IN, 200, 200, 200, 200)
OWNER, STAFF = (IN, 404, 200, 200, 200), (IN, 403, 403, 200, 200)
# Each route's method and arguments, and what each of WHO gets. The work is student_1's.
ROUTES = {
    "home": ("get", [], USERS),
    "style": ("get", [], ANYONE),
    "handout": ("get", [], USERS),
    "exercise": ("get", ["bayes"], USERS),
    "attempt": ("get", ["{attempt}"], OWNER),
    "original": ("get", ["{attempt}"], OWNER),
    "first": ("get", ["guess"], (404,) * 5),
    "invitation": ("get", ["MQ", "guess"], ANYONE),
    "sign_in": ("get", [], ANYONE),
    "sign_out": ("post", [], (IN,) * 5),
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
    "rubric": ("get", ["bayes", "1"], (IN, 403, 403, 403, 200)),
    "next_answer": ("get", ["bayes", "1"], (IN, 403, 403, 302, 302)),
    "answer": ("get", ["{attempt}", "1"], STAFF),
    "marks": ("get", ["bayes"], STAFF),
    "marking": ("get", ["student_1", "bayes"], STAFF),
    "regrade": ("post", ["bayes"], (IN, 403, 403, 302, 302)),
    "gradebook": ("get", [], STAFF),
    "policy": ("get", [], (IN, 403, 403, 403, 200)),
    "roster": ("get", [], STAFF),
    "invite_all": ("post", [], STAFF),
    "invite": ("post", ["{student}"], STAFF),
}


def outcome(response):
    is_sent_away = re.match("/sign-in/|/admin/login/", response.headers.get("Location", ""))
    return IN if is_sent_away else response.status_code


def address_of(name, users):
    student = users["student_1"]
    Token.issue(student, "laptop")
    Assignment.objects.update(written=2)
    ids = {
        "attempt": attempt(student, 7).pk,
        "token": Token.objects.last().pk,
        "student": student.pk,
    }
    return reverse(name, args=[argument.format(**ids) for argument in ROUTES[name][1]])


def test_the_table_has_every_route():
    own = {route.name for route in urls.urlpatterns if not str(route.pattern).startswith("admin/")}
    assert own == set(ROUTES)


@pytest.mark.parametrize("name", ROUTES)
def test_each_route_for_each_person(users, name):
    method, _, expected = ROUTES[name]
    address = address_of(name, users)
    responses = [getattr(client_of(users.get(who)), method)(address) for who in WHO]
    assert tuple(map(outcome, responses)) == expected
    for response in responses:
        policy = response["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert b"<b>wrong" not in response.getvalue()


@pytest.mark.parametrize("name", [name for name in ROUTES if not name.startswith("api_")])
def test_no_post_is_taken_from_another_site(users, name):
    client = client_of(users["instructor"], enforce_csrf_checks=True)
    response = client.post(address_of(name, users))
    assert (response.status_code, b"had expired" in response.content) == (403, True)


def test_only_instructors_reach_the_settings(users):
    for model in admin.site._registry:
        address = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        got = [outcome(client_of(users.get(who)).get(address)) for who in WHO]
        assert got == [IN, IN, IN, 403, 200]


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
    User.objects.filter(username="student_2").update(is_active=False)
    browser.post(reverse("revoke", args=[Token.objects.get(name="CI").pk]))
    assert (status(secret), status(others[0])) == (401, 401)


def sign_in(name, password, address="/sign-in/", **options):
    return client_of(None).post(address, {"username": name, "password": password}, **options)


def test_guessing_is_throttled_without_locking_anyone_else_out(users):
    spellings = ["student_1", "Student_1", " STUDENT_1", "student_1", "student_1"]
    assert [sign_in(name, "guess").status_code for name in spellings] == [200] * 4 + [429]
    for address in ("/sign-in/", "/admin/login/"):
        assert sign_in("student_1", PASSWORD, address).status_code == 429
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

    monkeypatch.setattr("bayesgrade.service.models.Term.get", away)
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
    assert [user.username for user in User.objects.filter(is_superuser=True)] == ["a"]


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
    assert said == "System check identified no issues (0 silenced).\n"


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out

"""Every form is safe to send twice: by a double click, from two tabs, or after signing in again.

Each is first sent once, and that is undone. Sending it twice at once must then leave the database
just as sending it once did.
"""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import connection, transaction
from django.urls import reverse
from django.utils import timezone
from lti_tool.models import LtiContext, LtiUser
from test_access import address_of

from bayesgrade.core.findings import Finding
from bayesgrade.marks.policy import read_policy
from bayesgrade.service import (
    archives,
    changes,
    intake,
    overviews,
    policy_rows,
    removing,
    terms,
    urls,
)
from bayesgrade.service.dispatch import Dispatcher
from bayesgrade.service.lti.codes import code_for
from bayesgrade.service.models import (
    Assignment,
    Attempt,
    Extension,
    Findings,
    LinkedCourse,
    Offering,
    Query,
    Token,
)
from bayesgrade.service.models.attempts import FINDINGS
from bayesgrade.service.people import invitation_link
from bayesgrade.service.views.accounts import first_link
from lms import Lms
from uploads import attempt, client_of, exercise, fields_of, file, report_of, submit, text_of
from work import COURSE, PASSWORD, ROOT, needs

NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "another long phrase")
CANVAS = "Student,ID,SIS Login ID,Bayes (7)\nOne,101,student_1,\n"
POLICY = '[late]\nper_day = 0.5\n[[extensions]]\nstudent = "student_2"\ndays = 1\n'
RANDOM = {
    "id",
    "password",
    "digest",
    "series",
    "offering_id",
    "key",
    "assignment_id",
    "nonce",
    "user_id",
    "attempt_id",
    "auth_user_id",
    "report_json",
    "last_login",
}
BOOKKEEPING = {"Session", "AccessAttempt", "Claim", "Permission", "ContentType"}


@dataclass
class Form:
    address: str
    fields: dict = field(default_factory=dict)
    page: str = ""
    """Where the form is, if that is not at its own address."""
    who: str | None = "instructor"
    file: tuple = ()
    is_stored: bool = True
    """Whether sending it changes the database."""


def as_staff(name, *arguments, page="", **fields):
    return Form(reverse(name, args=arguments), fields, page)


def first_instructor(world):
    User.objects.filter(is_superuser=True).delete()
    fields = {"username": "first", "password1": PASSWORD, "password2": PASSWORD}
    return Form(first_link(), fields, who=None)


def lower_regrade(world):
    changes.offer(world.upload, report_of(3, written="Because."))
    return as_staff("changes", action="Confirm")


def end_of_term(world):
    Assignment.objects.update(is_open=False)
    return as_staff("end_term", title="Next", sure="on", anyway="on")


def queued(world):
    return as_staff("jobs", cancel=attempt(world.student).pk)


def second_account(world):
    world.lms.open("learner-1")
    attempt(spare := LtiUser.objects.get().auth_user, 10)
    return Form(f"/class/people/{world.student.pk}/join?other={spare.pk}")


def new_roster(world):
    page = client_of(User.objects.get(username="marker")).post(
        "/class/roster", file("username\nstudent_3\n", "a.csv")
    )
    fields = {name: fields_of(page.text)[name] for name in ("seen", "shown")}
    return as_staff("confirm_roster", page="/class/settings", action="remove", **fields)


def past_term(world):
    Assignment.objects.update(is_open=False)
    terms.end_term(User.objects.get(username="instructor"), "Next", None)
    return Form(f"{Offering.objects.first().prefix}class/term/remove", {"sure": "on"})


def archive_to_load(world):
    return as_staff("load_archive", archives.export_term().name, title="Loaded", course="main")


def course_to_link(world):
    LinkedCourse.objects.all().delete()
    return as_staff("link_by_code", page="/class/lms", code=code_for(LtiContext.objects.get()))


def shared_failure(world):
    found = FINDINGS.dump_python([Finding("update", behaviour=["wrong"])], mode="json")
    Findings.objects.create(attempt=world.upload, found=found)
    Attempt.objects.update(needs_search=False)
    return as_staff("failures", "bayes", points=1, comment="Near.", later="on")


# By route, a function that prepares what its form needs, and describes the form.
FORMS = {
    "first": first_instructor,
    "invitation": lambda w: Form(invitation_link(w.student), NEW_PASSWORD, who=None),
    "sign_in": lambda w: Form(
        "/sign-in/", {"username": "marker", "password": PASSWORD}, who=None, is_stored=False
    ),
    "sign_out": lambda w: Form("/sign-out/", page="/", who="student_1", is_stored=False),
    "password": lambda w: Form(
        "/password/", NEW_PASSWORD | {"old_password": PASSWORD}, who="student_1"
    ),
    "tokens": lambda w: Form("/tokens/", {"name": "laptop"}, who="student_1"),
    "revoke": lambda w: Form(f"/tokens/{w.token}/revoke", page="/tokens/", who="student_1"),
    "exercise": lambda w: Form("/exercises/bayes/", who="student_1", file=("# new",)),
    "ask": lambda w: Form(
        "/exercises/bayes/query", {"text": "Why?"}, "/exercises/bayes/", "student_2"
    ),
    "reply": lambda w: as_staff("reply", w.query, page="/class/queries", text="It is so."),
    "answer": lambda w: as_staff("answer", w.upload.pk, 1, items="numbers", comment="Say why."),
    "marking": lambda w: as_staff("marking", "student_1", "bayes", task_update=1, comment="Near."),
    "rubric": lambda w: as_staff("rubric", "bayes", 1, item_numbers=0.75, item_reason=0.25),
    "regrade": lambda w: as_staff("regrade", "bayes", page="/class/bayes/marks"),
    "release": lambda w: as_staff("release", "bayes", page="/class/bayes/marks"),
    "failures": shared_failure,
    "changes": lower_regrade,
    "jobs": queued,
    "gradebook": lambda w: Form(
        "/class/gradebook", {"exercises": "bayes"}, file=(CANVAS, "a.csv"), is_stored=False
    ),
    "roster": lambda w: Form(
        "/class/roster", file=("username\nstudent_3\n", "a.csv"), is_stored=False
    ),
    "invite": lambda w: as_staff("invite", w.student.pk, page="/class/roster"),
    "invite_all": lambda w: as_staff("invite_all", page="/class/roster"),
    "new_person": lambda w: as_staff("new_person", username="student_3", role="student"),
    "person": lambda w: as_staff("person", w.student.pk, section="B"),
    "revoke_tokens": lambda w: as_staff("revoke_tokens", w.student.pk, page="/class/roster"),
    "join": second_account,
    "confirm_roster": new_roster,
    "new_class": lambda w: as_staff("new_class", title="Other", instructor="marker"),
    "export_term": lambda w: as_staff("export_term", page="/class/term"),
    "remove_term": past_term,
    "load_archive": archive_to_load,
    "link_by_code": course_to_link,
    "term": lambda w: as_staff("term", per_day=0.2),
    "assignment": lambda w: as_staff("assignment", "bayes", attempts=9),
    "policy": lambda w: Form("/class/policy", file=(POLICY, "policy.toml")),
    "extensions": lambda w: as_staff("extensions", student=w.student.pk, days=5),
    "remove_extension": lambda w: as_staff(
        "remove_extension", w.extension, page="/class/extensions"
    ),
    "erase": lambda w: as_staff(
        "erase", page="/class/erase?username=student_1", places="This term"
    ),
    "end_term": end_of_term,
    "lms": lambda w: as_staff("lms", client_id="tool-2"),
    "link": lambda w: as_staff("link", w.context, page="/class/lms", unlink=""),
    "turn_off": lambda w: as_staff("turn_off", page="/class/lms"),
    "unsent": lambda w: Form("/class/unsent", page="/class/lms", is_stored=False),
}
FOR_PROGRAMS = {"api_upload", "lti_begin", "lti_launch", "lti_choose"}
"""These have tests of their own, below."""
OTHERS = sorted({route.name for route in urls.urlpatterns} - FORMS.keys() - FOR_PROGRAMS)


@pytest.fixture
def world(transactional_db, users, settings, tmp_path):
    """A class in mid-term. Its rows are really committed, so that other threads see them."""
    settings.HOME, student = tmp_path, users["student_1"]
    overviews.forget()
    Assignment.objects.filter(name="bayes").update(
        written=2, is_held=True, due=timezone.now() + timedelta(days=400)
    )
    User.objects.create(username="student_0", password="!")
    User.objects.create(username="colleague", is_staff=True, is_superuser=True)
    Token.issue(student, "old")
    attempt(users["student_2"], 10)
    with Lms() as lms:
        world = SimpleNamespace(student=student, lms=lms, context=lms.link().pk)
        world.upload, world.token = attempt(student, 7, written="Because."), Token.objects.get().pk
        world.query = Query.objects.create(
            student=student, assignment=exercise("bayes"), text="Why?"
        ).pk
        world.extension = Extension.objects.create(student=student, days=1).pk
        yield world


def state(*, with_names=True):
    """All that is stored, apart from times and random values, and each archive's files."""
    ignored = RANDOM if with_names else RANDOM | {"by", "scores"}
    tables = {
        model.__name__: sorted(
            repr({n: isinstance(v, datetime) or v for n, v in row.items() if n not in ignored})
            for row in model._base_manager.values()
        )
        for model in apps.get_models()
        if model.__name__ not in BOOKKEEPING
    }
    has_new_password = [user.check_password("another long phrase") for user in User.objects.all()]
    zips = [[name for name, _ in archives._read_back(path)] for path in archives.stored()]
    return tables | {"archives": zips, "new passwords": sum(has_new_password)}


def browser(who):
    client = client_of(who and User.objects.get(username=who), enforce_csrf_checks=True)
    client.get("/sign-in/")
    return client


def opened(form, client):
    """A function that sends the form as this page has it, with the cookies that it has now."""
    page = client.get(form.page or form.address, follow=True)
    address = form.address if form.page else page.wsgi_request.get_full_path()
    fields, cookies = fields_of(page.text, address) | form.fields, deepcopy(client.cookies)

    def send():
        tab = client_of(None, enforce_csrf_checks=True)
        tab.cookies = deepcopy(cookies)
        return tab.post(address, fields | (file(*form.file) if form.file else {}))

    return send


@contextmanager
def undone():
    before = archives.stored()
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    for path in {*archives.stored()}.difference(before):
        path.unlink()
    overviews.forget()
    cache.clear()


def at_once(*senders):
    start = threading.Barrier(len(senders))

    def send(sender):
        start.wait()
        try:
            return sender()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(senders)) as threads:
        return [*threads.map(send, senders)]


def effect_of_once(form, **options):
    before = state(**options)
    with undone():
        assert opened(form, browser(form.who))().status_code in (200, 302)
        after = state(**options)
    assert (after != before) == form.is_stored
    return after


@pytest.mark.parametrize("name", FORMS)
def test_a_double_click(world, name):
    once = effect_of_once(form := FORMS[name](world))
    send = opened(form, browser(form.who))
    answers = [(r.status_code, r.get("Location"), r.getvalue()) for r in at_once(send, send)]
    assert state() == once
    assert answers[0] == answers[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", sorted(FORMS.keys() - {"tokens", "export_term"})
)  # one for each tab
def test_two_tabs_or_two_people_at_once(world, name):
    once = effect_of_once(form := FORMS[name](world), with_names=False)
    first = browser(form.who)
    second = browser("colleague") if form.who == "instructor" else first
    answers = at_once(opened(form, first), opened(form, second))
    assert state(with_names=False) == once
    assert {answer.status_code for answer in answers} <= {
        200,
        302,
        404,
        409,
        *[403] * (name == "end_term"),
    }


def test_an_upload_by_a_program_twice_at_once(world):
    token = {"Authorization": f"Bearer {Token.issue(world.student, 'CI')}"}

    def send():
        address = "/api/exercises/bayes/?name=a.py"
        return client_of(None).post(address, b"# new", "text/plain", headers=token).json()["id"]

    assert at_once(send, send) == [Attempt.objects.get(name="a.py").pk] * 2


def test_each_step_from_the_lms_twice_at_once(world):
    lms, step = world.lms, world.lms.first_step("teacher-1", "choose")
    answers = at_once(*[lambda: client_of(None).post("/lti/login", step).status_code] * 2)
    assert answers == [302, 302]
    launches = [lms.begin("teacher-1", "choose") for _ in "ab"]
    answers = at_once(*(lambda c=c, f=f: c.post("/lti/launch", f) for c, f in launches))
    assert [answer.status_code for answer in answers] == [302, 302]
    assert User.objects.filter(username__contains="teacher-1").count() == 1
    send = opened(Form("/class/lms/choose", {"exercise": "bayes"}, answers[0].url), launches[0][0])
    assert all(f'action="{lms.url}/chosen"' in answer.text for answer in at_once(send, send))


def slow_down(monkeypatch, module, name):
    """So that the other sender starts while this one holds its first locks."""
    function = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: (time.sleep(0.8), function(*given))[1])


def test_erasing_a_student_and_storing_their_regrade_at_once(world, monkeypatch):
    slow_down(monkeypatch, changes, "offer")
    dispatcher = Dispatcher(None, None, 1)
    Attempt.objects.update(state=Attempt.GRADING)
    at_once(
        lambda: dispatcher._store(world.upload, report_of(7)),
        lambda: (time.sleep(0.3), removing.erase("student_1", [removing.THIS_TERM], world.student)),
    )
    assert not Attempt.objects.filter(pk=world.upload.pk).exists()


def test_an_upload_and_its_students_extension_at_once(world, users, monkeypatch, tmp_path):
    slow_down(monkeypatch, intake, "_check_rate_limits")
    (path := tmp_path / "policy.toml").write_text(f"[exercises.bayes]\nwritten = 1\n{POLICY}")
    policy, bayes = read_policy(COURSE, path), Assignment.objects.get(name="bayes")
    at_once(
        lambda: intake.take_in(users["student_2"], bayes, "new.py", b"x", timezone.now()),
        lambda: (time.sleep(0.3), policy_rows.adopt(policy)),
    )
    assert Attempt.objects.filter(name="new.py").exists()
    assert Extension.objects.filter(student=users["student_2"], days=1).exists()


@pytest.mark.parametrize("name", OTHERS)
def test_every_other_route_takes_no_form(users, staff, name):
    """If this fails for a new route, add its form to FORMS."""
    token = {"Authorization": f"Bearer {Token.issue(users['student_1'], 'own')}"}
    assert staff.post(address_of(name, users), headers=token).status_code == 405


@pytest.mark.parametrize("name", ["ask", "reply", "answer", "marking", "assignment", "end_term"])
@pytest.mark.parametrize("how", ["the session expired", "they signed in again in another tab"])
def test_typed_text_outlasts_the_sign_in(world, name, how):
    def sign_in():
        return submit(client, address, username=form.who, password=PASSWORD)

    form = FORMS[name](world)
    client = browser(form.who)
    fields = fields_of(client.get(form.page or form.address).text, form.address) | form.fields
    once, address = effect_of_once(form), "/sign-in/"
    if "expired" in how:
        Session.objects.all().delete()
        address = client.post(form.address, fields).url
        offered = client.get(sign_in().url)
    else:
        sign_in()
        offered = client.post(form.address, fields)
    assert all(str(typed) in text_of(offered) for typed in form.fields.values())
    assert client.post(form.address, fields_of(offered.text)).status_code == 302
    assert state() == once


def test_each_tabs_text_is_kept_until_it_is_sent(users):
    client, pages = browser("marker"), [f"/class/student_{n}/bayes.html" for n in "12"]
    forms = {page: fields_of(client.get(page).text) | {"comment": f"For {page}"} for page in pages}
    Session.objects.all().delete()
    addresses = [client.post(page, fields).url for page, fields in forms.items()]
    tabs = [fields_of(client.get(address).text) for address in addresses]
    for address, tab in zip(addresses, tabs, strict=True):
        signed_in = client.post(address, tab | {"username": "marker", "password": PASSWORD})
        offered = client.get(signed_in.url).text
        assert all(f"For {page}" in offered for page in pages)
    client.post(pages[0], fields_of(offered, pages[0]))
    offered = client.get("/send-again/").text
    assert [f"For {page}" in offered for page in pages] == [False, True]
    assert client.get(f"/send-again/?discard={pages[1]}").url == "/"


def test_typed_text_is_kept_from_the_next_person_at_the_browser(users):
    attempt(users["student_1"], 7)
    client = browser("student_1")
    fields = fields_of(client.get("/exercises/bayes/").text, "/exercises/bayes/query")
    Session.objects.all().delete()
    address = client.post("/exercises/bayes/query", fields | {"text": "Private."}).url
    signed_in = submit(client, address, username="student_2", password=PASSWORD)
    assert "Private." not in client.get(signed_in.url, follow=True).text


def test_a_form_with_nothing_typed_leads_back_to_its_page_after_signing_in(users):
    answer = client_of(None).post("/class/bayes/regrade", headers={"Referer": "http://a/class/"})
    assert answer.url == "/sign-in/?next=/class/"


def test_a_refusal_gives_back_what_was_typed(users, staff):
    assert "A long reply." in staff.post("/class/queries/1", {"text": "A long reply."}).text


def test_another_sites_form_is_never_offered_for_sending(users):
    answer = browser("instructor").post("/class/settings", {"title": "Forged", "form_key": "4-a:b"})
    assert (answer.status_code, "Forged" in answer.text) == (403, False)


@pytest.mark.servers
def test_all_of_this_on_postgresql():
    environment = os.environ | {"DATABASE_URL": f"{needs('TEST_POSTGRES_URL', 'PostgreSQL')}/twice"}
    command = [sys.executable, "-m", "pytest", "-n", "0", __file__, "-k", "double_click or at_once"]
    command += ["-m", "not servers"]
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

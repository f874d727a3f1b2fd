"""A database of the release with one class, and with an LMS, becomes the first of several."""

import json

import pytest
from test_live import new_database

from live import Service

FILL = """
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from bayesgrade.service.models import digest

apps = MigrationLoader(connection).project_state().apps
old = MigrationLoader(connection).project_state(("service", "0005_teams_and_ids")).apps

def make(model, **fields):
    known = old if model.startswith("service.") else apps
    return known.get_model(model)._default_manager.create(**fields).pk

make("service.Term", id=1, title="Released", lms_site="https://lms.example.org")
make("service.Assignment", exercise="bayes", number=1, is_open=True)
lms = make("lti_tool.LtiRegistration", issuer="https://lms.example.org", client_id="1")
deployment = make("lti_tool.LtiDeployment", registration_id=lms, deployment_id="1")
course = make("lti_tool.LtiContext", deployment_id=deployment, id_on_platform="1")
make("service.LinkedCourse", context_id=course)
url = "https://lms.example.org/1"
column = make("service.Column", course_id=course, assignment_id="bayes", url=url)
for name, role in [("student", ""), ("leaver", ""), ("teacher", "now"), ("last_terms", "then")]:
    staff = dict.fromkeys(["is_staff", "is_superuser"], bool(role))
    user = make("auth.User", username=name, password="!", is_active=name != "leaver", **staff)
    identity = make("lti_tool.LtiUser", registration_id=lms, sub=name, auth_user_id=user)
    standing = {"is_learner": not role, "is_instructor": bool(role), "is_active": name != "leaver"}
    if role != "then":
        make("lti_tool.LtiMembership", user_id=identity, context_id=course, **standing)
    if not role:
        whose = {"student_id": user, "assignment_id": "bayes"}
        make("service.Profile", user_id=user, section="A")
        make("service.Token", user_id=user, name="own", digest=digest(name.encode()))
        make("service.Decision", kind="override", points=8, **whose)
        make("service.Extension", days=1, **whose)
        make("service.SentMark", column_id=column, student_id=user, score=8, out_of=10)
"""
READ = """
import json
from django.contrib.auth.models import User
from bayesgrade.service import terms
from bayesgrade.service.lti import grades, members, restores
from bayesgrade.service.models import Enrolment, Extension, InstalledCourse, current
from bayesgrade.service.overviews import class_overviews

teacher = User.objects.get(username="teacher")
terms.new_class("Second", InstalledCourse.objects.get(), "UTC", teacher)
enrolments = Enrolment.objects.order_by("pk")
print(json.dumps([
    current().title,
    [*enrolments.values_list("user__username", "role", "is_present", "section")],
    [[o.student.username, o.mark.final] for o in class_overviews() if o.has_anything],
    [person.username for person in members.unconfirmed_leavers()],
    [own.assignment.name for own in Extension.objects.all()],
    [own.column.url for own in grades.not_arrived(class_overviews()) if own.sub],
    restores.is_paused(),
]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgres", marks=pytest.mark.servers)])
def test_its_people_marks_tokens_and_lms_link_are_kept(tmp_path, kind):
    service = Service(tmp_path, "--jobs=1", database=new_database() if kind == "postgres" else None)
    for step in (["service", "0005"], ["lti_tool"], ["auth"]):
        service.manage("migrate", "-v0", "--skip-checks", *step)
    service.manage("shell", "-v0", "-c", FILL)
    with service:
        found = json.loads(service.manage("shell", "-v0", "-c", READ))
        assert service.upload("student", "x = 1") == 1
    assert found == [
        "Released",
        [
            ["student", "student", True, "A"],
            ["leaver", "student", False, "A"],
            ["teacher", "instructor", True, ""],
            ["last_terms", "instructor", False, ""],
        ],
        [["leaver", 8], ["student", 8]],
        ["leaver"],
        ["bayes", "bayes"],
        ["https://lms.example.org/1"],
        True,
    ]

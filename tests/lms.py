"""An LMS on loopback, which behaves as Canvas or Moodle does, going by their source.

`lti1p3platform` signs its launches, and checks the signature of all that the tool sends.

    with Lms(kind="moodle") as lms:
        lms.link()
        lms.open("learner-1")
        attempt(account("learner-1"), 7)
        lms.sync()
        assert lms.score("learner-1") == 7
"""

import html
import json
import threading
from collections import Counter
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import jwt.algorithms
from django.test import Client
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.registration import Registration
from lti_tool.models import Key, LtiDeployment, LtiRegistration, LtiUser

from bayesgrade.service.lti import grades, members
from bayesgrade.service.models import LinkedCourse, Offering, SentMark, current
from bayesgrade.service.overviews import class_overviews

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/"
INSTRUCTOR, LEARNER = f"{ROLE}membership#Instructor", f"{ROLE}membership#Learner"
CANVAS_ROLES = {
    "teacher": [INSTRUCTOR],
    "assistant": [INSTRUCTOR, f"{ROLE}membership/Instructor#TeachingAssistant"],
    "observer": [f"{ROLE}membership#Mentor"],
    # As Canvas describes a student who teaches another course.
    "learner": [LEARNER, f"{ROLE}institution/person#Instructor"],
    "test": [LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"],
}
SCOPES = {
    "scores": "https://purl.imsglobal.org/spec/lti-ags/scope/score",
    "members": "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly",
}
SUBMISSION = "https://canvas.instructure.com/lti/submission"
# The window that each LMS tells of a deep-linking reply. Only the course's page can take it.
LISTENER = {"canvas": "(opener || parent || top)", "moodle": "parent"}
COURSE_PAGE = """<output></output><iframe name="frame" width="900" height="600"></iframe>
<script>onmessage = (event) => { document.querySelector("output").value = event.data }</script>"""

# Each signature would otherwise check its private key again, which is most of a test's time.
_load_private_key = cache(jwt.algorithms.load_pem_private_key)


@cache
def key_pair(owner):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem().decode(), key.export_to_pem(True, None).decode()


def account(person):
    """The service's account for this person of the LMS."""
    return LtiUser.objects.get(sub=person).auth_user


class QuickRegistration(Registration):
    def get_kid(self):
        return self.get_jwks()[0]["kid"]  # from the public key, which is quick to read


class Config(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, lms):
        public, private = key_pair("LMS")
        self._registration = QuickRegistration().set_iss(lms.url).set_client_id("tool-1")
        self._registration.set_platform_public_key(public).set_platform_private_key(private)
        self._registration.set_deployment_id("d-1").set_tool_key_set_url(f"{lms.tool}/lti/keys")
        self._registration.set_launch_url(f"{lms.tool}/lti/launch")
        self._registration.set_deeplink_launch_url(f"{lms.tool}/lti/launch")

    def get_registration_by_params(self, **options):
        return self._registration


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data, **options):
        return launch_data


class Lms:
    """It is at `localhost`, and so is another site than the tool. Its keys are made only once.

    A person's id starts with their role, as in `learner-1`, or `learner+assistant-1` for two roles.
    An `assistant` is Canvas's TA or Moodle's non-editing teacher. `test` is Canvas's test student.
    """

    def __init__(self, tool="http://testserver", kind="canvas"):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.lms, self.tool, self.kind = self, tool, kind
        self.url = f"http://localhost:{self.server.server_port}"
        self.config = Config(lms=self)
        self.custom, self.return_to = {"exercise": "bayes"}, "/chosen"
        self.people = ["teacher-1"]
        """The active enrolments, which are all that a roster lists."""
        self.roles = {}
        """The roles of those whose id no longer tells, such as `{"learner-1": "assistant"}`."""
        self.is_concluded = False
        self.failing, self.failure = set(), (503, "Down", {})
        """The addresses or roster pages that fail, and the answer that they give."""
        self.attempt_limit = None
        self.requests, self.scores = [], []
        """The name of each address that was asked for, and each score that was accepted."""
        self.gradebook, self.feedback, self.submissions = {}, {}, Counter()
        """Each is keyed by the person and the exercise."""

    def __enter__(self):
        self._quick_keys = patch("jwt.algorithms.load_pem_private_key", _load_private_key)
        self._quick_keys.start()
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()
        self._quick_keys.stop()

    # For a tool that runs in this process.

    def link(self, course="course-1"):
        """Register this LMS in the service's database, and link a course."""
        if not Key.objects.exists():
            public, private = key_pair("tool")
            Key.objects.create(public_key=public, private_key=private)
        self.config.get_registration().set_tool_key_set(Key.objects.as_jwks())
        given = self.settings()
        Offering.objects.update(lms_site=given.pop("site"))
        registration, _ = LtiRegistration.objects.get_or_create(**given)
        deployment, _ = LtiDeployment.objects.get_or_create(
            registration=registration, deployment_id="d-1"
        )
        context, _ = deployment.contexts.get_or_create(id_on_platform=course, label="A")
        LinkedCourse.objects.get_or_create(context=context, offering=current())
        return context

    def begin(self, person, hint="exercise", client=None, **changes):
        """A browser, and the form that the LMS gives it."""
        client = client or Client()
        sent = client.get(client.post("/lti/login", self.first_step(person, hint)).url)
        return client, self.launch(dict(parse_qsl(urlsplit(sent.url).query)), **changes)

    def open(self, person, exercise=None, **changes):
        """Enrol a person, who then opens an exercise. Returns their browser and its response."""
        if person not in self.people:
            self.people.append(person)
        self.custom = {"exercise": exercise} if exercise else self.custom
        client, form = self.begin(person, **changes)
        return client, client.post("/lti/launch", form)

    def fetch_roster(self):
        """Have the service fetch its rosters now."""
        LinkedCourse.objects.update(roster_asked=None)
        members.update_rosters()

    def sync(self):
        """Have the service send its marks now, even those that wait. Returns those that arrived."""
        before = len(self.scores)
        SentMark.objects.update(retry=None)
        grades.send(class_overviews())
        return self.marks()[before:]

    # What the LMS holds.

    def score(self, person, exercise="bayes"):
        """The score in the gradebook, or None."""
        return self.gradebook.get((person, exercise))

    def marks(self):
        return [(s["userId"], s.get("scoreGiven"), s["gradingProgress"]) for s in self.scores]

    # The LMS's side of LTI.

    def settings(self):
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("auth", "token", "keyset")}
        return urls | {"site": self.url, "issuer": self.url, "client_id": "tool-1"}

    def first_step(self, person, hint="exercise"):
        target = {"target_link_uri": f"{self.tool}/lti/launch", "lti_message_hint": hint}
        return {"iss": self.url, "client_id": "tool-1", "login_hint": person, **target}

    def roles_of(self, person, *, in_an_activity):
        own = self.roles.get(person, person.split("-")[0]).split("+")
        if self.kind == "canvas":
            return [] if self.is_concluded else sorted({r for n in own for r in CANVAS_ROLES[n]})
        # Moodle gives one role. Outside an activity, only those who may edit the course teach it.
        teaches = "teacher" in own or ("assistant" in own and in_an_activity)
        return [INSTRUCTOR if teaches else LEARNER]

    def launch(self, asked, course="course-1", seconds=300, **claims):
        """The fields of the form that the browser takes to the tool."""
        launch = Launch(SimpleNamespace(get_data=asked), self.config)
        person, is_choosing = asked["login_hint"], asked["lti_message_hint"] == "choose"
        roles = self.roles_of(person, in_an_activity=not is_choosing)
        launch.set_user_data(person, roles, person, f"{person}@example.org")
        launch.set_launch_context_claim(course, None, "Bayes 101", "A")
        launch.set_id_token_expiration(seconds).set_nrps(f"{self.url}/members")
        if is_choosing:
            launch.set_dl(self.url + self.return_to, accept_types={"ltiResourceLink"})
        else:
            launch.set_resource_link_claim("link-1")
            launch.set_custom_parameters_claim(self.custom)
            item = f"{self.url}/items/{self.custom.get('exercise')}?type_id=2"
            launch.set_ags(f"{self.url}/items", item)
        launch.set_extra_claims(claims)
        return launch.lti_launch()

    def answer(self, path, given, body, token):
        name = path.rpartition("/")[2]
        self.requests.append(name)
        if name in SCOPES:
            assert self.config.validate_token(token, [SCOPES[name]])
        if {name, given.get("Page")} & self.failing:
            return self.failure
        match name:
            case "course":
                first = self.first_step(given["as"], given["for"])
                # With `probed`, the tool takes it that the frame has dropped its cookie.
                first |= {"probed": "1"} if "no_cookies" in given else {}
                return 200, COURSE_PAGE + _form(f"{self.tool}/lti/login", first, given["in"]), {}
            case "auth":
                fields = self.launch(given)
                return 200, _form(fields.pop("launch_url"), fields), {}
            case "keyset":
                return 200, self.config.get_jwks(), {}
            case "token":
                return 200, self.config.get_access_token(dict(parse_qsl(body))), {}
            case "chosen":
                (item,) = self.config.validate_deeplinking_resp(dict(parse_qsl(body)))
                self.custom = item["custom"]
                said = f"Added {item['title']}, out of {item['lineItem']['scoreMaximum']}"
                script = f"{LISTENER[self.kind]}.postMessage({json.dumps(said)}, origin)"
                return 200, f"<script>{script}</script>", {}
            case "scores":
                assert given == {"type_id": "2"}
                return self._take_score(path.split("/")[2], json.loads(body))
            case "members":
                return self._roster_page(int(given.get("Page", "P0")[1:]))
        return 200, "", {}

    def _take_score(self, exercise, score):
        key, about = (score["userId"], exercise), score.get(SUBMISSION, {})
        if self.kind == "moodle":
            self.feedback[key] = score.get("comment")
        elif about.get("new_submission", True) and about.get("submission_type") != "none":
            if self.submissions[key] == self.attempt_limit:
                return 422, {"errors": {"message": "No attempts are left."}}, {}
            self.submissions[key] += 1
        self.gradebook[key] = score.get("scoreGiven")
        self.scores.append(score)
        return 200, {}, {}

    def _roster_page(self, start):
        people = [] if self.is_concluded else self.people
        listed = [
            {"user_id": p, "name": p, "roles": self.roles_of(p, in_an_activity=False)}
            for p in people[start : start + 2]
        ]
        more = {"Link": f'<{self.url}/members?Page=P{start + 2}>; rel="next"'}
        return 200, {"members": listed}, more if people[start + 2 :] else {}


def _form(address, fields, target="_self"):
    inputs = "".join(
        f'<input type="hidden" name="{n}" value="{html.escape(v)}">' for n, v in fields.items()
    )
    form = f'<form method="post" action="{address}" target="{target}">{inputs}</form>'
    return f"{form}<script>document.forms[0].submit()</script>"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, content, headers = self.server.lms.answer(
            address.path, dict(parse_qsl(address.query)), body.decode(), token
        )
        self.send_response(status)
        kind = "text/html" if isinstance(content, str) else "application/json"
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass

"""Every route. All need a signed-in user, unless their view says otherwise."""

from django.contrib.auth.views import LogoutView
from django.urls import path

from bayesgrade.service import middleware, pages
from bayesgrade.service.views import (
    accounts,
    api,
    changes,
    failures,
    lms,
    lti,
    marking,
    people,
    queries,
    rules,
    staff,
    students,
)
from bayesgrade.service.views.roles import View, only_for

handler403, handler404 = pages.forbidden, pages.not_found
handler500 = middleware.server_error

FOR_STAFF: list[tuple[str, View, str]] = [
    ("", staff.overview, "class"),
    ("students", staff.students, "students"),
    ("summary.html", staff.summary, "summary"),
    ("grades.csv", staff.grades, "grades"),
    ("marks-by-task.csv", staff.by_task, "by_task"),
    ("similar.csv", staff.similar_table, "similar_table"),
    ("gradebook", staff.gradebook, "gradebook"),
    ("jobs", staff.jobs, "jobs"),
    ("changes", changes.confirm, "changes"),
    ("written.html", marking.questions, "written"),
    ("answers/<int:pk>/<int:number>", marking.answer, "answer"),
    ("queries", queries.queue, "queries"),
    ("queries/<int:pk>", queries.reply, "reply"),
    ("unsent", lms.unsent, "unsent"),
    ("roster", people.roster, "roster"),
    ("invitations.csv", people.invite_all, "invite_all"),
    ("invite/<int:pk>", people.invite, "invite"),
    ("<str:name>/marks", staff.marks, "marks"),
    ("<str:name>/similar", staff.similar, "similar"),
    ("<str:name>/failures", failures.groups, "failures"),
    ("<str:name>/regrade", staff.regrade, "regrade"),
    ("<str:name>/questions/<int:number>/", marking.question, "question"),
    ("<str:name>/questions/<int:number>/next", marking.next_answer, "next_answer"),
    ("<str:username>/<str:name>.html", marking.student, "marking"),
]
FOR_INSTRUCTORS: list[tuple[str, View, str]] = [
    ("settings", rules.term, "term"),
    ("policy", rules.policy, "policy"),
    ("extensions", rules.extensions, "extensions"),
    ("extensions/<int:pk>/remove", rules.remove_extension, "remove_extension"),
    ("people/new", people.person, "new_person"),
    ("people/<int:pk>", people.person, "person"),
    ("people/<int:pk>/revoke", people.revoke_tokens, "revoke_tokens"),
    ("people/<int:pk>/export", people.export, "export"),
    ("people/<int:pk>/attach", lms.attach, "attach"),
    ("erase", people.erase, "erase"),
    ("term", people.end_term, "end_term"),
    ("term/archives/<str:name>", people.archive, "archive"),
    ("lms", lms.lms, "lms"),
    ("lms/<int:pk>", lms.link, "link"),
    ("lms/off", lms.turn_off, "turn_off"),
    ("lms/choose", lti.choose, "lti_choose"),
    ("<str:name>/settings", rules.exercise, "assignment"),
    ("<str:name>/release", rules.release, "release"),
    ("<str:name>/questions/<int:number>/rubric", marking.rubric, "rubric"),
]

urlpatterns = [
    path("", students.home, name="home"),
    path("style.css", students.style, name="style"),
    path("health", api.health, name="health"),
    path("handout.zip", students.handout, name="handout"),
    path("exercises/<str:name>/", students.exercise, name="exercise"),
    path("exercises/<str:name>/query", queries.ask, name="ask"),
    path("attempts/<int:pk>/", students.attempt, name="attempt"),
    path("attempts/<int:pk>/file", students.original, name="original"),
    path("attempts/<int:pk>/since/<int:other>", students.compare, name="compare"),
    path("first/<str:key>/", accounts.first, name="first"),
    path("invitation/<uidb64>/<token>/", accounts.AcceptInvitation.as_view(), name="invitation"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("send-again/", accounts.send_again, name="send_again"),
    path("password/", accounts.ChangePassword.as_view(), name="password"),
    path("tokens/", accounts.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke", accounts.revoke, name="revoke"),
    path("api/exercises/<str:name>/", api.upload, name="api_upload"),
    path("api/attempts/<int:pk>/", api.attempt, name="api_attempt"),
    path("lti/keys", lti.keys, name="lti_keys"),
    path("lti/login", lti.begin, name="lti_begin"),
    path("lti/launch", lti.launch, name="lti_launch"),
    *(
        path(f"class/{route}", only_for(roles, view), name=name)
        for roles, routes in [
            (("marker", "instructor"), FOR_STAFF),
            (("instructor",), FOR_INSTRUCTORS),
        ]
        for route, view, name in routes
    ),
]

"""Every route, under whom it is for. A class's pages have its prefix before these paths."""

from django.contrib.auth.views import LogoutView
from django.urls import path

from bayesgrade.service import middleware, pages, paths
from bayesgrade.service.access import Audience, View, guarded
from bayesgrade.service.views import (
    accounts,
    api,
    changes,
    classes,
    failures,
    lms,
    lti,
    marking,
    people,
    queries,
    rules,
    staff,
    students,
    terms,
)

Routes = list[tuple[str, View, str]]

handler403, handler404 = pages.forbidden, pages.not_found
handler500 = middleware.server_error

FOR_ANYONE: Routes = [
    ("style.css", students.style, "style"),
    ("health", api.health, "health"),
    ("first/<str:key>/", accounts.first, "first"),
    ("invitation/<uidb64>/<token>/", accounts.AcceptInvitation.as_view(), "invitation"),
    ("sign-in/", accounts.SignIn.as_view(), "sign_in"),
    (paths.LTI_KEYS[1:], lti.keys, "lti_keys"),
    (paths.LTI_BEGIN[1:], lti.begin, "lti_begin"),
    (paths.LTI_LAUNCH[1:], lti.launch, "lti_launch"),
]
FOR_ACCOUNTS: Routes = [
    ("sign-out/", LogoutView.as_view(), "sign_out"),
    ("send-again/", accounts.send_again, "send_again"),
    ("password/", accounts.ChangePassword.as_view(), "password"),
    ("tokens/", accounts.tokens, "tokens"),
    ("tokens/<int:pk>/revoke", accounts.revoke, "revoke"),
    ("classes/", classes.own, "classes"),
    ("classes/new", classes.new, "new_class"),
]
FOR_TOKENS: Routes = [
    ("api/exercises/<str:name>/", api.upload, "api_upload"),
    ("api/attempts/<int:pk>/", api.attempt, "api_attempt"),
]
FOR_MEMBERS: Routes = [
    ("", students.home, "home"),
    ("handout.zip", students.handout, "handout"),
    ("exercises/<str:name>/", students.exercise, "exercise"),
    ("exercises/<str:name>/query", queries.ask, "ask"),
    ("attempts/<int:pk>/", students.attempt, "attempt"),
    ("attempts/<int:pk>/file", students.original, "original"),
    ("attempts/<int:pk>/since/<int:other>", students.compare, "compare"),
]
FOR_STAFF: Routes = [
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
    ("roster/confirm", people.confirm_roster, "confirm_roster"),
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
FOR_INSTRUCTORS: Routes = [
    ("settings", rules.term, "term"),
    ("policy", rules.policy, "policy"),
    ("extensions", rules.extensions, "extensions"),
    ("extensions/<int:pk>/remove", rules.remove_extension, "remove_extension"),
    ("people/new", people.person, "new_person"),
    ("people/<int:pk>", people.person, "person"),
    ("people/<int:pk>/revoke", people.revoke_tokens, "revoke_tokens"),
    ("people/<int:pk>/export", people.export, "export"),
    ("people/<int:pk>/join", people.join, "join"),
    ("erase", people.erase, "erase"),
    ("term", terms.end, "end_term"),
    ("term/export", terms.export, "export_term"),
    ("term/remove", terms.remove, "remove_term"),
    ("term/archives/<str:name>", terms.archive, "archive"),
    ("term/archives/<str:name>/load", terms.load, "load_archive"),
    ("lms", lms.lms, "lms"),
    ("lms/<int:pk>", lms.link, "link"),
    ("lms/code", lms.link_by_code, "link_by_code"),
    ("lms/off", lms.turn_off, "turn_off"),
    ("lms/choose", lti.choose, "lti_choose"),
    ("<str:name>/settings", rules.exercise, "assignment"),
    ("<str:name>/release", rules.release, "release"),
    ("<str:name>/questions/<int:number>/rubric", marking.rubric, "rubric"),
]
IN_A_PAST_TERM = {
    *("ask", "reply", "marking", "answer", "release", "gradebook"),
    *("new_person", "person", "invite", "revoke_tokens", "join", "erase"),
    *("export_term", "remove_term", "load_archive"),
}
"""The only forms that a closed class takes."""

urlpatterns = [
    path(start + route, guarded(view, who, outlasts_the_term=name in IN_A_PAST_TERM), name=name)
    for start, who, routes in [
        ("", Audience.ANYONE, FOR_ANYONE),
        ("", Audience.ACCOUNTS, FOR_ACCOUNTS),
        ("", Audience.TOKENS, FOR_TOKENS),
        ("", Audience.MEMBERS, FOR_MEMBERS),
        ("class/", Audience.STAFF, FOR_STAFF),
        ("class/", Audience.INSTRUCTORS, FOR_INSTRUCTORS),
    ]
    for route, view, name in routes
]

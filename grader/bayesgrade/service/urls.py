"""Every route. All need a signed-in user, unless their view says otherwise."""

from django.contrib import admin
from django.contrib.auth.views import LogoutView
from django.urls import path

from bayesgrade.service import middleware, pages
from bayesgrade.service.views import accounts, api, marking, staff, students

handler403, handler404 = pages.forbidden, pages.not_found
handler500 = middleware.server_error

FOR_STAFF: list[tuple[str, staff.View, str]] = [
    ("", staff.overview, "class"),
    ("summary.html", staff.summary, "summary"),
    ("grades.csv", staff.grades, "grades"),
    ("marks-by-task.csv", staff.by_task, "by_task"),
    ("written.html", marking.questions, "written"),
    ("<slug:name>/questions/<int:number>/", marking.question, "question"),
    ("<slug:name>/questions/<int:number>/rubric", marking.rubric, "rubric"),
    ("<slug:name>/questions/<int:number>/next", marking.next_answer, "next_answer"),
    ("answers/<int:pk>/<int:number>", marking.answer, "answer"),
    ("<slug:name>/marks", staff.marks, "marks"),
    ("<slug:name>/regrade", staff.regrade, "regrade"),
    ("<str:username>/<slug:name>.html", marking.student, "marking"),
    ("gradebook", staff.gradebook, "gradebook"),
    ("policy", staff.policy, "policy"),
    ("roster", staff.roster, "roster"),
    ("invitations.csv", staff.invite_all, "invite_all"),
    ("invite/<int:pk>", staff.invite, "invite"),
]

urlpatterns = [
    path("", students.home, name="home"),
    path("style.css", students.style, name="style"),
    path("handout.zip", students.handout, name="handout"),
    path("exercises/<slug:name>/", students.exercise, name="exercise"),
    path("attempts/<int:pk>/", students.attempt, name="attempt"),
    path("attempts/<int:pk>/file", students.original, name="original"),
    path("first/<str:key>/", accounts.first, name="first"),
    path("invitation/<uidb64>/<token>/", accounts.AcceptInvitation.as_view(), name="invitation"),
    path("sign-in/", accounts.sign_in, name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("password/", accounts.password, name="password"),
    path("tokens/", accounts.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke", accounts.revoke, name="revoke"),
    path("api/exercises/<slug:name>/", api.upload, name="api_upload"),
    path("api/attempts/<int:pk>/", api.attempt, name="api_attempt"),
    *(path(f"class/{route}", staff.staff_only(view), name=name) for route, view, name in FOR_STAFF),
    path("admin/login/", accounts.sign_in),
    path("admin/", admin.site.urls),
]

"""The class's marks, as all staff see them, and the work that is being graded."""

from pathlib import Path

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from bayesgrade.batch.sources import read_gradebook
from bayesgrade.marks import tables
from bayesgrade.marks.similarity import showing
from bayesgrade.service import confirming, exports, intake, pages
from bayesgrade.service.access import signed_in
from bayesgrade.service.changes import awaiting_confirmation
from bayesgrade.service.forms.staff import Filter, GradebookForm
from bayesgrade.service.likenesses import earlier_terms, pairs_in
from bayesgrade.service.lti.grades import not_arrived
from bayesgrade.service.models import Assignment, Attempt, Change, Query
from bayesgrade.service.overviews import Overview, class_overviews
from bayesgrade.service.people import members, section_of
from bayesgrade.service.records import course_policy
from bayesgrade.service.views.students import download

STUDENTS_ON_A_PAGE = 200


@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    overviews = class_overviews(assignments := [*Assignment.objects.all()])
    shown = {
        "by_exercise": {a: overviews[n :: len(assignments)] for n, a in enumerate(assignments)},
        "queued": intake.unfinished().count(),
        "queries": Query.unanswered().count(),
        "changes": confirming.titles(),
        "unsent": len(not_arrived(overviews)),
    }
    return render(request, "class.html", shown)


@require_safe
def students(request: HttpRequest) -> HttpResponse:
    assignments, rows = [*Assignment.objects.all()], dict[User, list[Overview]]()
    for each in class_overviews(assignments):
        rows.setdefault(each.student, []).append(each)
    form = Filter(request.GET, sorted({*map(section_of, rows)} - {""}), assignments)
    found = [(student, own) for student, own in rows.items() if form.matches(student, own)]
    page = Paginator(found, STUDENTS_ON_A_PAGE).get_page(request.GET.get("page"))
    return render(
        request, "students.html", {"form": form, "page": page, "assignments": assignments}
    )


@require_safe
def summary(request: HttpRequest) -> HttpResponse:
    return render(request, "summary.html", {"summary": exports.summary()})


@require_safe
def grades(request: HttpRequest) -> HttpResponseBase:
    table = tables.grades_table(exports.marks(Assignment.counted()))
    return download(tables.GRADES, table.encode())


@require_safe
def by_task(request: HttpRequest) -> HttpResponseBase:
    return download(tables.BY_TASK, exports.by_task(Assignment.counted()).encode())


@require_safe
def marks(request: HttpRequest, name: str) -> HttpResponse:
    assignment = get_object_or_404(Assignment, name=name)
    changes = Change.objects.filter(attempt__assignment=assignment).order_by("-pk")
    shown = {
        "assignment": assignment,
        "overviews": class_overviews([assignment]),
        "to_confirm": assignment in awaiting_confirmation(),
        "changes": changes.select_related("attempt__student").defer("attempt__report_json")[:500],
    }
    return render(request, "marks.html", shown)


@require_safe
def similar(request: HttpRequest, name: str) -> HttpResponse:
    assignment = get_object_or_404(Assignment, name=name)
    terms = earlier_terms(signed_in(request))
    earlier = terms if "earlier" in request.GET else []
    pairs, wanted = (
        pairs_in(assignment, earlier),
        (request.GET.get("student"), request.GET.get("other")),
    )
    chosen = next((p for p in pairs if (p.first.student, p.second.student) == wanted), None)
    parts = showing.side_by_side(chosen) if chosen else []
    shown = {"assignment": assignment, "pairs": pairs, "chosen": chosen, "parts": parts}
    return render(request, "similar.html", shown | {"terms": terms, "earlier": earlier})


@require_safe
def similar_table(request: HttpRequest) -> HttpResponseBase:
    pairs = [pair for assignment in Assignment.objects.all() for pair in pairs_in(assignment)]
    return download(showing.SIMILAR, showing.table(pairs).encode())


@require_POST
def regrade(request: HttpRequest, name: str) -> HttpResponse:
    attempts = Attempt.objects.filter(assignment=get_object_or_404(Assignment, name=name))
    student = request.GET.get("student")
    who = get_object_or_404(members(), username=student) if student else None
    count = intake.regrade(attempts.filter(student=who) if who else intake.not_cancelled(attempts))
    messages.success(
        request,
        f"{count} upload(s) will be graded again. Markers' decisions stay, and no mark falls "
        "until an instructor confirms that.",
    )
    return redirect("marking", who.username, name) if who else redirect("marks", name)


def jobs(request: HttpRequest) -> HttpResponse:
    unfinished = (
        intake.unfinished().select_related("student", "assignment").defer("report_json", "scores")
    )
    if request.method == "POST":
        chosen = request.POST.get("cancel", "")
        if chosen == "regrades":
            attempts = unfinished.exclude(status="")
        else:
            attempts = unfinished.filter(pk=pages.row_id(chosen))
        messages.success(
            request, f"Cancelled {intake.cancel(attempts, signed_in(request))} job(s)."
        )
        return redirect("jobs")
    shown = {
        "jobs": unfinished.order_by("state", "status", "pk")[:200],
        "count": unfinished.count(),
    }
    return render(request, "jobs.html", shown)


def gradebook(request: HttpRequest) -> HttpResponseBase:
    form = GradebookForm(request.POST or None, request.FILES or None)
    remarks: list[str] = []

    def fill(path: Path) -> str:
        chosen, title = [*form.cleaned_data["exercises"]], form.cleaned_data["column"]
        names, policy = [assignment.name for assignment in chosen], course_policy(chosen)
        held = {
            a.name: "its marks are held back until they are released" for a in chosen if a.is_held
        }
        marks = exports.marks(chosen)
        return read_gradebook(path).fill(marks, policy, names, title, remarks.append, held)

    filled = form.read_with(fill)
    return render(request, "gradebook.html", {"form": form, "filled": filled, "remarks": remarks})

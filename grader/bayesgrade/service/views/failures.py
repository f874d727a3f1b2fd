"""The page on which staff mark each shared failure once."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from bayesgrade.service import pages
from bayesgrade.service.access import signed_in
from bayesgrade.service.failures import groups_in
from bayesgrade.service.forms.failures import GroupForm
from bayesgrade.service.models import Assignment, Attempt, GroupMark
from bayesgrade.service.overviews import class_overviews
from bayesgrade.service.records import scheme_of

MOST_GROUPS = 40


def groups(request: HttpRequest, name: str) -> HttpResponse:
    assignment, chosen = get_object_or_404(Assignment, name=name), request.POST.get("group")
    marks = GroupMark.objects.filter(assignment=assignment)
    if "stop" in request.POST:
        marks.filter(name=request.POST["stop"]).update(is_for_later=False)
        messages.success(request, "Later work will not get that mark. Those already given stay.")
        return redirect("failures", name)
    tasks, found = scheme_of(assignment).tasks, groups_in(assignment, class_overviews([assignment]))
    found = [group for group in found if group.task in tasks]
    found = [g for place, g in enumerate(found) if place < MOST_GROUPS or g.name == chosen]
    forms = [GroupForm(assignment, g, request.POST if g.name == chosen else None) for g in found]
    if request.method == "POST":
        if not (form := next((form for form in forms if form.is_bound), None)):
            why = "That group has changed, because its students have handed in new work."
            return pages.notice(request, 409, "Not saved", why)
        if (count := form.save(signed_in(request))) is not None:
            messages.success(request, f"Saved the mark for {count} student(s).")
            return redirect("failures", name)
    shown = {
        "assignment": assignment,
        "forms": forms,
        "standing": marks.filter(is_for_later=True),
        "unsearched": Attempt.objects.filter(assignment=assignment, needs_search=True).count(),
    }
    return render(request, "failures.html", shown)

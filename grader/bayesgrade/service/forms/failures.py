"""The form with which staff mark a group of failures once."""

from typing import Any

from django import forms
from django.contrib.auth.models import User

from bayesgrade.core.report import round_points
from bayesgrade.marks.failures import FailureGroup
from bayesgrade.service import failures
from bayesgrade.service.deciding import EditConflict
from bayesgrade.service.models import Assignment, GroupMark
from bayesgrade.service.records import records


class GroupForm(forms.Form):
    points = forms.FloatField(min_value=0)
    comment = forms.CharField(
        required=False,
        max_length=3000,
        widget=forms.Textarea({"rows": 2}),
        help_text="Each of the students sees it.",
    )
    members = forms.MultipleChoiceField(required=False)
    later = forms.BooleanField(required=False)
    seen = forms.IntegerField(required=False, widget=forms.HiddenInput)
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, assignment: Assignment, group: FailureGroup, data: Any) -> None:
        self.assignment, self.group = assignment, group
        students = [*User.objects.filter(username__in=[m.student for m in group.members])]
        by_name = {r.student.username: r for r in records(students, [assignment])}
        self._members = {
            f"{m.upload.key}-{m.basis}": (by_name[m.student], m) for m in group.members
        }
        self.worth = round_points(next(iter(by_name.values())).scheme.tasks[group.task])
        self.earlier = earlier = GroupMark.objects.filter(
            assignment=assignment, name=group.name
        ).first()
        left_out = {*earlier.left_out.values_list("username", flat=True)} if earlier else set()
        self.rows = [
            (key, member, failures.own_mark(record, member))
            for key, (record, member) in self._members.items()
        ]
        """Each member, with the points that a person has given them already."""
        usual = (None, earlier.points if earlier else None)
        self._now = {
            "seen": max(record.seen for record in by_name.values()),
            "shown": " ".join([str(self.worth), *self._members]),
        }
        initial = self._now | {
            "members": [k for k, m, own in self.rows if own in usual and m.student not in left_out]
        }
        if earlier:
            points, later = round_points(earlier.points), earlier.is_for_later
            initial |= {"points": points, "comment": earlier.comment, "later": later}
        super().__init__(data and data.copy(), initial=initial, auto_id=f"{group.name}-%s")
        self.fields["points"] = forms.FloatField(
            label=f"Points, out of {self.worth}", min_value=0, max_value=self.worth
        )
        # A member who has gone since the page was shown is refused by `clean`, with the reason.
        sent = data.getlist("members") if data else []
        self.fields["members"].choices = [(key, key) for key in (*self._members, *sent)]  # type: ignore[attr-defined]

    def clean(self) -> None:
        worth = self.cleaned_data.get("shown", "").partition(" ")[0]
        if (
            worth != str(self.worth)
            or {*self.cleaned_data.get("members", ())} - self._members.keys()
        ):
            self._refuse("Not saved: some of this work has just changed. Check, and save again.")

    def save(self, marker: User) -> int | None:
        """Gives the number marked. Only students whom the page showed are marked or left out."""
        if not self.is_valid():
            return None
        given, shown = self.cleaned_data, self.cleaned_data["shown"].split()
        chosen = [self._members[key] for key in dict.fromkeys(given["members"])]
        unticked = (key for key in self._members if key in shown and key not in given["members"])
        mark = failures.new_mark(
            self.group,
            self.assignment,
            points=given["points"],
            out_of=self.worth,
            comment=given["comment"].replace("\r\n", "\n"),
            is_for_later=given["later"],
        )
        left_out = [self._members[key][0].student for key in unticked]
        try:
            failures.mark_group(mark, chosen, left_out, marker, given["seen"] or 0)
        except EditConflict as reason:
            self._refuse(str(reason))
            return None
        return len(chosen)

    def _refuse(self, reason: str) -> None:
        self.add_error(None, reason)
        for name, value in self._now.items():
            self.data[name] = value  # type: ignore[index]

"""The forms in which an instructor sets the rules."""

import re
from datetime import datetime, time
from typing import Any

from django import forms

from bayesgrade.core.errors import UsageError
from bayesgrade.core.report import round_points
from bayesgrade.formats.spreadsheet import number
from bayesgrade.marks.policy import checked_policy
from bayesgrade.marks.scheme import QuestionScheme
from bayesgrade.service import pages
from bayesgrade.service.forms.parts import ConflictCheckedForm, MomentField
from bayesgrade.service.models import Assignment, Extension, Offering, current
from bayesgrade.service.overviews import class_students
from bayesgrade.service.people import named
from bayesgrade.service.records import record_of


class RulesForm(ConflictCheckedForm, forms.ModelForm):  # type: ignore[type-arg]
    def moment(self, name: str) -> datetime | None:
        value: datetime | None = self.cleaned_data[name]
        if name not in self.changed_data:
            return getattr(self.instance, name)  # type: ignore[no-any-return]
        if value and value.time() == time(0):
            raise forms.ValidationError(
                "00:00 is the start of that day. For its end, give no time."
            )
        return value


class TermForm(RulesForm):
    credit_by_mistake = forms.CharField(
        label="Credit for single mistakes",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="On each line, a mistake's name and its share, such as: percent 0.9",
    )

    class Meta:
        model = Offering
        fields = (
            "title",
            "timezone",
            "per_day",
            "zero_after_days",
            "grace_minutes",
            "free_days",
            "credit",
            "credit_by_mistake",
            "credit_for_slip",
        )

    def __init__(self, term: Offering, data: Any) -> None:
        lines = "\n".join(f"{name} {share:g}" for name, share in term.credit_by_mistake.items())
        super().__init__(data, instance=term, initial={"credit_by_mistake": lines})
        self.fields["credit_for_slip"].required = self.fields["free_days"].required = False
        term.is_zone_chosen = True  # it is stored only with the form, which shows the zone
        self.remember()

    def clean_free_days(self) -> float:
        return self.cleaned_data["free_days"] or 0

    def clean_credit_for_slip(self) -> float:
        return self.cleaned_data["credit_for_slip"] or 0

    def clean_credit_by_mistake(self) -> dict[str, float | None]:
        lines = filter(str.strip, self.cleaned_data["credit_by_mistake"].splitlines())
        pairs = (re.split(r"[\s=:]+", f"{line.strip()} ", maxsplit=1) for line in lines)
        shares = {name: number(share) for name, share in pairs}
        try:  # the policy's own rules decide what is valid
            checked_policy(current().course, {"credit": {"mistakes": shares}})
        except UsageError as reason:
            raise forms.ValidationError(str(reason)) from None
        return shares


class AssignmentForm(RulesForm):
    class Meta:
        model = Assignment
        fields = (
            "is_open",
            "due",
            "attempts",
            "counts",
            "is_held",
            "hides_lines",
            "column",
            "written",
        )

    def __init__(self, assignment: Assignment, data: Any) -> None:
        super().__init__(data, instance=assignment)
        self.fields["due"] = MomentField("Due")
        self._usual = assignment.in_force().points
        for name, usual in self._usual.items():
            self.fields[f"task_{name}"] = forms.FloatField(
                label=f"Points for {name}",
                min_value=0,
                max_value=10_000,
                initial=round_points(assignment.points.get(name, usual)),
            )
        self.remember()

    def clean_due(self) -> datetime | None:
        return self.moment("due")

    def clean(self) -> None:
        super().clean()
        if not self.errors:
            given = {name: self.cleaned_data[f"task_{name}"] for name in self._usual}
            if not sum(given.values()) + self.cleaned_data["written"]:
                raise forms.ValidationError("The exercise would be worth no points at all.")
            self.instance.points = {name: n for name, n in given.items() if n != self._usual[name]}
            self.instance.has_opened |= self.instance.is_open or self.cleaned_data["is_open"]


class ExtensionForm(RulesForm):
    class Meta:
        model = Extension
        fields = ("student", "days", "until")

    def __init__(self, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.fields["until"] = MomentField("Or until")
        students: Any = self.fields["student"]
        students.queryset, students.label_from_instance = class_students(), named
        self.fields["assignment"] = forms.ModelChoiceField(
            Assignment.objects.all(),
            label="Exercise",
            required=False,
            empty_label="Every exercise",
            to_field_name="name",
        )
        self.order_fields(["student", "assignment"])

    def clean_until(self) -> datetime | None:
        return self.moment("until")

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if self.errors or (given["days"] is None) == (given["until"] is None):
            return  # the model says what is wrong
        self.instance.assignment = given["assignment"]
        extension = Extension(**{name: given[name] for name in self.fields})
        chosen = [given["assignment"]] if given["assignment"] else Assignment.objects.all()
        records = [record_of(given["student"], assignment) for assignment in chosen]
        if not any(record.is_helped_by(extension) for record in records):
            dues = [pages.when(record.deadline) for record in records if record.deadline]
            why = f"it is due on {dues[0]} already" if dues else "there is no due date to add to"
            raise forms.ValidationError(f"That would change nothing: {why}.")


class RubricForm(ConflictCheckedForm, forms.Form):
    def __init__(self, asked: QuestionScheme, data: Any) -> None:
        super().__init__(data)
        self._asked = asked
        for name, item in asked.items.items():
            self.fields[f"item_{name}"] = forms.FloatField(
                label=item.says,
                min_value=0,
                max_value=round_points(asked.points),
                initial=round_points(item.points),
            )
        self.remember()

    def clean(self) -> None:
        if self.errors:
            return
        total, worth = sum(self.points().values()), self._asked.points
        # The page shows each item to two decimal places.
        if abs(total - worth) > 0.005 * len(self._asked.items):
            raise forms.ValidationError(
                f"Not saved. The items add up to {round_points(total)}, and must add up to "
                f"{round_points(worth)}, which is what the question is worth."
            )

    def points(self) -> dict[str, float]:
        return {name: self.cleaned_data[f"item_{name}"] for name in self._asked.items}

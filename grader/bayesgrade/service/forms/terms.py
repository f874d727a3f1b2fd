"""The forms that start a class, end its term, and take a past term out or back in."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import Min, Q
from django.utils import timezone

from bayesgrade.service import terms
from bayesgrade.service.forms.parts import ConfirmationForm
from bayesgrade.service.models import (
    STUDENT,
    Assignment,
    InstalledCourse,
    Offering,
    _time_zones,
    current,
)
from bayesgrade.service.trust import classes_of


class CourseForm(forms.Form):
    title = forms.CharField(max_length=80, help_text="Such as: Bayesian methods, spring 2027")

    def __init__(self, editor: User, data: Any) -> None:
        super().__init__(data)
        self._editor = editor
        # Its instructor sees the model answers.
        studied = classes_of(editor, STUDENT).filter(closed=None).values("course_name")
        self.fields["course"] = forms.ModelChoiceField(
            InstalledCourse.objects.exclude(name__in=studied),
            initial=current().course_name,
            empty_label=None,
            help_text="The service's operator can install others.",
        )

    def clean_title(self) -> str:
        """This also stops a form that is sent twice from making two classes."""
        title: str = self.cleaned_data["title"]
        teacher = Q(enrolment__user__username__iexact=self.data.get("instructor", "").strip())
        is_near = teacher | Q(enrolment__user=self._editor) | Q(series=current().series)
        if Offering.objects.filter(is_near, title=title).exists():
            raise forms.ValidationError("There is a class with that title already.")
        return title


class NewClass(CourseForm):
    def __init__(self, editor: User, data: Any) -> None:
        super().__init__(editor, data)
        self.fields["timezone"] = forms.ChoiceField(
            label="Time zone", choices=_time_zones, initial=current().timezone
        )
        self.fields["instructor"] = forms.CharField(
            max_length=150,
            initial=editor.username,
            validators=[User.username_validator],
            help_text="A user name. If it is a colleague's, you are not in the class.",
        )


class NextTerm(ConfirmationForm):
    title = forms.CharField(max_length=80, label="The next term's title")
    first_due = forms.DateField(
        label="Its first due date",
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        help_text="Every due date moves on by the same number of days. Leave it blank for none.",
    )

    def __init__(self, data: Any) -> None:
        loose_ends = terms.loose_ends()
        super().__init__(data, (current().pk, loose_ends))
        if not current().is_home:
            self.fields["title"].required = False
            self.fields["title"].help_text = "Leave it blank if the class will not run again."
        first = Assignment.objects.aggregate(first=Min("due"))["first"]
        self._first = timezone.localdate(first) if first else None
        if self._first:
            self.initial["first_due"] = self._first + timedelta(weeks=52)
        else:
            del self.fields["first_due"]
        self.fields["sure"] = forms.BooleanField(label=f"Close “{current()}”, for good")
        if loose_ends:
            label = f"End it although {', and '.join(loose_ends)}"
            self.fields["anyway"] = forms.BooleanField(label=label)

    def clean_first_due(self) -> timedelta | None:
        """How far the dates move."""
        if not (self._first and (given := self.cleaned_data["first_due"])):
            return None
        if not 0 <= (given - self._first).days < 3660:
            raise forms.ValidationError("It must be in the ten years after this term's first.")
        moved: timedelta = given - self._first
        return moved


class RemoveTerm(ConfirmationForm):
    def __init__(self, data: Any, contents: terms.Contents) -> None:
        super().__init__(data, contents)
        self.fields["sure"] = forms.BooleanField(
            label=f"Remove “{current()}”, with the work of its {len(contents.students)} student(s)"
        )

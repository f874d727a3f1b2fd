"""The site's forms."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from bayesgrade.errors import UsageError
from bayesgrade.report import round_points
from bayesgrade.service.models import Assignment, Decision
from bayesgrade.service.records import StudentRecord

T = TypeVar("T")


class SignIn(AuthenticationForm):
    def clean_username(self) -> str:
        """Phones capitalise the first letter."""
        typed: str = self.cleaned_data["username"]
        names = [*User.objects.filter(username__iexact=typed).values_list("username", flat=True)]
        return names[0] if len(names) == 1 else typed


class NewToken(forms.Form):
    name = forms.CharField(max_length=60, label="What is it for?", initial="My computer")


class FileForm(forms.Form):
    file = forms.FileField()

    def read_with(self, reader: Callable[[Path], T]) -> T | None:
        """Give the upload to one of `grade`'s readers. A refusal becomes the form's error."""
        if not self.is_valid():
            return None
        upload: UploadedFile = self.cleaned_data["file"]
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "the file")).write_bytes(upload.read())
            try:
                return reader(path)
            except UsageError as reason:
                said = str(reason).replace(str(path), upload.name or "")
                self.add_error(None, said.replace("--column", "the Column box"))
                return None


class GradebookForm(FileForm):
    exercises = forms.ModelMultipleChoiceField(  # type: ignore[var-annotated]
        None, widget=forms.CheckboxSelectMultiple
    )
    column = forms.CharField(required=False, help_text="Its title, if that is not plain.")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.fields["exercises"].queryset = Assignment.objects.all()  # type: ignore[attr-defined]


class Marking(forms.Form):
    comment = forms.CharField(
        required=False,
        max_length=3000,
        widget=forms.Textarea({"rows": 2}),
        help_text="The student sees it.",
    )
    attempt = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, record: StudentRecord, data: Any = None) -> None:
        decided, counted = record.decision, record.counted
        initial = {"override": decided.override, "comment": decided.comment}
        initial |= {"written": record.written, "attempt": counted.attempt.pk if counted else None}
        super().__init__(data, initial=initial)
        self.record = record
        most = round_points(record.policy.full_marks(record.assignment.pk))
        self.fields["override"] = forms.FloatField(
            required=False,
            min_value=0,
            max_value=most,
            label=f"Override, out of {most}",
            help_text="The final mark, whatever the checks, lateness and later uploads say.",
        )
        if points := round_points(record.assignment.written):
            self.fields["written"] = forms.FloatField(
                required=False,
                min_value=0,
                max_value=points,
                label=f"Written answer, out of {points}",
            )
        for field in self.fields.values():
            field.show_hidden_initial = not field.widget.is_hidden
        self.order_fields(["written", "override"])

    def save(self) -> None:
        """Only what this marker changed, since another may have saved after the page was drawn."""
        given = self.cleaned_data
        changes = {name: given[name] for name in self.changed_data if name != "attempt"}
        if "comment" in changes:
            changes["comment"] = given["comment"].replace("\r\n", "\n")
        if "written" in changes:
            # The words that the marker saw, even if more work has come in since.
            seen = [e.report for e in self.record.entries if e.attempt.pk == given["attempt"]]
            changes["answer"] = seen[0].written if seen and seen[0] else ""
        student, assignment = self.record.student, self.record.assignment
        Decision.objects.update_or_create(changes, student=student, assignment=assignment)

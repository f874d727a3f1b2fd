"""The forms for staff's files and searches, and for queries."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile

from bayesgrade.core.errors import UsageError
from bayesgrade.service.models import Assignment
from bayesgrade.service.overviews import Overview
from bayesgrade.service.people import enrolment_of, section_of

T = TypeVar("T")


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
        None, widget=forms.CheckboxSelectMultiple, to_field_name="name"
    )
    column = forms.CharField(required=False, help_text="Its title, if that is not plain.")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.fields["exercises"].queryset = Assignment.objects.all()  # type: ignore[attr-defined]


class TextForm(forms.Form):
    text = forms.CharField(max_length=3000, widget=forms.Textarea({"rows": 3}))


class Filter(forms.Form):
    q = forms.CharField(required=False, label="Search", widget=forms.TextInput({"type": "search"}))

    def __init__(self, data: Any, sections: list[str], assignments: list[Assignment]) -> None:
        super().__init__(data)
        choices = {
            "section": ("Section", [("", "All"), *((name, name) for name in sections)]),
            "missing": (
                "Has handed in",
                [
                    ("", "Anything, or not"),
                    ("*", "Nothing at all"),
                    *((a.name, f"Nothing for {a}") for a in assignments),
                ],
            ),
        }
        for name, (label, options) in choices.items():
            self.fields[name] = forms.ChoiceField(required=False, label=label, choices=options)

    def matches(self, student: User, own: list[Overview]) -> bool:
        given = self.cleaned_data if self.is_valid() else dict.fromkeys(self.fields, "")
        known = f"{student.username} {student.get_full_name()} {student.email}"
        known = f"{known} {enrolment_of(student).number}".casefold()
        return (
            all(word in known for word in given["q"].casefold().split())
            and given["section"] in ("", section_of(student))
            and not any(s.mark.counted for s in own if given["missing"] in ("*", s.assignment.name))
        )

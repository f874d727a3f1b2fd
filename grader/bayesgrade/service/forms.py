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
from bayesgrade.marks.scheme import Question
from bayesgrade.report import round_points
from bayesgrade.service.models import Assignment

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


class Unovertaken(forms.BaseForm):
    """Refuses to save from a page that no longer shows what is stored."""

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and self.has_changed() and any(map(self._is_stale, self.fields)):
            self.add_error(None, "Someone has changed this since you opened it. Open it afresh.")

    def __getitem__(self, name: str) -> forms.BoundField:
        field = self.fields.get(name)
        if field and not field.widget.is_hidden:
            field.show_hidden_initial = True
        return super().__getitem__(name)

    def _is_stale(self, name: str) -> bool:
        bound, hidden = self[name], self.fields[name].hidden_widget()
        if not any(key.startswith(bound.html_initial_name) for key in self.data):
            return False
        shown = hidden.value_from_datadict(self.data, self.files, bound.html_initial_name)
        return bound.field.has_changed(bound.initial, shown)


class RubricForm(Unovertaken, forms.Form):
    def __init__(self, asked: Question, data: Any = None) -> None:
        super().__init__(data)
        for name, item in asked.items.items():
            self.fields[name] = forms.FloatField(
                label=item.says,
                min_value=0,
                max_value=round_points(asked.points),
                initial=round_points(item.points),
            )

    def changes(self) -> dict[str, float]:
        """An item that is left alone still follows the exercise's written points."""
        return {name: self.cleaned_data[name] for name in self.changed_data}

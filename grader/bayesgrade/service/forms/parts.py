"""What several forms are made with."""

from datetime import datetime, time
from typing import Any

from django import forms
from django.utils import timezone

from bayesgrade.course.course import digest_of
from bayesgrade.service.pages import when

END_OF_DAY = time(23, 59, 59)


class ConflictCheckedForm(forms.BaseForm):
    """Refuses to save from a page that no longer shows what is stored."""

    def remember(self) -> None:
        """Call this once the fields are all there."""
        self._stored = digest_of([repr([self[name].initial for name in self.fields])])
        self.fields["seen"] = forms.CharField(
            required=False, widget=forms.HiddenInput, initial=self._stored
        )

    def clean_seen(self) -> str:
        """There is no conflict if it asks for what is now stored, as when it is sent twice."""
        differing = [name for name in self.changed_data if name != "seen"]
        if differing and self.cleaned_data["seen"] not in ("", self._stored):
            stored = "; ".join(f"{self[n].label}: {_shown(self[n].initial)}" for n in differing)
            why = "Not saved. Someone has changed this since you opened it, and it now has"
            self.add_error(None, f"{why} {stored}. To replace that with yours, save again.")
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["seen"] = self._stored
        return ""


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return when(value)
    return "blank" if value in (None, "") else f"{value}"


class ConfirmationForm(forms.Form):
    """For a step that cannot be undone. It is valid only for exactly what its page showed."""

    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, shown: object) -> None:
        """`shown` stands for all that the step would act on, as it is now."""
        self._now = digest_of([ascii(shown)])
        super().__init__(data and data.copy(), initial={"seen": self._now})

    def clean(self) -> None:
        if self.cleaned_data.get("seen") != self._now:
            self.data["seen"] = self._now  # type: ignore[index]
            for name, field in self.fields.items():
                if isinstance(field, forms.BooleanField | forms.MultipleChoiceField):
                    self.data.pop(name, None)  # type: ignore[attr-defined]
            raise forms.ValidationError(
                "Nothing was done, because what this page showed has changed since you opened it. "
                "Read it again, and confirm if you still mean to."
            )


class MomentWidget(forms.MultiWidget):
    def __init__(self) -> None:
        date = forms.DateInput({"type": "date", "aria-label": "Date"}, "%Y-%m-%d")
        super().__init__([date, forms.TimeInput({"type": "time", "aria-label": "Time"}, "%H:%M")])

    def decompress(self, value: datetime | None) -> list[object]:
        if not value:
            return [None, None]
        local = timezone.localtime(value)
        return [
            local.date(),
            None if local.time() == END_OF_DAY else local.time().replace(second=0),
        ]


class MomentField(forms.SplitDateTimeField):
    widget = MomentWidget

    def __init__(self, label: str) -> None:
        super().__init__(
            label=label,
            required=False,
            help_text=f"No time means the end of that day, in {timezone.get_current_timezone()}.",
            input_date_formats=["%Y-%m-%d"],  # Django would read 01/02/2027 as January
            error_messages={"invalid_date": "Write the date as 2027-02-01."},
        )

    def compress(self, parts: Any) -> datetime | None:
        if not parts:
            return None
        return super().compress((parts[0], END_OF_DAY if parts[1] is None else parts[1]))

"""The forms that markers fill in. Each gives decisions, for `deciding` to store."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib.auth.models import User

from bayesgrade.core.report import round_points
from bayesgrade.course.course import digest_of
from bayesgrade.marks.tally import Written
from bayesgrade.marks.work import Decision
from bayesgrade.service.deciding import EditConflict, decide
from bayesgrade.service.models import current
from bayesgrade.service.records import ScoredAttempt, StudentRecord


class DecisionForm(forms.Form):
    comment = forms.CharField(
        required=False,
        max_length=3000,
        widget=forms.Textarea({"rows": 2}),
        help_text="The student sees it.",
    )
    seen = forms.IntegerField(required=False, widget=forms.HiddenInput)
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(
        self, record: StudentRecord, entry: ScoredAttempt | None, data: Any, initial: dict[str, Any]
    ) -> None:
        """`entry` is the upload that the page shows."""
        scheme = record.scheme
        worth = repr((scheme.tasks, [(q.points, q.items) for q in scheme.questions]))
        # A later upload changes nothing that the page showed, but a regrade of this one may.
        work = (
            entry
            and entry.scores
            and replace(entry.scores, versions={}, slips=(), is_searched=False)
        )
        self.record, self.entry = record, entry
        self._now = {"seen": record.seen, "shown": digest_of([worth, repr(work)])}
        super().__init__(data and data.copy(), initial=initial | self._now)
        if current().closed:
            self.fields["reason"] = forms.CharField(
                label="The reason for this correction",
                max_length=3000,
                help_text="This term has ended. The reason is kept, and only staff see it.",
            )

    @abstractmethod
    def decisions(self) -> list[Decision]: ...

    def save(self, marker: User) -> bool:
        if not self.is_valid():
            return False
        try:
            if self.cleaned_data["shown"] not in ("", self._now["shown"]):
                raise EditConflict(
                    "Not saved: the work or the points have just changed. Check, and save again."
                )
            seen, why = self.cleaned_data["seen"] or 0, self.cleaned_data.get("reason", "")
            decide(self.record, self.decisions(), marker, seen, why)
        except EditConflict as reason:
            self.add_error(None, str(reason))
            for name, value in self._now.items():
                self.data[name] = value  # type: ignore[index]
            return False
        return True

    def clean_comment(self) -> str:
        return str(self.cleaned_data["comment"]).replace("\r\n", "\n")


def _points(label: str, most: float, **options: Any) -> forms.FloatField:
    options = {"required": False, "min_value": 0, "max_value": round_points(most)} | options
    return forms.FloatField(label=label, **options)


class AnswerForm(DecisionForm):
    """One written answer."""

    items = forms.MultipleChoiceField(required=False)
    nothing = forms.BooleanField(required=False)

    def __init__(self, record: StudentRecord, answer: Written, data: Any) -> None:
        given, question = answer.decision or Decision("written"), answer.question
        is_current = answer.points is not None and answer.decision is not None
        initial: dict[str, Any] = {"items": given.items, "comment": given.text}
        if is_current:
            points = None if given.points is None else round_points(given.points)
            initial |= {"points": points, "nothing": not given.items and points is None}
        super().__init__(record, record.entry(answer.upload.key), data, initial)
        self.answer = answer
        self.fields["items"].choices = [(name, name) for name in question.items]  # type: ignore[attr-defined]
        most = round_points(question.points)
        label, least = (
            ("Points to add or take off", -most)
            if question.items
            else (f"Points, out of {most}", 0)
        )
        self.fields["points"] = _points(label, most, min_value=least)

    def clean(self) -> None:
        given = self.cleaned_data
        if not (self.errors or given["items"] or given["nothing"] or given["points"] is not None):
            raise forms.ValidationError("Not saved. Give it some points, or tick 0 for none.")

    def decisions(self) -> list[Decision]:
        given, question = self.cleaned_data, self.answer.question
        decision = Decision(
            "written",
            str(question.number),
            points=given["points"],
            out_of=question.points,
            items=given["items"],
            text=given["comment"],
            question=question.digest,
        )
        return [decision.about(self.answer.upload)]


class StudentForm(DecisionForm):
    """The rest of one student's mark. A box that is left empty changes nothing."""

    attempt = forms.CharField(required=False, widget=forms.HiddenInput)
    latest = forms.CharField(required=False, widget=forms.HiddenInput)
    withdraw = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(self, record: StudentRecord, entry: ScoredAttempt | None, data: Any) -> None:
        scheme, scores = record.scheme, entry.scores if entry else None
        initial = {
            "attempt": entry.upload.key if entry else "",
            "latest": record.entries[-1].upload.key if record.entries else "",
        }
        super().__init__(record, entry, data, initial)
        self.fields["override"] = _points(
            f"Override, out of {scheme.most}",
            scheme.most,
            help_text="The final mark, whatever the checks, lateness and later uploads say.",
        )
        self.fields[
            "comment"
        ].help_text = "It replaces any earlier one. The student sees it until newer work counts."
        if scores and scores.tasks:
            for name, points in scheme.tasks.items():
                self.fields[f"task_{name}"] = _points(name, points)
                self.fields[f"task_{name}"].widget.attrs["aria-label"] = f"New points for {name}"
            if scores.review:
                self.fields["accept"] = forms.BooleanField(required=False)
            if record.entries[1:]:
                self.fields["choose"] = forms.BooleanField(required=False)

    def clean(self) -> None:
        if self.errors:
            return
        kinds = {decision.kind for decision in self.decisions()}
        if not kinds:
            raise forms.ValidationError("There was nothing to save. Fill in a box.", "empty")
        is_overridden = self.record.mark.override or "override" in kinds
        if is_overridden and kinds & {"task", "accept", "choose"} and not self.data.get("withdraw"):
            raise forms.ValidationError(
                "Not saved. An override sets the final mark, so a change to one upload's marks "
                "would have no effect. Change the override, or withdraw it first."
            )

    def decisions(self) -> list[Decision]:
        given, scheme = self.cleaned_data, self.record.scheme
        if given["withdraw"]:
            rows = (row for row in self.record.decisions if row.pk == given["withdraw"])
            return [replace(row.value(), is_withdrawn=True) for row in rows]
        # Each is for the work that the page showed, even if more has come in since.
        seen = self.record.entry(given["latest"])
        latest, upload = seen.upload.key if seen else "", self.entry.upload if self.entry else None
        found = []
        if given["override"] is not None:
            found.append(Decision("override", "", latest, "", given["override"], scheme.most))
        if given["comment"]:
            found.append(Decision("comment", text=given["comment"]).about(upload))
        if given.get("accept"):
            found.append(Decision("accept").about(upload))
        if upload and given.get("choose"):
            found.append(Decision("choose", "", upload.key, latest))
        for name, worth in scheme.tasks.items():
            if (points := given.get(f"task_{name}")) is not None:
                found.append(Decision("task", name, points=points, out_of=worth).about(upload))
        return found

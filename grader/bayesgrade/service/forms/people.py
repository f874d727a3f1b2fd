"""The forms for accounts, for the roster, and for erasing a student."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import User
from django.core import signing

from bayesgrade.service.forms.parts import ConfirmationForm, ConflictCheckedForm
from bayesgrade.service.lti.members import memberships
from bayesgrade.service.models import ROLES, Enrolment, _time_zones
from bayesgrade.service.people import enrol, enrolment_of, id_of, keep_id, members, new_account
from bayesgrade.service.roster import Listed, plan_for
from bayesgrade.service.trust import governs

OF_THE_ACCOUNT = ("username", "first_name", "last_name", "email")
IN_THE_CLASS = ("section", "team", "number", "role", "is_present")


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        """Phones capitalise the first letter."""
        typed: str = self.cleaned_data["username"]
        names = [*User.objects.filter(username__iexact=typed).values_list("username", flat=True)]
        return names[0] if len(names) == 1 else typed

    def get_invalid_login_error(self) -> forms.ValidationError:
        """Only someone who knows the password is told that the account has left the class."""
        leaver = User.objects.filter(
            username=self.cleaned_data["username"], is_active=False
        ).first()
        if leaver and leaver.check_password(self.cleaned_data["password"]):
            return forms.ValidationError(
                "Your password is right, but your account is no longer in this class. "
                "Ask an instructor to put it back."
            )
        return super().get_invalid_login_error()


class FirstInstructor(UserCreationForm):  # type: ignore[type-arg]
    timezone = forms.ChoiceField(
        label="The class's time zone",
        required=False,
        choices=lambda: [("", "Choose it later"), *_time_zones()],
        help_text="Due dates are typed and shown in it.",
    )


class NewToken(forms.Form):
    name = forms.CharField(max_length=60, label="What is it for?", initial="My computer")


class PersonForm(ConflictCheckedForm, forms.ModelForm):  # type: ignore[type-arg]
    is_present = forms.BooleanField(
        label="In the class",
        required=False,
        help_text="Untick it for someone who has left. Their work is kept.",
    )
    number = forms.CharField(label="Student number", max_length=200, required=False)
    section = forms.CharField(max_length=200, required=False)
    team = forms.CharField(
        max_length=200, required=False, help_text="Its members' work is never listed as alike."
    )
    role = forms.ChoiceField(
        choices=[(role, role) for role in ROLES],
        help_text="Markers see and mark all work. Instructors change the settings too.",
    )

    class Meta:
        model = User
        fields = OF_THE_ACCOUNT
        help_texts = {"username": ""}  # noqa: RUF012

    def __init__(self, editor: User, person: User | None, data: Any) -> None:
        self._id, own = (id_of(person), enrolment_of(person)) if person else ("", Enrolment())
        self._holder: User | None = None
        """The account from another class that a new person turns out to have."""
        super().__init__(data, instance=person, initial={n: getattr(own, n) for n in IN_THE_CLASS})
        if person == editor:  # so there is always an instructor
            self._fix(["is_present", "role"], "Only another instructor can change yours.")
        elif person and memberships(person).exists():
            self._fix(["is_present", "role"], "It comes from the LMS, so change it there.")
        if person and not governs(editor, person):
            self._fix(
                [*OF_THE_ACCOUNT], "This account is in another class too, so these are fixed."
            )
        self.remember()

    def _fix(self, names: list[str], why: str) -> None:
        for name in names:
            self.fields[name].disabled = True
        self.fields[names[-1]].help_text = why

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        others = User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk)
        self._holder = others.first()
        if self._holder and (self.instance.pk or members().filter(pk__in=others).exists()):
            raise forms.ValidationError("Someone has that name already.")
        return name

    def clean(self) -> None:
        """A mistyped name must not let a stranger in, so an existing account is asked about."""
        if self._holder and not self.errors and self.data.get("existing") != self._holder.username:
            self.fields["existing"] = forms.ChoiceField(
                label="Is this their account?",
                required=False,
                choices=[("", "No"), (self._holder.username, f"Yes, add {self._holder.username}")],
            )
            self.order_fields(["username", "existing"])
            why = "Someone in another class has that name. If it is this person, say so below."
            self.add_error("username", why)

    def save(self, commit: bool = True) -> User:
        person: User = self._holder or (super().save() if self._id else new_account(self.instance))
        enrol(person, **{name: self.cleaned_data[name] for name in IN_THE_CLASS})
        if self._id:
            keep_id(person, self._id)
        return person


class RosterConfirmation(ConfirmationForm):
    """It carries the students that were read from the file."""

    shown = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, listed: list[Listed] | None = None) -> None:
        """Raises a BadSignature if the `data` is not from our own page."""
        self.listed = listed or [
            Listed(*row) for row in signing.loads(data.get("shown", ""), salt="roster")
        ]
        self.plan = plan = plan_for(self.listed)
        super().__init__(data, (plan.joining, plan.returning, plan.missing))
        self.initial["shown"] = signing.dumps(self.listed, salt="roster", compress=True)


class FindStudent(forms.Form):
    username = forms.CharField(max_length=150, label="Their user name, exactly")


class Erase(ConfirmationForm):
    username = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, username: str, places: dict[str, str]) -> None:
        super().__init__(data, (username, places))
        self.initial["username"] = username
        self.fields["places"] = forms.MultipleChoiceField(
            label=f"Erase {username} from",
            choices=[(place, f"{place}: {who}") for place, who in places.items()],
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": "Tick at least one place."},
        )

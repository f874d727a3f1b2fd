"""The forms for accounts, and for taking people out of the service."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.models import User

from bayesgrade.service import archives
from bayesgrade.service.forms.parts import ConfirmationForm, ConflictCheckedForm
from bayesgrade.service.lti.members import memberships
from bayesgrade.service.models import Profile, _time_zones
from bayesgrade.service.people import give_role, id_of, profile_of, role_of, update_profile
from bayesgrade.service.removing import Contents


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
    section = forms.CharField(max_length=200, required=False)
    team = forms.CharField(
        max_length=200, required=False, help_text="Its members' work is never listed as alike."
    )
    role = forms.ChoiceField(
        choices=[(role, role) for role in ("student", "marker", "instructor")],
        help_text="Markers see and mark all work. Instructors change the settings too.",
    )

    class Meta:
        model = User
        fields = ("username", "first_name", "last_name", "email", "is_active")
        labels = {"is_active": "In the class"}  # noqa: RUF012
        help_texts = {  # noqa: RUF012
            "username": "",
            "is_active": "Untick it for someone who has left. Their work is kept.",
        }

    def __init__(self, editor: User, person: User | None, data: Any) -> None:
        self._id, profile = (id_of(person), profile_of(person)) if person else ("", Profile())
        initial = {
            "role": person and role_of(person),
            "section": profile.section,
            "team": profile.team,
        }
        super().__init__(data, instance=person, initial=initial)
        if person == editor:  # so there is always an instructor
            self.fields["role"].disabled = self.fields["is_active"].disabled = True
            self.fields["role"].help_text = "Only another instructor can change yours."
        elif person and memberships(person).exists():
            self.fields["role"].disabled = self.fields["is_active"].disabled = True
            self.fields["role"].help_text = "It comes from the LMS, so change it there."
        self.remember()

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("Someone has that name already.")
        return name

    def save(self, commit: bool = True) -> User:
        if not self.instance.pk:
            self.instance.set_unusable_password()
        give_role(self.instance, self.cleaned_data["role"])
        person: User = super().save()
        given = {name: self.cleaned_data[name] for name in ("section", "team")}
        update_profile(person, **given, first_username=self._id)
        return person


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


class NextTerm(ConfirmationForm):
    title = forms.CharField(max_length=80, label="The next term's title")

    def __init__(self, data: Any, term: Contents) -> None:
        # With the archives, a page from before an empty term ended cannot end the next one too.
        super().__init__(data, (term, archives.stored()))
        self.fields["sure"] = forms.BooleanField(
            label=f"Move the {len(term.students)} student(s) of “{term.title}” into an archive"
        )
        if term.loose_ends:
            self.fields["anyway"] = forms.BooleanField(
                label=f"End it although {', and '.join(term.loose_ends)}"
            )

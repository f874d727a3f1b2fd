"""The course's settings and its people."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.db import models
from django.http import HttpRequest

from bayesgrade.errors import UsageError
from bayesgrade.marks.policy import checked_policy
from bayesgrade.service import running
from bayesgrade.service.forms import Unovertaken
from bayesgrade.service.models import Assignment, Extension, Term, Token

admin.site.site_header = admin.site.site_title = "Course settings"
admin.site.index_title = "Settings"
admin.site.site_url = "/class/"
admin.site.enable_nav_sidebar = False
admin.site.unregister([Group, User])


class SettingsForm(Unovertaken, forms.ModelForm):  # type: ignore[type-arg]
    def require_policy(self, fields: dict[str, object]) -> None:
        """The policy's own rules decide what is valid."""
        try:
            checked_policy(running.course(), fields)
        except UsageError as reason:
            raise forms.ValidationError(str(reason)) from None


class Settings(admin.ModelAdmin):  # type: ignore[type-arg]
    form = SettingsForm
    # Django would read 01/02/2027 as January.
    formfield_overrides = {  # noqa: RUF012
        models.DateTimeField: {
            "input_date_formats": ["%Y-%m-%d"],
            "error_messages": {"invalid_date": "Write the date as 2027-02-01."},
        }
    }


class FixedRows(Settings):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class TermForm(SettingsForm):
    def clean(self) -> None:
        super().clean()
        shares = self.cleaned_data["credit_by_mistake"] = (
            self.cleaned_data.get("credit_by_mistake") or {}
        )
        self.require_policy({"credit": {"mistakes": shares}})


class AssignmentForm(SettingsForm):
    def clean(self) -> None:
        super().clean()
        stored = {"points": self.instance.current_points(), "written": self.instance.written}
        rules = {name: self.cleaned_data.get(name, stored[name]) for name in stored}
        self.cleaned_data["points"] = rules["points"] = rules["points"] or {}
        self.require_policy({"exercises": {self.instance.pk: rules}})


@admin.register(Assignment)
class AssignmentAdmin(FixedRows):
    form = AssignmentForm
    list_editable = ("is_open", "due", "attempts", "counts", "written")
    list_display = ("exercise", *list_editable)

    def get_changelist_form(self, request: HttpRequest, **options: Any) -> Any:
        return super().get_changelist_form(request, form=AssignmentForm, **options)


admin.site.register(Term, FixedRows, form=TermForm)
admin.site.register(
    Extension,
    Settings,
    list_display=("student", "assignment", "days", "until"),
    autocomplete_fields=("student",),
    search_fields=("student__username",),
)


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Only to revoke them. A token that changed hands would let its maker act as another."""

    list_display = readonly_fields = ("user", "name", "created")
    search_fields = ("user__username",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(User)
class PersonAdmin(UserAdmin):  # type: ignore[type-arg]
    list_filter = ("is_staff", "is_active")
    fieldsets = (
        (None, {"fields": ("username", "first_name", "last_name", "email", "is_active")}),
        (
            "Role",
            {
                "fields": ("is_staff", "is_superuser"),
                "description": "Markers are staff. Instructors, who change settings, need both.",
            },
        ),
    )

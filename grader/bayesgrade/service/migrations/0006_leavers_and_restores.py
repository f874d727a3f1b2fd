from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def review_people(apps: Any, editor: object) -> None:
    """Apply today's rules to the people whom an LMS has already brought in."""
    users = apps.get_model("auth", "User").objects
    linked = apps.get_model("lti_tool", "LtiMembership").objects.filter(
        context__linked__isnull=False
    )
    current = linked.filter(is_active=True)

    # Some of these instructors may be Moodle's non-editing teachers. The next roster will tell.
    for membership in current.filter(is_instructor=True, user__auth_user__last_login__isnull=False):
        apps.get_model("service", "UnconfirmedInstructor").objects.create(membership=membership)
    apps.get_model("service", "LinkedCourse").objects.update(roster_asked=None)

    # Staff of an earlier term, who have no password, lose their way in.
    from_the_lms = users.filter(is_staff=True, lti_users__isnull=False, password__startswith="!")
    from_the_lms.exclude(lti_users__memberships__in=current).update(is_active=False)

    # Nobody confirmed that these students' marks should leave the exports.
    dropped = users.filter(is_staff=False, is_active=False, lti_users__memberships__in=linked)
    has_work = models.Q(attempt__isnull=False) | models.Q(decision__isnull=False)
    for user in dropped.filter(has_work).distinct():
        apps.get_model("service", "Leaver").objects.create(user=user)


def note_submissions(apps: Any, editor: object) -> None:
    """Each mark that has been sent went as a submission, so sending it again is not a new one."""
    uploads = apps.get_model("service", "Attempt").objects.order_by("-received")
    for sent in (
        apps.get_model("service", "SentMark").objects.exclude(score=None).select_related("column")
    ):
        own = uploads.filter(student=sent.student_id, assignment=sent.column.assignment_id)
        sent.submitted = own.values_list("received", flat=True).first()
        sent.save(update_fields=["submitted"])


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("lti_tool", "0008_ltideployment_pns_url_and_more"),
        ("service", "0005_teams_and_ids"),
    ]

    operations = [
        migrations.CreateModel(
            name="DummyStudent",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Leaver",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sending",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_paused", models.BooleanField(default=False)),
                ("stamp", models.CharField(max_length=32)),
                ("previous_stamp", models.CharField(blank=True, max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="UnconfirmedInstructor",
            fields=[
                (
                    "membership",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="lti_tool.ltimembership",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="sentmark",
            name="delays_all",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sentmark",
            name="submitted",
            field=models.DateTimeField(null=True),
        ),
        migrations.RunPython(review_people, migrations.RunPython.noop),
        migrations.RunPython(note_submissions, migrations.RunPython.noop),
    ]

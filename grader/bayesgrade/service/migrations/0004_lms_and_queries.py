from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def keep_links(apps: Any, editor: Any) -> None:
    """A link's hash had its person's address before the nonce. This keeps sent links working."""
    for invitation in apps.get_model("service", "Invitation").objects.select_related("user"):
        invitation.nonce = invitation.user.email + invitation.nonce
        invitation.save()
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("lti_tool", "0008_ltideployment_pns_url_and_more"),
        ("service", "0003_decisions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Column",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="LinkedCourse",
            fields=[
                (
                    "context",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="linked",
                        serialize=False,
                        to="lti_tool.lticontext",
                    ),
                ),
                ("members_url", models.TextField(blank=True)),
                ("roster_asked", models.DateTimeField(null=True)),
                ("roster_fault", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Profile",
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
                ("section", models.CharField(blank=True, max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="Query",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("made", models.DateTimeField(auto_now_add=True)),
                ("reply", models.TextField(blank=True)),
                ("by", models.CharField(blank=True, max_length=150)),
                ("answered", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="SentMark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("score", models.FloatField(null=True)),
                ("out_of", models.FloatField(null=True)),
                ("fault", models.TextField(blank=True)),
                ("tries", models.IntegerField(default=0)),
                ("retry", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AlterModelOptions(
            name="term",
            options={},
        ),
        migrations.AddField(
            model_name="assignment",
            name="has_opened",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="assignment",
            name="is_held",
            field=models.BooleanField(
                default=False,
                help_text="Students see their reports, but no final mark or comment until the release.",
                verbose_name="hold marks back",
            ),
        ),
        migrations.AddField(
            model_name="term",
            name="lms_site",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="points",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AlterField(
            model_name="invitation",
            name="nonce",
            field=models.CharField(max_length=300),
        ),
        migrations.AlterField(
            model_name="term",
            name="credit_by_mistake",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                fields=["assignment", "student", "state", "received", "graded"], name="progress"
            ),
        ),
        migrations.AddField(
            model_name="column",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="service.assignment",
            ),
        ),
        migrations.AddField(
            model_name="column",
            name="course",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, to="service.linkedcourse"
            ),
        ),
        migrations.AddField(
            model_name="query",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, to="service.assignment"
            ),
        ),
        migrations.AddField(
            model_name="query",
            name="student",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="sentmark",
            name="column",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, to="service.column"
            ),
        ),
        migrations.AddField(
            model_name="sentmark",
            name="student",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddConstraint(
            model_name="column",
            constraint=models.UniqueConstraint(fields=("course", "url"), name="one_column"),
        ),
        migrations.RunPython(keep_links),
        # It names people, and would keep them from being erased.
        migrations.RunSQL("DROP TABLE IF EXISTS django_admin_log"),
    ]

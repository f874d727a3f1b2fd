import hashlib
import json
from typing import Any

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def split_decisions(apps: Any, editor: Any) -> None:
    """A row held a written mark, an override and a comment. Each becomes a row of its own."""
    decisions, attempts = (
        apps.get_model("service", name).objects for name in ("Decision", "Attempt")
    )
    for old in list(decisions.select_related("assignment")):
        whose = {"student_id": old.student_id, "assignment_id": old.assignment_id}
        own = list(attempts.filter(**whose).order_by("-pk"))
        if old.written is not None:
            seen = (
                a
                for a in own
                if a.report_json and json.loads(a.report_json)["written"] == old.answer
            )
            words = " ".join(old.answer.split()).encode(errors="replace")
            decisions.create(
                **whose,
                kind="written",
                subject="0",
                attempt=next(seen, None),
                basis=hashlib.sha256(words).hexdigest()[:20] if words else "",
                points=old.written,
                out_of=old.assignment.written,
            )
        if old.override is not None:  # what it is out of needs the course, and is set at start-up
            decisions.create(
                **whose, kind="override", attempt=next(iter(own), None), points=old.override
            )
        if old.comment:
            decisions.create(**whose, kind="comment", text=old.comment)
        old.delete()
    editor.connection.check_constraints()  # PostgreSQL alters no table that has checks pending


class Migration(migrations.Migration):
    dependencies = [
        ("service", "0002_term_and_changes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint("decision", "one_decision"),
        migrations.AlterModelOptions("decision", {"ordering": ("pk",)}),
        migrations.AddField("decision", "kind", models.CharField(default="", max_length=8), False),
        migrations.AddField("decision", "subject", models.CharField(blank=True, max_length=200)),
        migrations.AddField(
            "decision",
            "attempt",
            models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="service.attempt"
            ),
        ),
        migrations.AddField("decision", "basis", models.CharField(blank=True, max_length=64)),
        migrations.AddField("decision", "points", models.FloatField(null=True)),
        migrations.AddField("decision", "out_of", models.FloatField(null=True)),
        migrations.AddField("decision", "items", models.JSONField(default=list)),
        migrations.AddField("decision", "text", models.TextField(blank=True)),
        migrations.AddField("decision", "is_withdrawn", models.BooleanField(default=False)),
        migrations.AddField("decision", "by", models.CharField(blank=True, max_length=150)),
        migrations.AddField("decision", "made", models.DateTimeField(null=True)),
        migrations.RunPython(split_decisions),
        migrations.RemoveField("decision", "written"),
        migrations.RemoveField("decision", "answer"),
        migrations.RemoveField("decision", "override"),
        migrations.RemoveField("decision", "comment"),
        migrations.AddField("attempt", "scores", models.JSONField(null=True)),
        migrations.AddField("assignment", "rubric", models.JSONField(default=dict, editable=False)),
        migrations.AlterModelOptions(
            "term",
            {
                "verbose_name": "time zone, late work and credit",
                "verbose_name_plural": "time zone, late work and credit",
            },
        ),
        migrations.AddField(
            "term",
            "credit",
            models.FloatField(
                default=0,
                help_text="The share of a task's points for a mistake that has a name, such as 0.5.",
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1),
                ],
            ),
        ),
        migrations.AddField(
            "term",
            "credit_by_mistake",
            models.JSONField(
                blank=True, default=dict, help_text='Other shares, such as {"mistake_name": 0.75}.'
            ),
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "marker",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="service.attempt"
                    ),
                ),
                ("question", models.IntegerField()),
                ("until", models.DateTimeField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("attempt", "question"), name="one_marker")
                ]
            },
        ),
    ]

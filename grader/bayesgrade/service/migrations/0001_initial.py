import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import bayesgrade.service.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "exercise",
                    models.CharField(
                        editable=False, max_length=80, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.IntegerField(editable=False)),
                (
                    "is_open",
                    models.BooleanField(
                        default=False,
                        help_text="Students can read it, and hand work in.",
                        verbose_name="open",
                    ),
                ),
                (
                    "due",
                    models.DateTimeField(
                        blank=True, null=True, validators=[bayesgrade.service.models.plausible]
                    ),
                ),
                (
                    "attempts",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="attempt limit",
                    ),
                ),
                (
                    "counts",
                    models.CharField(
                        choices=[("best", "best"), ("last", "last")],
                        default="best",
                        max_length=4,
                        verbose_name="which counts",
                    ),
                ),
                (
                    "written",
                    models.FloatField(
                        default=0,
                        help_text="If above 0, a mark is not final until its written answer has been marked.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="written points",
                    ),
                ),
                (
                    "points",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='Tasks to reweight, such as {"update": 1}.',
                    ),
                ),
                (
                    "column",
                    models.CharField(
                        blank=True,
                        help_text="The title of its column in a Canvas gradebook.",
                        max_length=200,
                    ),
                ),
            ],
            options={
                "verbose_name": "exercise",
                "ordering": ("number",),
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.IntegerField(help_text="Among this student's uploads of this exercise."),
                ),
                ("name", models.CharField(max_length=200, verbose_name="file")),
                ("received", models.DateTimeField()),
                ("state", models.CharField(db_index=True, default="queued", max_length=7)),
                (
                    "starts",
                    models.IntegerField(
                        default=0, help_text="How often this grading has been started."
                    ),
                ),
                ("status", models.CharField(blank=True, help_text="The report's.", max_length=20)),
                ("report_json", models.TextField(blank=True)),
                ("graded", models.DateTimeField(blank=True, null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        to="service.assignment",
                        verbose_name="exercise",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ("pk",),
            },
        ),
        migrations.CreateModel(
            name="Course",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(default="Bayesian methods", max_length=80)),
                (
                    "timezone",
                    models.CharField(
                        choices=bayesgrade.service.models._time_zones,
                        default="UTC",
                        help_text="All times are shown and typed in it. Set it before any due date.",
                        max_length=80,
                        verbose_name="time zone",
                    ),
                ),
                (
                    "per_day",
                    models.FloatField(
                        default=0,
                        help_text="The share of the full marks lost for each day, or part of one, such as 0.1.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="late penalty",
                    ),
                ),
                (
                    "zero_after_days",
                    models.FloatField(
                        blank=True,
                        help_text="Work that is later than this earns nothing. With 0, due dates are strict.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "grace_minutes",
                    models.FloatField(
                        default=0,
                        help_text="Lateness up to this is free.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
            ],
            options={
                "verbose_name": "time zone and late work",
                "verbose_name_plural": "time zone and late work",
            },
        ),
        migrations.CreateModel(
            name="Invitation",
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
                ("nonce", models.CharField(max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "attempt",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="service.attempt",
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("written", models.FloatField(blank=True, null=True)),
                (
                    "answer",
                    models.TextField(
                        blank=True, help_text="The words that `written` was given for."
                    ),
                ),
                ("override", models.FloatField(blank=True, null=True)),
                ("comment", models.TextField(blank=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="service.assignment"
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Extension",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "days",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                    ),
                ),
                (
                    "until",
                    models.DateTimeField(
                        blank=True,
                        null=True,
                        validators=[bayesgrade.service.models.plausible],
                        verbose_name="or until",
                    ),
                ),
                (
                    "assignment",
                    models.ForeignKey(
                        blank=True,
                        help_text="Leave it blank for every exercise.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="service.assignment",
                        verbose_name="exercise",
                    ),
                ),
                (
                    "student",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(
                fields=("student", "assignment", "number"), name="numbered"
            ),
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.UniqueConstraint(
                fields=("student", "assignment"), name="one_decision"
            ),
        ),
        migrations.AddConstraint(
            model_name="extension",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("days__isnull", True), ("until__isnull", True), _connector="XOR"
                ),
                name="one_length",
                violation_error_message="Give either days or a time.",
            ),
        ),
    ]

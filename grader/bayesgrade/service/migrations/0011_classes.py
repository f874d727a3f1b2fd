import django.core.validators
from django.conf import settings
from django.db import migrations, models


def an_offering(*, null: bool = False) -> models.ForeignKey:  # type: ignore[type-arg]
    return models.ForeignKey("service.offering", models.PROTECT, null=null)


class Migration(migrations.Migration):
    dependencies = [
        ("service", "0010_search_earlier_work"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameModel("Term", "Offering"),
        migrations.AlterModelOptions("offering", {"ordering": ("pk",)}),
        migrations.AddField(
            "offering",
            "address",
            models.SlugField(max_length=60, unique=True, default="first"),
            preserve_default=False,
        ),
        migrations.AddField("offering", "is_home", models.BooleanField(default=False)),
        migrations.AddField("offering", "series", models.CharField(blank=True, max_length=60)),
        migrations.AddField("offering", "closed", models.DateTimeField(null=True)),
        migrations.AddField(
            "offering", "course_name", models.CharField(default="main", max_length=60)
        ),
        migrations.AddField(
            "offering", "course_version", models.CharField(blank=True, max_length=64)
        ),
        migrations.AddField(
            "offering", "checked_with", models.CharField(blank=True, max_length=64)
        ),
        migrations.AddField("offering", "is_sending_paused", models.BooleanField(default=False)),
        migrations.AddField(
            "offering",
            "free_days",
            models.FloatField(
                default=0,
                help_text="Each student's budget for the term. They are spent before any penalty.",
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(10000),
                ],
                verbose_name="free late days",
            ),
        ),
        migrations.AddConstraint(
            "offering",
            models.UniqueConstraint(
                condition=models.Q(is_home=True), fields=("is_home",), name="one_home"
            ),
        ),
        migrations.CreateModel(
            "InstalledCourse",
            [
                ("name", models.SlugField(max_length=60, primary_key=True, serialize=False)),
                ("title", models.TextField()),
                ("version", models.CharField(blank=True, max_length=64)),
            ],
            {"ordering": ("name",)},
        ),
        migrations.CreateModel(
            "Enrolment",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        settings.AUTH_USER_MODEL, models.CASCADE, related_name="enrolments"
                    ),
                ),
                ("offering", an_offering()),
                ("role", models.CharField(default="student", max_length=10)),
                ("is_present", models.BooleanField(default=True)),
                ("is_leaver", models.BooleanField(default=False)),
                ("is_dummy", models.BooleanField(default=False)),
                ("section", models.CharField(blank=True, max_length=200)),
                ("team", models.CharField(blank=True, max_length=200)),
                ("number", models.CharField(blank=True, max_length=200)),
                ("lms_id", models.CharField(blank=True, max_length=200)),
            ],
            {
                "constraints": [
                    models.UniqueConstraint(fields=("user", "offering"), name="one_role")
                ]
            },
        ),
        migrations.RenameField("assignment", "exercise", "key"),
        migrations.AlterField(
            "assignment",
            "key",
            models.CharField(editable=False, max_length=100, primary_key=True, serialize=False),
        ),
        migrations.AddField(
            "assignment",
            "name",
            models.CharField(editable=False, max_length=80, default=""),
            preserve_default=False,
        ),
        migrations.AddField("assignment", "offering", an_offering(null=True)),
        migrations.AddField("extension", "offering", an_offering(null=True)),
        migrations.AddField("linkedcourse", "offering", an_offering(null=True)),
        migrations.AddField("attempt", "data_id", models.CharField(blank=True, max_length=150)),
        migrations.AlterField(
            "attempt",
            "status",
            models.CharField(blank=True, db_index=True, help_text="The report's.", max_length=20),
        ),
        migrations.AddField("decision", "reason", models.TextField(blank=True)),
    ]

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("service", "0006_leavers_and_restores"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Regrade",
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
                ("report_json", models.TextField()),
                ("scores", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="breakdown",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="assignment",
            name="has_left",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="is_provisional",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="decision",
            name="was_right",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="decision",
            name="question",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="extension",
            name="is_imported",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="query",
            name="is_reply_read",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="term",
            name="is_zone_chosen",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="is_held",
            field=models.BooleanField(
                default=False,
                help_text="Students see their feedback, but no score, mark or comment until the release.",
                verbose_name="hold marks back",
            ),
        ),
        # A claim lasts only minutes, so the table is made afresh with its new key.
        migrations.DeleteModel(name="Claim"),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.IntegerField()),
                ("until", models.DateTimeField()),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="service.attempt"
                    ),
                ),
                (
                    "marker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("attempt", "question"), name="one_marker")
                ]
            },
        ),
    ]

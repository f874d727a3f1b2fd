import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("service", "0001_initial")]

    operations = [
        migrations.RenameModel("Course", "Term"),
        migrations.AlterField(
            "term", "title", models.CharField(default="Exercises", max_length=80)
        ),
        migrations.AlterField(
            "assignment",
            "points",
            models.JSONField(
                blank=True, default=dict, help_text='Tasks to reweight, such as {"task_name": 1}.'
            ),
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("made", models.DateTimeField(auto_now_add=True)),
                ("before", models.CharField(max_length=40)),
                ("after", models.CharField(max_length=40)),
                ("tasks", models.TextField()),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to="service.attempt"
                    ),
                ),
            ],
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("service", "0012_the_first_class")]

    operations = [
        migrations.AlterField(
            "assignment",
            "offering",
            models.ForeignKey("service.offering", models.PROTECT, editable=False),
        ),
        migrations.AlterField(
            "extension",
            "offering",
            models.ForeignKey(
                "service.offering",
                models.PROTECT,
                editable=False,
            ),
        ),
        migrations.AlterField(
            "linkedcourse", "offering", models.ForeignKey("service.offering", models.PROTECT)
        ),
        migrations.RemoveField("profile", "section"),
        migrations.RemoveField("profile", "team"),
        migrations.RemoveField("sending", "is_paused"),
        migrations.DeleteModel("DummyStudent"),
        migrations.DeleteModel("Leaver"),
    ]

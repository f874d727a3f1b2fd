from django.apps.registry import Apps
from django.db import migrations


def queue_searches(apps: Apps, editor: object) -> None:
    attempts = apps.get_model("service", "Attempt")._default_manager
    has_a_failure = r'"status": *"(failed|too_slow)"'
    attempts.filter(status="graded", report_json__regex=has_a_failure).update(needs_search=True)


class Migration(migrations.Migration):
    # PostgreSQL cannot change rows and tables in one transaction, so this is a step of its own.
    dependencies = [("service", "0009_faulty_lines")]

    operations = [migrations.RunPython(queue_searches)]

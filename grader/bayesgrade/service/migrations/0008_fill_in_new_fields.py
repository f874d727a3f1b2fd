from django.apps.registry import Apps
from django.db import migrations


def fill_in(apps: Apps, editor: object) -> None:
    term, assignment, attempt, decision, query = (
        apps.get_model("service", name)._default_manager
        for name in ("Term", "Assignment", "Attempt", "Decision", "Query")
    )
    query.filter(answered__isnull=False).update(is_reply_read=True)
    # Whoever has set a due date has seen which time zone it is in.
    has_due_dates = assignment.filter(due__isnull=False).exists()
    (term.all() if has_due_dates else term.exclude(timezone="UTC")).update(is_zone_chosen=True)
    # A comment was about the latest upload at the time, though what was in that is not known.
    for comment in decision.filter(kind="comment", made__isnull=False):
        earlier = attempt.filter(
            student=comment.student_id, assignment=comment.assignment_id, received__lte=comment.made
        )
        if latest := earlier.order_by("pk").last():
            decision.filter(pk=comment.pk).update(attempt=latest, basis="unknown")


class Migration(migrations.Migration):
    # PostgreSQL cannot change rows and tables in one transaction, so this is a step of its own.
    dependencies = [("service", "0007_changes_to_confirm")]

    operations = [migrations.RunPython(fill_in)]

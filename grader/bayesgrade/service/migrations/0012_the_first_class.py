from typing import Any

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import migrations
from django.db.models import CharField, F, Value
from django.db.models.functions import Concat


def move_into_it(apps: Apps, editor: Any) -> None:
    def rows(name: str) -> Any:
        return apps.get_model("service", name)._default_manager

    people = apps.get_model("auth", "User")._default_manager
    if not (rows("Offering").exists() or rows("Assignment").exists() or people.exists()):
        return
    first = rows("Offering").first() or rows("Offering").create(address="first")
    is_paused = rows("Sending").filter(is_paused=True).exists()
    rows("Offering").update(is_home=True, is_sending_paused=is_paused)
    # Its key was chosen by hand, so PostgreSQL would give the same one to the next class.
    for statement in editor.connection.ops.sequence_reset_sql(no_style(), [type(first)]):
        editor.execute(statement)

    def key(field: str) -> Concat:
        return Concat(Value(f"{first.pk}/"), F(field), output_field=CharField())

    rows("Assignment").update(name=F("key"), offering=first)
    rows("Assignment").update(key=key("key"))
    for name in ("Attempt", "Column", "Decision", "Extension", "GroupMark", "Query"):
        rows(name).exclude(assignment=None).update(assignment=key("assignment"))
    for name in ("Extension", "LinkedCourse"):
        rows(name).update(offering=first)

    leavers, dummies = ({*rows(n).values_list("pk", flat=True)} for n in ("Leaver", "DummyStudent"))
    profiles = {own.pop("user"): own for own in rows("Profile").values("user", "section", "team")}
    for person in people.all():
        role = "instructor" if person.is_superuser else "marker"
        rows("Enrolment").create(
            user=person,
            offering=first,
            role=role if person.is_staff else "student",
            is_present=person.is_active,
            is_leaver=person.pk in leavers,
            is_dummy=person.pk in dummies,
            **profiles.get(person.pk, {}),
        )


class Migration(migrations.Migration):
    # PostgreSQL cannot change rows and tables in one transaction, so this is a step of its own.
    dependencies = [("service", "0011_classes")]

    operations = [migrations.RunPython(move_into_it)]

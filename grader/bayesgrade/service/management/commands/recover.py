from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from bayesgrade.service.people import give_role, invitation_link


class Command(BaseCommand):
    help = "Make someone an instructor again, and print a link that sets their password."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *arguments: Any, **options: Any) -> None:
        try:
            person = User.objects.filter(username__iexact=options["name"]).first()
        except DatabaseError:
            raise CommandError(f"No service has run in {settings.HOME}. Give its --home.") from None
        if not person:
            staff = User.objects.filter(is_staff=True).values_list("username", flat=True)
            raise CommandError(
                f"Nobody is called that. The staff are: {', '.join(staff) or 'nobody'}."
            )
        give_role(person, "instructor")
        person.is_active = True
        person.save()
        site = settings.PUBLIC_URL or "the service's address, followed by "
        self.stdout.write(
            f"{person.username} is an instructor. Set a password at {site}{invitation_link(person)}"
        )

from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from bayesgrade.service.models import STUDENT, Enrolment
from bayesgrade.service.people import invitation_link


class Command(BaseCommand):
    help = "Print a link that sets someone's password, whichever classes they are in."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *arguments: Any, **options: Any) -> None:
        self.stdout.write(link_for(account(options["name"])))


def account(name: str) -> User:
    try:
        person = User.objects.filter(username__iexact=name).first()
        staff = Enrolment.everywhere.exclude(role=STUDENT).values_list("user__username", flat=True)
        listed = ", ".join(sorted({*staff})) or "nobody"
    except DatabaseError:
        raise CommandError(f"No service has run in {settings.HOME}. Give its --home.") from None
    if not person:
        raise CommandError(f"Nobody is called that. The staff are: {listed}.")
    return person


def link_for(person: User) -> str:
    site = settings.PUBLIC_URL or "the service's address, followed by "
    return f"Set a password at {site}{invitation_link(person)}"

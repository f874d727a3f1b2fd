from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from bayesgrade.service.management.commands.invite import account, link_for
from bayesgrade.service.models import INSTRUCTOR, Offering, within
from bayesgrade.service.people import enrol


class Command(BaseCommand):
    help = "Make someone an instructor again, and print a link that sets their password."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("address", nargs="?", help="the class's, if it is not the home class")

    def handle(self, *arguments: Any, **options: Any) -> None:
        person, address = account(options["name"]), options["address"]
        offering = Offering.objects.filter(address=address).first() if address else Offering.home()
        if not offering:
            known = ", ".join(Offering.objects.values_list("address", flat=True))
            raise CommandError(f"No class has that address. They are: {known}.")
        with within(offering):
            enrol(person, role=INSTRUCTOR, is_present=True)
            self.stdout.write(f"{person.username} is an instructor. {link_for(person)}")

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from accounts.actors import SYSTEM
from accounts.selectors.people import accounts, one_called
from accounts.services.tokens import create_token


class Command(BaseCommand):
    help = "Print a new API token for an account."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = one_called(accounts(SYSTEM), username)
        if user is None:
            raise CommandError(f"There is no account called {username!r}.")
        self.stdout.write(create_token(actor=SYSTEM, user=user, name="Command line"))

from typing import Any

from django.core.management.base import BaseCommand, CommandError


class Command(BaseCommand):
    """In place of Django's, which knows nothing of roles and would end in a traceback."""

    help = "Not needed: `serve` prints a link that creates the first admin."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        raise CommandError(
            "Run `studyshelf serve`, which prints a link that creates the first admin. "
            "For an admin's forgotten password, run `studyshelf changepassword USERNAME`."
        )

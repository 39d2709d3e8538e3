from typing import Any

from django.core.management.base import BaseCommand

from accounts.actors import SYSTEM
from portal.upkeep.common_settings import adopt_settings


class Command(BaseCommand):
    help = "Make this host's file store, secret key and time zone those that every host must have. It moves no file."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        if changed := adopt_settings(actor=SYSTEM):
            self.stdout.write(
                f"Changed: {', '.join(changed)}. `studyshelf doctor` checks that no file is missing."
            )
        else:
            self.stdout.write("The portal has these settings already.")

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from portal.core.errors import Unavailable
from portal.upkeep.checks import WITH_DATABASE, WITHOUT_DATABASE, Check, Fault, check_database


class Command(BaseCommand):
    help = "Check the settings, broker, database, storage, jobs, search index and every file's checksum."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        serious = sum(self.report(name, check) for name, check in WITHOUT_DATABASE.items())
        if self.report("Database", check_database):
            raise CommandError("The other checks need the database.")
        if serious := serious + sum(self.report(name, check) for name, check in WITH_DATABASE.items()):
            raise CommandError(f"Faults to mend: {serious}.")

    def report(self, name: str, check: Check) -> int:
        """Returns how many serious faults it found."""
        try:
            faults = list(check())
        except Unavailable as error:
            faults = [Fault(f"Not checked. {error.message}", "Mend the store, then run this again.")]
        serious = sum(fault.is_serious for fault in faults)
        self.stdout.write(f"{'FAULT' if serious else 'note' if faults else 'ok':<6}{name}")
        for fault in faults:
            self.stdout.write(f"        {fault.what}\n        → {fault.remedy}")
        return serious

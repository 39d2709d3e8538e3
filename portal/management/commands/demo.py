from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError

from accounts.actors import SYSTEM
from accounts.selectors.people import accounts
from portal.management.commands import serve
from portal.supervisor import Supervisor


class Command(serve.Command):
    help = "Run the portal in a home of its own, filled with a made-up campus."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--reset", action="store_true", help="throw away what was done in the demo before"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.DEMO:
            raise CommandError("Run this as `studyshelf demo`, which gives it a home of its own.")
        super().handle(*args, host="127.0.0.1", only=None, workers=1, **options)

    def prepare(self, supervisor: Supervisor) -> None:
        if not accounts(SYSTEM).exists():
            self.stdout.write("Making up a campus…")
            if not supervisor.finish("demo campus", _make_up_a_campus):
                raise CommandError("The campus could not be made. Try `studyshelf demo --reset`.")

    def announce(self, address: str) -> None:
        self.stdout.write(f"The demo is at {address}/ (Ctrl-C stops it).")
        self.stdout.write("Sign in there with one click, as a student, a teacher or an admin.")


def _make_up_a_campus() -> None:
    from portal.demo.campus import fill  # Here, so that the portal's processes do not inherit it.

    fill()
    call_command("recompute", lists=False, verbosity=0)

import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from accounts.actors import SYSTEM
from accounts.services.passwords import LINK_COLUMNS, link_rows
from portal.core.tables import csv_lines
from portal.imports.plans import Outcome, Plan, guess_columns, read_whole
from portal.imports.roster_rows import COLUMNS, LIMITS, roster_table
from portal.imports.rosters import apply_roster, plan_roster


class Command(BaseCommand):
    help = "Add and update accounts from a roster, CSV or XLSX. A repeat changes nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--dry-run", action="store_true", help="show what each row would do, and do nothing"
        )
        parser.add_argument(
            "--suspend-leavers", action="store_true", help="suspend every student not in the file"
        )
        parser.add_argument(
            "--links", type=Path, metavar="FILE", help="write new users' password links to a new CSV"
        )
        parser.add_argument("--no-mail", action="store_true", help="do not email new users their links")

    def handle(self, *args: Any, file: Path, dry_run: bool, suspend_leavers: bool, **options: Any) -> None:
        whole = read_whole(file, file.name, COLUMNS, LIMITS)
        table = roster_table(whole, guess_columns(whole, COLUMNS))
        if table.ignored:
            self.stdout.write(f"Notice: these columns are ignored: {', '.join(table.ignored)}.")
        if dry_run:
            plan = plan_roster(actor=SYSTEM, table=table, suspend_leavers=suspend_leavers)
            self.report(plan, Outcome.ADD, Outcome.CHANGE, Outcome.SUSPEND, Outcome.REFUSE)
            self.stdout.write("This was a dry run: nothing was changed.")
        else:
            mail = settings.SENDS_MAIL and not settings.OIDC_ISSUER and not options["no_mail"]
            # If the links cannot be written, the accounts are not made.
            with transaction.atomic():
                applied = apply_roster(actor=SYSTEM, table=table, suspend_leavers=suspend_leavers, mail=mail)
                if applied.new_ids and options["links"]:
                    _write_links(options["links"], applied.new_ids)
            plan = applied.plan
            self.report(plan, Outcome.REFUSE)
            if applied.new_ids:
                self.tell_of_links(options["links"], mail)
        if refused := len(plan.having(Outcome.REFUSE)):
            raise CommandError(f"Rows refused: {refused:,}. Mend them, and import the file again.")

    def report(self, plan: Plan, *listed: Outcome) -> None:
        for line in plan.lines:
            if line.outcome in listed or line.has_warning:
                place = f"Row {line.row}" if line.row else "Not listed"
                self.stdout.write(
                    f"{place}, {line.subject[:150]}: {line.outcome.label}. {'; '.join(line.notes)}"
                )
        self.stdout.write(
            ", ".join(f"{outcome.label}: {count:,}" for outcome, count in plan.counts) or "No rows."
        )

    def tell_of_links(self, links: Path | None, mail: bool) -> None:
        if mail:
            self.stdout.write("New users with an address get a link to set a password while `serve` runs.")
        if links:
            self.stdout.write(f"Their links to set a password are in {links}. They work for three days.")
        elif not mail:
            self.stdout.write("New users have no password yet. Download their links under Manage, Accounts.")


def _write_links(path: Path, user_ids: list[int]) -> None:
    address = settings.PUBLIC_URL or "http://127.0.0.1:8000"
    rows = link_rows(actor=SYSTEM, user_ids=user_ids, address=address)
    try:
        # Each link opens an account, so only the file's owner may read it.
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            file.writelines(csv_lines(LINK_COLUMNS, rows))
    except OSError as error:
        raise CommandError(f"Nothing was imported, as {path} cannot be written: {error.strerror}.") from None

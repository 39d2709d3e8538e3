"""Planning and applying a catalogue: one resource a row, owned by whoever imports it."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.actors import SYSTEM, Actor, can, require, signed_in
from accounts.models import Permission
from portal.core import audit
from portal.core.errors import Invalid
from portal.core.models import SiteSettings
from portal.core.phrases import listed
from portal.core.tables import Limits, Table
from portal.folder.checking import details_in, subject_path
from portal.folder.layout import FILES
from portal.imports.plans import Line, Outcome, Plan, Wanted
from resources.models import Resource, Visibility
from resources.services.importing import IncomingResource, import_resources, import_subjects, pending_changes

LIMITS = Limits(rows=20_000)

COLUMNS = {
    key: Wanted(label, FILES["resources"].columns[key])
    for key, label in {
        "title": gettext_lazy("Title"),
        "description": gettext_lazy("Description"),
        "url": gettext_lazy("Link"),
        "subject": gettext_lazy("Subject"),
        "tags": gettext_lazy("Tags"),
        "type": gettext_lazy("Type"),
        "level": gettext_lazy("Level"),
        "language": gettext_lazy("Language"),
        "licence": gettext_lazy("Licence"),
        "id": gettext_lazy("The catalogue’s own id"),
    }.items()
}


def catalogue_table(whole: Table, chosen: Mapping[str, str]) -> Table:
    if "title" not in chosen:
        raise Invalid(_("Say which column holds the titles."))
    return whole.with_columns(chosen)


def plan_catalogue(*, actor: Actor, table: Table) -> Plan:
    return _plan(actor, table, add_subjects=False)


@transaction.atomic
def apply_catalogue(*, actor: Actor, table: Table, visibility: str) -> Plan:
    """`visibility` is for the new resources. Those already there keep their own."""
    if visibility not in Visibility.values:
        raise Invalid(_("Choose private, campus or public."), field="visibility")
    plan = _plan(actor, table, add_subjects=can(actor, Permission.MANAGE_PORTAL))
    owner = signed_in(actor).pk
    new = [IncomingResource(line.key, line.changes, owner, visibility) for line in plan.having(Outcome.ADD)]
    changed = [IncomingResource(line.key, line.changes) for line in plan.having(Outcome.CHANGE)]
    if new or changed:
        # As the system, because versions without an author are how the next import knows its own.
        import_resources(actor=SYSTEM, resources=new + changed)
        audit.record(
            actor, "catalogue.imported", table.name, **{kind.value: count for kind, count in plan.counts}
        )
    return plan


def _plan(actor: Actor, table: Table, *, add_subjects: bool) -> Plan:
    require(actor, Permission.MANAGE_RESOURCES)
    if SiteSettings.current().review_required:  # What is imported is published at once.
        require(actor, Permission.REVIEW)
    plan, paths = Plan([]), {}
    first_rows: dict[str, int] = {}
    for row, cells in table.records():
        line = Line(row, cells["title"][:300])
        plan.lines.append(line)
        try:
            details, unknown = details_in(cells)
            path = subject_path(cells.get("subject", ""))
        except Invalid as refusal:
            line.refuse(refusal, table)
            continue
        key = _import_id(cells.get("id", ""), details)
        if first_rows.setdefault(key, row) != row:
            line.notes.append(_("Repeats row %(row)d.") % {"row": first_rows[key]})
            continue
        line.key, line.changes, paths[key] = key, details, path
        for column in unknown:
            message = _("Column %(column)s: “%(value)s” is not known, and is left out.")
            line.notes.append(message % {"column": table.headers[column], "value": cells[column][:60]})

    subjects, _tally = import_subjects(actor=SYSTEM, paths=paths.values(), add=add_subjects)
    lines = [line for line in plan.lines if line.key]
    for line in lines:
        if path := paths[line.key]:
            _place(line, subjects.get(path), path[-1][0], may_add=can(actor, Permission.MANAGE_PORTAL))
    pending = pending_changes(actor=SYSTEM, details={line.key: line.changes for line in lines})
    for line in lines:
        if line.key not in pending:
            line.outcome = Outcome.ADD
        elif pending[line.key]:
            line.outcome = Outcome.CHANGE
            fields: list[Any] = [Resource._meta.get_field(name) for name in pending[line.key]]
            line.notes.append(_("Changes: %(fields)s") % {"fields": listed(f.verbose_name for f in fields)})
    return plan


def _place(line: Line, subject_id: int | None, name: str, *, may_add: bool) -> None:
    if subject_id:
        line.changes["subject_id"] = subject_id
    elif may_add:
        line.changes["subject_id"] = 0  # Only in a preview: it differs from every subject that exists.
        line.notes.append(_("New subject: %(name)s") % {"name": name})
    else:
        line.notes.append(_("There is no subject “%(name)s”, and your role cannot add one.") % {"name": name})


def _import_id(own_id: str, details: Mapping[str, Any]) -> str:
    """The title is part of it, since different catalogues, and even one, use the same ids for different things."""
    identity = json.dumps([details["title"], own_id or details.get("url", "")])
    return f"catalogue-{hashlib.sha256(identity.encode()).hexdigest()[:24]}"

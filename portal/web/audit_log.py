"""The audit log's page and its export."""

import json
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.timezone import localtime
from django.utils.translation import gettext_lazy as _

from accounts.selectors.audit import audit_entries
from portal.core.web.replies import csv_download, page_of
from portal.web.audit_actions import GROUPS, LABELS


def _day(label: Any) -> forms.DateField:
    limits = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2999, 1, 1))]
    return forms.DateField(
        label=label, required=False, validators=limits, widget=forms.DateInput({"type": "date"})
    )


class AuditFilterForm(forms.Form):
    q = forms.CharField(label=_("Who or what"), required=False, max_length=200)
    kind = forms.ChoiceField(
        label=_("Kind"),
        required=False,
        choices=[("", _("Everything")), *((key, group[0]) for key, group in GROUPS.items())],
    )
    since = _day(_("From"))
    until = _day(_("To"))

    def filters(self) -> dict[str, Any]:
        self.is_valid()
        chosen = self.cleaned_data
        actions = tuple(GROUPS[chosen["kind"]][1]) if chosen.get("kind") else ()
        return {
            "matching": chosen.get("q", ""),
            "actions": actions,
            "since": chosen.get("since"),
            "until": chosen.get("until"),
        }


def audit_log(request: HttpRequest) -> HttpResponse:
    form = AuditFilterForm(request.GET)
    page = page_of(request, audit_entries(request.user, **form.filters()), 50)
    rows = [(entry, LABELS.get(entry.action, entry.action)) for entry in page]
    return render(request, "manage/audit_log.html", {"form": form, "page": page, "rows": rows})


def export(request: HttpRequest) -> HttpResponse:
    entries = audit_entries(request.user, **AuditFilterForm(request.GET).filters())
    rows = (
        (
            localtime(e.time).isoformat(timespec="seconds"),
            e.actor,
            e.action,
            e.target,
            json.dumps(e.details, ensure_ascii=False),
        )
        for e in entries.iterator()
    )
    return csv_download("audit-log.csv", ["time", "actor", "action", "target", "details"], rows)

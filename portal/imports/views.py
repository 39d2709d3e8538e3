"""Upload a table, preview it, and import it."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actors import require
from accounts.models import Permission
from accounts.web.managing import links_file
from portal.core.tables import Limits, Table
from portal.core.web.forms import cleaned, posted, refusals_shown_in
from portal.core.web.replies import page_of
from portal.imports import catalogues, held, roster_rows
from portal.imports.forms import CatalogueForm, NewAccountsForm, RosterForm, UploadForm
from portal.imports.plans import Outcome, Plan, Wanted, guess_columns, read_whole
from portal.imports.rosters import apply_roster, plan_roster
from portal.imports.welcome import newcomers
from resources.models import Visibility


@never_cache
def roster(request: HttpRequest) -> HttpResponse:
    require(request.user, Permission.MANAGE_ACCOUNTS)
    template, wanted, limits = "imports/roster.html", roster_rows.COLUMNS, roster_rows.LIMITS
    if "upload" not in request.GET:
        # With campus sign-in, people need no password here.
        return _upload(request, template, wanted, limits, {} if settings.OIDC_ISSUER else {"mail": "on"})
    whole = _held_table(request, wanted, limits)
    form = RosterForm(request.GET, whole, wanted)
    if form.is_valid():
        with refusals_shown_in(form):
            table, leavers = (
                roster_rows.roster_table(whole, form.chosen()),
                form.cleaned_data["suspend_leavers"],
            )
            if request.method != "POST":
                plan = plan_roster(actor=request.user, table=table, suspend_leavers=leavers)
                return _preview(request, template, form, table, plan)
            mail = form.cleaned_data.get("mail", False)
            applied = apply_roster(actor=request.user, table=table, suspend_leavers=leavers, mail=mail)
            return _done(request, template, applied.plan, new_ids=applied.new_ids, mailed=mail)
    return render(request, template, {"form": form})


@never_cache
def catalogue(request: HttpRequest) -> HttpResponse:
    require(request.user, Permission.MANAGE_RESOURCES)
    template, wanted, limits = "imports/catalogue.html", catalogues.COLUMNS, catalogues.LIMITS
    if "upload" not in request.GET:
        return _upload(request, template, wanted, limits, {"visibility": Visibility.CAMPUS.value})
    whole = _held_table(request, wanted, limits)
    form = CatalogueForm(request.GET, whole, wanted)
    if form.is_valid():
        with refusals_shown_in(form):
            table, visibility = (
                catalogues.catalogue_table(whole, form.chosen()),
                form.cleaned_data["visibility"],
            )
            if request.method != "POST":
                return _preview(
                    request, template, form, table, catalogues.plan_catalogue(actor=request.user, table=table)
                )
            plan = catalogues.apply_catalogue(actor=request.user, table=table, visibility=visibility)
            return _done(request, template, plan)
    return render(request, template, {"form": form})


@require_POST
def roster_links(request: HttpRequest) -> HttpResponse:
    return links_file(request, newcomers(request.user, **cleaned(NewAccountsForm(request.POST))))


def _upload(
    request: HttpRequest,
    template: str,
    wanted: Mapping[str, Wanted],
    limits: Limits,
    options: Mapping[str, str],
) -> HttpResponse:
    form = UploadForm(**posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            file = form.cleaned_data["file"]
            guessed = guess_columns(read_whole(file, file.name, wanted, limits), wanted)
            query = {"upload": held.hold(request.user, file), "file": file.name, **guessed, **options}
            return redirect(f"{request.path}?{urlencode(query)}")
    return render(request, template, {"upload_form": form, "limits": limits})


def _held_table(request: HttpRequest, wanted: Mapping[str, Wanted], limits: Limits) -> Table:
    return read_whole(
        held.open_held(request.user, request.GET["upload"]), request.GET.get("file", ""), wanted, limits
    )


def _preview(request: HttpRequest, template: str, form: forms.Form, table: Table, plan: Plan) -> HttpResponse:
    """It opens on the outcome that most needs a look."""
    outcomes = [outcome for outcome, _count in plan.counts] or [Outcome.ADD]
    shown = next((outcome for outcome in outcomes if outcome == request.GET.get("show")), outcomes[0])
    page = page_of(request, plan.having(shown), 50)
    context = {"form": form, "plan": plan, "shown": shown, "page": page, "ignored": table.ignored}
    return render(request, template, context)


def _done(request: HttpRequest, template: str, plan: Plan, **context: Any) -> HttpResponse:
    held.release(request.user, request.GET["upload"])
    return render(request, template, {"done": plan, **context})

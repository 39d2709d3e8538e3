"""Admins' pages for accounts and the portal's settings."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actors import require
from accounts.models import Permission
from accounts.selectors.people import accounts, get_account
from accounts.selectors.roles import roles
from accounts.services.accounts import change_account, change_standing, create_account
from accounts.services.passwords import LINK_COLUMNS, link_rows, password_link
from accounts.services.setup import change_branding, change_site_settings
from accounts.web.forms import (
    AccountChangeForm,
    AccountFilterForm,
    AccountForm,
    BrandingForm,
    SiteSettingsForm,
)
from portal.core.branding.current import refreshed
from portal.core.models import SiteSettings
from portal.core.web.forms import cleaned, posted, posted_ids, refusals_shown_in
from portal.core.web.replies import back, csv_download, page_of


def account_list(request: HttpRequest) -> HttpResponse:
    form = AccountFilterForm(request.GET)
    page = page_of(request, accounts(request.user, **form.filters()), 50)
    return render(
        request, "accounts/manage/list.html", {"page": page, "form": form, "roles": roles(request.user)}
    )


@require_POST
def change_many(request: HttpRequest) -> HttpResponse:
    """Acts on the ticked accounts or, with "everyone", on all that the list's filters match."""
    form = AccountFilterForm(request.GET)
    cleaned(form)  # A filter that is passed over, such as a role since deleted, would widen "everyone".
    chosen = accounts(request.user, **form.filters())
    if "everyone" not in request.POST:
        chosen = chosen.filter(pk__in=posted_ids(request, "account"))
    action, _colon, role = request.POST.get("action", "").partition(":")
    ids = chosen.values_list("pk", flat=True)
    if not chosen.exists() or action not in ("links", "role", "suspend", "lift"):
        messages.error(request, _("Tick some accounts, and choose what to do with them."))
    elif action == "links":
        return links_file(request, ids)
    else:
        standing: dict[str, Any] = {"role": role} if action == "role" else {"is_active": action == "lift"}
        count = len(change_standing(actor=request.user, user_ids=ids, **standing))
        text = ngettext("%(count)d account was changed.", "%(count)d accounts were changed.", count)
        messages.success(request, text % {"count": count})
    return back(request, reverse("accounts:list"))


def links_file(request: HttpRequest, user_ids: QuerySet) -> HttpResponse:
    rows = link_rows(actor=request.user, user_ids=user_ids, address=request.build_absolute_uri("/"))
    return csv_download("password-links.csv", LINK_COLUMNS, rows)


def new_account(request: HttpRequest) -> HttpResponse:
    require(request.user, Permission.MANAGE_ACCOUNTS)
    form = AccountForm(**posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            created = create_account(actor=request.user, **form.cleaned_data)
            messages.success(request, _("The account is created. Give its owner a link to set a password."))
            return redirect("accounts:account", created.pk)
    return render(request, "accounts/manage/new.html", {"form": form})


def account(request: HttpRequest, user_id: int) -> HttpResponse:
    shown = get_account(request.user, user_id)
    form = AccountChangeForm(shown, **posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            change_account(actor=request.user, user_id=user_id, **form.cleaned_data)
            messages.success(request, _("The account is saved."))
            return redirect("accounts:account", user_id)
    return render(request, "accounts/manage/account.html", {"account": shown, "form": form})


@require_POST
def suspend(request: HttpRequest, user_id: int) -> HttpResponse:
    change_account(actor=request.user, user_id=user_id, is_active="lift" in request.POST)
    return redirect("accounts:account", user_id)


@require_POST
@never_cache
def make_password_link(request: HttpRequest, user_id: int) -> HttpResponse:
    link = request.build_absolute_uri(password_link(actor=request.user, user_id=user_id))
    context = {"account": get_account(request.user, user_id), "link": link}
    return render(request, "accounts/manage/password_link.html", context)


def site_settings(request: HttpRequest) -> HttpResponse:
    require(request.user, Permission.MANAGE_PORTAL)
    is_branding = "branding" in request.POST
    form = SiteSettingsForm(**{} if is_branding else posted(request), instance=SiteSettings.current())
    # Read afresh, so that the admin sees a change at once, whichever process answers.
    branding_form = BrandingForm(refreshed(), **posted(request) if is_branding else {})
    for sent, change in ((form, change_site_settings), (branding_form, change_branding)):
        if sent.is_valid():
            with refusals_shown_in(sent):
                change(actor=request.user, **sent.cleaned_data)
                messages.success(request, _("The settings are saved."))
                return redirect("accounts:site_settings")
    return render(request, "accounts/manage/settings.html", {"form": form, "branding_form": branding_form})

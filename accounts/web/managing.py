"""Admins' pages for accounts and the portal's settings."""

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actors import require
from accounts.models import Permission
from accounts.selectors.people import accounts, get_account
from accounts.services.accounts import change_account, create_account
from accounts.services.passwords import password_link
from accounts.services.setup import change_site_settings
from accounts.web.forms import AccountForm, SiteSettingsForm
from portal.core.models import SiteSettings
from portal.core.web.forms import posted, refusals_shown_in
from portal.core.web.replies import page_of


def account_list(request: HttpRequest) -> HttpResponse:
    page = page_of(request, accounts(request.user, request.GET.get("q", "")), 50)
    return render(request, "accounts/manage/list.html", {"page": page})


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
    form = AccountForm(**posted(request), initial=model_to_dict(shown, AccountForm.base_fields))
    del form.fields["username"]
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
    form = SiteSettingsForm(**posted(request), instance=SiteSettings.current())
    if form.is_valid():
        change_site_settings(actor=request.user, **form.cleaned_data)
        messages.success(request, _("The settings are saved."))
        return redirect("accounts:site_settings")
    return render(request, "accounts/manage/settings.html", {"form": form})

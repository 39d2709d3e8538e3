"""Pages for downloading and erasing an account's data: one's own, or anyone's for an admin."""

from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from accounts.actors import signed_in
from accounts.models import User
from accounts.services.accounts import managed_account
from portal.core.models import SiteSettings
from portal.core.web.forms import posted, refusals_shown_in
from portal.privacy import erase_account, personal_data


class ErasureForm(forms.Form):
    heir = forms.CharField(label=_("Username of the teacher who gets its resources"), max_length=150)
    confirmation = forms.CharField(max_length=150, widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, account: User, **options: object) -> None:
        super().__init__(**options)  # type: ignore[arg-type]
        self.username = account.username
        self.fields["confirmation"].label = _("To confirm, type “%(username)s”") % {"username": self.username}
        if not account.resources.filter(trashed_at=None).exists():
            del self.fields["heir"]

    def clean_confirmation(self) -> None:
        if self.cleaned_data["confirmation"] != self.username:
            raise forms.ValidationError(_("That is not the account’s username."))


def own_data(request: HttpRequest) -> HttpResponse:
    return _page(request, signed_in(request.user), "accounts/own_data.html")


def account_data(request: HttpRequest, user_id: int) -> HttpResponse:
    return _page(request, managed_account(request.user, user_id), "accounts/manage/data.html")


@require_POST
def download(request: HttpRequest, user_id: int) -> HttpResponse:
    return JsonResponse(
        personal_data(actor=request.user, user_id=user_id),
        json_dumps_params={"ensure_ascii": False, "indent": 1},
        headers={"Content-Disposition": 'attachment; filename="studyshelf-data.json"'},
    )


def _page(request: HttpRequest, account: User, template: str) -> HttpResponse:
    form = ErasureForm(account, **posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            erase_account(actor=request.user, user_id=account.pk, heir=form.cleaned_data.get("heir", ""))
            if is_own := account.pk == request.user.pk:
                logout(request)
            messages.success(request, _("The account and its data are erased."))
            return redirect("accounts:sign_in" if is_own else "accounts:list")
    context = {"account": account, "form": form, "retention_days": SiteSettings.current().retention_days}
    return render(request, template, context)

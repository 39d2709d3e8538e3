"""A person's own profile, password and API tokens."""

from django.contrib import messages
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.actors import signed_in
from accounts.selectors.people import tokens_of
from accounts.services.accounts import change_profile
from accounts.services.tokens import create_token, revoke_token
from accounts.web.forms import ChangePasswordForm, ProfileForm, TokenForm
from portal.core.web.forms import posted, refusals_shown_in


def profile(request: HttpRequest) -> HttpResponse:
    form = ProfileForm(
        **posted(request), initial=model_to_dict(signed_in(request.user), ProfileForm.base_fields)
    )
    if form.is_valid():
        with refusals_shown_in(form):
            change_profile(actor=request.user, **form.cleaned_data)
            messages.success(request, _("Your profile is saved."))
            return redirect("accounts:profile")
    return render(request, "accounts/profile.html", {"form": form})


class ChangePassword(SuccessMessageMixin, PasswordChangeView):
    form_class = ChangePasswordForm
    template_name = "accounts/change_password.html"
    success_url = reverse_lazy("accounts:profile")
    success_message = _("Your password is changed. Your other devices are signed out.")


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    form, secret = TokenForm(**posted(request)), None
    if form.is_valid():
        secret = create_token(actor=request.user, user=signed_in(request.user), **form.cleaned_data)
        form = TokenForm()
    return render(
        request, "accounts/tokens.html", {"form": form, "secret": secret, "tokens": tokens_of(request.user)}
    )


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(actor=request.user, token_id=token_id)
    messages.success(request, _("The token no longer works."))
    return redirect("accounts:tokens")

"""Ways in: signing in, creating an account, and a forgotten password."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from accounts.services.accounts import register
from accounts.services.first_admin import create_first_admin, is_setup_code
from accounts.services.passwords import ask_for_password_link
from accounts.web.forms import EmailForm, NewAccountForm, NewPasswordForm, SignInForm
from portal.core.models import SiteSettings
from portal.core.rates import limit_rate
from portal.core.web.forms import posted, refusals_shown_in

# The provider's own session outlasts ours, and would let the next person at this browser straight back in.
HAS_SIGNED_OUT = "has_signed_out"


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    extra_context = {
        "portal_settings": SiteSettings.current,
        "has_campus_sign_in": lambda: settings.OIDC_ISSUER,
    }


class SignOut(auth_views.LogoutView):
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = super().post(request, *args, **kwargs)
        if settings.OIDC_ISSUER:
            request.session[HAS_SIGNED_OUT] = True
        return response


class SetPassword(SuccessMessageMixin, auth_views.PasswordResetConfirmView):
    form_class = NewPasswordForm
    template_name = "accounts/set_password.html"
    success_url = reverse_lazy("accounts:sign_in")
    success_message = _("Your password is set. You can sign in with it now.")


def start_session(request: HttpRequest, user: User) -> None:
    login(request, user, backend="accounts.web.authentication.PasswordBackend")


@login_not_required
def create_account(request: HttpRequest) -> HttpResponse:
    form = NewAccountForm(**posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            limit_rate("register", request.META["REMOTE_ADDR"], most=60)
            start_session(request, register(**form.cleaned_data))
            return redirect("/")
    is_open = SiteSettings.current().registration_open
    return render(
        request, "accounts/register.html", {"form": form, "is_open": is_open}, status=200 if is_open else 403
    )


@login_not_required
def first_admin(request: HttpRequest, code: str) -> HttpResponse:
    if not is_setup_code(code):
        return render(request, "accounts/first_admin.html", status=404)
    form = NewAccountForm(**posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            start_session(request, create_first_admin(code=code, **form.cleaned_data))
            messages.success(request, _("Welcome. Your account is ready."))
            return redirect("manage")
    return render(request, "accounts/first_admin.html", {"form": form})


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = EmailForm(**posted(request))
    if settings.SENDS_MAIL and form.is_valid():
        with refusals_shown_in(form):
            limit_rate("forgot password", request.META["REMOTE_ADDR"], most=60)
            ask_for_password_link(**form.cleaned_data)
            messages.success(request, _("If an account has that address, a link is on its way to it."))
            return redirect("accounts:sign_in")
    return render(request, "accounts/forgot_password.html", {"form": form, "sends_mail": settings.SENDS_MAIL})

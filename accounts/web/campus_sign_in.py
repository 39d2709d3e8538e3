"""OpenID Connect. django-allauth speaks the protocol; which account that leads to is our service's decision."""

import logging
from typing import Any, NoReturn

from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import re_path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.actors import SYSTEM
from accounts.models import User
from accounts.services.identities import account_for_identity
from accounts.web.signing_in import HAS_SIGNED_OUT, start_session
from portal.core.errors import DomainError

logger = logging.getLogger(__name__)


class Adapter(DefaultSocialAccountAdapter):
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: Any) -> User:
        return sociallogin.user

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        token, info = (sociallogin.account.extra_data.get(part, {}) for part in ("id_token", "userinfo"))
        # allauth compares the issuer only with the one that the provider's own description names.
        if (issuer := token.get("iss", "")).rstrip("/") != settings.OIDC_ISSUER:
            self.on_authentication_error(request, sociallogin.provider, exception=f"the issuer is {issuer!r}")
        # OpenID Connect Core 5.3.2: the two must speak of the same person.
        if token.get("sub") != info.get("sub"):
            self.on_authentication_error(request, sociallogin.provider, exception="the subjects differ")
        # An address counts as verified only where the same answer says so.
        claims = token | ({"email_verified": False} if "email" in info else {}) | info
        try:
            start_session(request, account_for_identity(actor=SYSTEM, claims=claims))
        except DomainError as refusal:
            raise ImmediateHttpResponse(_refused(request, refusal.message)) from None
        raise ImmediateHttpResponse(redirect(sociallogin.get_redirect_url(request) or "/"))

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: Any = None,
        exception: Any = None,
        extra_context: Any = None,
    ) -> NoReturn:
        raise ImmediateHttpResponse(_failed(request, exception or request.GET.get("error") or error))


@login_not_required
@require_POST
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    asked = {"prompt": "login"} if request.session.get(HAS_SIGNED_OUT) else {}
    provider = Adapter(request).get_provider(request, provider_id)
    try:
        return provider.redirect(
            request, AuthProcess.LOGIN, get_next_redirect_url(request), auth_params=asked
        )
    except ImmediateHttpResponse as failure:
        return failure.response


def _failed(request: HttpRequest, cause: object) -> HttpResponse:
    logger.warning("Campus sign-in failed: %r", cause)
    return _refused(request, _("Signing in through your campus did not work. Try again, or tell an admin."))


def _refused(request: HttpRequest, message: str) -> HttpResponse:
    messages.error(request, message)
    return redirect("accounts:sign_in")


urlpatterns = [
    re_path("^(?P<provider_id>campus)/$", start, name="openid_connect_login"),
    re_path("^(?P<provider_id>campus)/callback/$", views.callback, name="openid_connect_callback"),
]

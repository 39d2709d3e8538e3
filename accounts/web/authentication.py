"""How a request is tied to an account."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from accounts.models import User
from accounts.selectors.signed_in import account_of
from accounts.services.tokens import holder_of


class PasswordBackend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return account_of(user_id).first()


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := holder_of(key):
            return user, None
        raise AuthenticationFailed(_("This token is unknown, has expired or was revoked."))


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "bearerAuth"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.actors import signed_in
from accounts.models import Permission, Token, User
from accounts.selectors.people import STATUSES, accounts, get_account, people, tokens_of
from accounts.selectors.roles import roles
from accounts.services.accounts import change_account, change_profile, create_account
from accounts.services.passwords import password_link
from accounts.services.tokens import create_token, revoke_token
from portal.core.web.api import checked, paged


class PersonSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")


class MeSerializer(serializers.ModelSerializer):
    role = serializers.CharField(source="role_id", read_only=True)

    class Meta:
        model = User
        fields = ["id", "username", "name", "email", "role", "major", "year", "shares_likes"]
        read_only_fields = ["username", "email"]


class AccountSerializer(serializers.ModelSerializer):
    role = serializers.CharField(source="role_id", read_only=True)

    class Meta:
        model = User
        fields = [
            "id",
            "username",
            "name",
            "email",
            "role",
            "major",
            "year",
            "is_active",
            "is_self_registered",
            "joined_at",
            "last_login",
        ]


class NewAccountSerializer(serializers.ModelSerializer):
    username = serializers.CharField(max_length=150)
    role = serializers.CharField(required=False)

    class Meta:
        model = User
        fields = ["username", "name", "email", "role", "major", "year"]


class AccountChangeSerializer(serializers.ModelSerializer):
    role = serializers.CharField(required=False)

    class Meta:
        model = User
        fields = ["name", "email", "role", "major", "year", "is_active", "is_self_registered"]


class AccountQuerySerializer(serializers.Serializer):
    q = serializers.CharField(source="matching", required=False, allow_blank=True)
    role = serializers.CharField(required=False)
    status = serializers.ChoiceField(list(STATUSES), required=False)


class RoleSerializer(serializers.Serializer):
    name = serializers.CharField()
    permissions = serializers.ListField(child=serializers.ChoiceField(Permission.choices))
    holders = serializers.IntegerField()


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = Token
        fields = ["id", "name", "created_at", "expires_at"]
        read_only_fields = ["created_at", "expires_at"]


class Me(APIView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        """The account that the token belongs to."""
        return Response(MeSerializer(request.user).data)

    @extend_schema(request=MeSerializer, responses=MeSerializer)
    def patch(self, request: Request) -> Response:
        changed = change_profile(actor=request.user, **checked(MeSerializer, request.data, partial=True))
        return Response(MeSerializer(changed).data)


class Tokens(GenericAPIView):
    @extend_schema(responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return paged(request, tokens_of(request.user), TokenSerializer)

    @extend_schema(
        request=TokenSerializer,
        responses={201: inline_serializer("Secret", {"token": serializers.CharField()})},
    )
    def post(self, request: Request) -> Response:
        """A new token, which is shown only this once."""
        given = checked(TokenSerializer, request.data)
        return Response(
            {"token": create_token(actor=request.user, user=signed_in(request.user), **given)}, status=201
        )


class OneToken(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        revoke_token(actor=request.user, token_id=token_id)
        return Response(status=204)


class People(GenericAPIView):
    @extend_schema(parameters=[OpenApiParameter("q")], responses=PersonSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Find people by name or username, to share with or to trust."""
        return paged(request, people(request.user, request.query_params.get("q", "")), PersonSerializer)


class Accounts(GenericAPIView):
    @extend_schema(parameters=[AccountQuerySerializer], responses=AccountSerializer(many=True))
    def get(self, request: Request) -> Response:
        query = checked(AccountQuerySerializer, request.query_params)
        return paged(request, accounts(request.user, **query), AccountSerializer)

    @extend_schema(request=NewAccountSerializer, responses={201: AccountSerializer})
    def post(self, request: Request) -> Response:
        """An account without a password; its owner sets one through a link."""
        created = create_account(actor=request.user, **checked(NewAccountSerializer, request.data))
        return Response(AccountSerializer(created).data, status=201)


class OneAccount(APIView):
    @extend_schema(responses=AccountSerializer)
    def get(self, request: Request, user_id: int) -> Response:
        return Response(AccountSerializer(get_account(request.user, user_id)).data)

    @extend_schema(request=AccountChangeSerializer, responses=AccountSerializer)
    def patch(self, request: Request, user_id: int) -> Response:
        """`is_active: false` suspends it."""
        changes = checked(AccountChangeSerializer, request.data, partial=True)
        return Response(
            AccountSerializer(change_account(actor=request.user, user_id=user_id, **changes)).data
        )


class PasswordLink(APIView):
    @extend_schema(
        request=None, responses=inline_serializer("PasswordLink", {"link": serializers.URLField()})
    )
    def post(self, request: Request, user_id: int) -> Response:
        """A link that sets the account's password once, within three days."""
        return Response(
            {"link": request.build_absolute_uri(password_link(actor=request.user, user_id=user_id))}
        )


class Roles(GenericAPIView):
    @extend_schema(responses=RoleSerializer(many=True))
    def get(self, request: Request) -> Response:
        return paged(request, roles(request.user), RoleSerializer)


urlpatterns = [
    path("me/", Me.as_view(), name="me"),
    path("me/tokens/", Tokens.as_view(), name="tokens"),
    path("me/tokens/<id:token_id>/", OneToken.as_view(), name="token"),
    path("people/", People.as_view(), name="people"),
    path("accounts/", Accounts.as_view(), name="accounts"),
    path("accounts/<id:user_id>/", OneAccount.as_view(), name="account"),
    path("accounts/<id:user_id>/password-link/", PasswordLink.as_view(), name="password_link"),
    path("roles/", Roles.as_view(), name="roles"),
]

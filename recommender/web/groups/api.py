"""Trust and study groups."""

from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.selectors.groups import get_group, invitations_from, invitations_to, own_groups, with_members
from accounts.selectors.trust import suggested_people, trusted_people
from accounts.services import groups
from accounts.services.trust import set_trust
from accounts.web.api import PersonSerializer
from portal.core.web.api import Pages, checked, paged
from recommender.selectors.group_lists import shared_plan, with_votes
from recommender.services.group_lists import group_list
from recommender.services.group_plans import plan_resource, unplan_resource, vote
from recommender.web.groups import serializers as s

NOTHING = {204: None}


def _whole(request: Request, group_id: int, status: int = 200) -> Response:
    return Response(s.GroupSerializer(get_group(request.user, group_id)).data, status=status)


class Trusted(GenericAPIView):
    @extend_schema(responses=PersonSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The people whom you trust. Nobody else can read this."""
        return paged(request, trusted_people(request.user), PersonSerializer)


class TrustSuggestions(APIView):
    @extend_schema(responses=s.TrustSuggestionsSerializer)
    def get(self, request: Request) -> Response:
        return Response(s.TrustSuggestionsSerializer(suggested_people(request.user)).data)


class OneTrusted(APIView):
    @extend_schema(request=None, responses=NOTHING)
    def put(self, request: Request, user_id: int) -> Response:
        set_trust(actor=request.user, user_id=user_id, on=True)
        return Response(status=204)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, user_id: int) -> Response:
        set_trust(actor=request.user, user_id=user_id, on=False)
        return Response(status=204)


class Groups(GenericAPIView):
    @extend_schema(responses=s.GroupSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The study groups that you are in."""
        return paged(request, with_members(own_groups(request.user)), s.GroupSerializer)

    @extend_schema(request=s.NewGroupSerializer, responses={201: s.GroupSerializer})
    def post(self, request: Request) -> Response:
        group = groups.create_group(actor=request.user, **checked(s.NewGroupSerializer, request.data))
        return _whole(request, group.pk, 201)


class OneGroup(APIView):
    @extend_schema(responses=s.GroupSerializer)
    def get(self, request: Request, group_id: int) -> Response:
        return _whole(request, group_id)

    @extend_schema(request=s.GroupChangeSerializer, responses=s.GroupSerializer)
    def patch(self, request: Request, group_id: int) -> Response:
        changes = checked(s.GroupChangeSerializer, request.data, partial=True)
        groups.change_group(actor=request.user, group_id=group_id, **changes)
        return _whole(request, group_id)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, group_id: int) -> Response:
        groups.delete_group(actor=request.user, group_id=group_id)
        return Response(status=204)


class Owner(APIView):
    @extend_schema(request=s.GroupPersonSerializer, responses=s.GroupSerializer)
    def put(self, request: Request, group_id: int) -> Response:
        """Hand the group over to another member."""
        groups.hand_over_group(
            actor=request.user, group_id=group_id, **checked(s.GroupPersonSerializer, request.data)
        )
        return _whole(request, group_id)


class Member(APIView):
    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, group_id: int, user_id: int) -> Response:
        """Remove a member or, with your own id, leave."""
        groups.remove_member(actor=request.user, group_id=group_id, user_id=user_id)
        return Response(status=204)


class Invitations(GenericAPIView):
    @extend_schema(responses=s.InvitationSerializer(many=True))
    def get(self, request: Request, group_id: int) -> Response:
        waiting = invitations_from(request.user, get_group(request.user, group_id))
        return paged(request, waiting, s.InvitationSerializer)

    @extend_schema(request=s.GroupPersonSerializer, responses={201: s.InvitationSerializer})
    def post(self, request: Request, group_id: int) -> Response:
        sent = groups.invite(
            actor=request.user, group_id=group_id, **checked(s.GroupPersonSerializer, request.data)
        )
        return Response(s.InvitationSerializer(sent).data, status=201)


class OneInvitation(APIView):
    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, group_id: int, user_id: int) -> Response:
        groups.withdraw_invitation(actor=request.user, group_id=group_id, user_id=user_id)
        return Response(status=204)


class OwnInvitations(GenericAPIView):
    @extend_schema(responses=s.InvitationSerializer(many=True))
    def get(self, request: Request) -> Response:
        return paged(request, invitations_to(request.user), s.InvitationSerializer)


class Answer(APIView):
    @extend_schema(request=s.InvitationAnswerSerializer, responses=NOTHING)
    def post(self, request: Request, group_id: int) -> Response:
        """Accept or decline your invitation to this group."""
        given = checked(s.InvitationAnswerSerializer, request.data)
        groups.answer_invitation(actor=request.user, group_id=group_id, **given)
        return Response(status=204)


class List(GenericAPIView):
    @extend_schema(responses=s.ListedSerializer(many=True))
    def get(self, request: Request, group_id: int) -> Response:
        """The group's list: only what every member may see, those with most votes first."""
        group, pages = get_group(request.user, group_id), Pages()
        ids = pages.paginate_queryset(group_list(actor=request.user, group=group), request) or []
        return pages.get_paginated_response(
            s.ListedSerializer(with_votes(request.user, group, ids), many=True).data
        )


class OwnVote(APIView):
    @extend_schema(request=s.VoteSerializer, responses=NOTHING)
    def put(self, request: Request, group_id: int, resource_id: int) -> Response:
        """1 is for, -1 against, and 0 takes your vote back."""
        vote(
            actor=request.user,
            group_id=group_id,
            resource_id=resource_id,
            **checked(s.VoteSerializer, request.data),
        )
        return Response(status=204)


class Plan(GenericAPIView):
    @extend_schema(responses=s.PlanItemSerializer(many=True))
    def get(self, request: Request, group_id: int) -> Response:
        return paged(
            request, shared_plan(request.user, get_group(request.user, group_id)), s.PlanItemSerializer
        )


class Planned(APIView):
    @extend_schema(request=s.PlanningSerializer, responses=NOTHING)
    def put(self, request: Request, group_id: int, resource_id: int) -> Response:
        """Put it in the shared plan, or tick it off there."""
        given = checked(s.PlanningSerializer, request.data, partial=True)
        plan_resource(actor=request.user, group_id=group_id, resource_id=resource_id, **given)
        return Response(status=204)

    @extend_schema(responses=NOTHING)
    def delete(self, request: Request, group_id: int, resource_id: int) -> Response:
        unplan_resource(actor=request.user, group_id=group_id, resource_id=resource_id)
        return Response(status=204)

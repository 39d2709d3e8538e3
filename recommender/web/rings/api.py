"""The moderators' queue."""

from drf_spectacular.utils import extend_schema
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.core.web.api import checked, paged
from recommender.selectors.rings import get_ring, ring_members, rings
from recommender.services.rings import clear_ring_member, decide_ring, request_screening
from recommender.web.rings import serializers as s


class Rings(GenericAPIView):
    @extend_schema(parameters=[s.RingQuerySerializer], responses=s.RingSerializer(many=True))
    def get(self, request: Request) -> Response:
        return paged(
            request,
            rings(request.user, **checked(s.RingQuerySerializer, request.query_params)),
            s.RingSerializer,
        )


class Check(APIView):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request) -> Response:
        """Have the workers screen the accounts now."""
        request_screening(actor=request.user)
        return Response(status=202)


class OneRing(APIView):
    @extend_schema(responses=s.WholeRingSerializer)
    def get(self, request: Request, ring_id: int) -> Response:
        return Response(s.WholeRingSerializer(get_ring(request.user, ring_id)).data)

    @extend_schema(request=s.RingDecisionSerializer, responses=s.WholeRingSerializer)
    def put(self, request: Request, ring_id: int) -> Response:
        """Confirm or clear it; `open` undoes either. With `revision`, a ring that has changed since is refused."""
        decide_ring(actor=request.user, ring_id=ring_id, **checked(s.RingDecisionSerializer, request.data))
        return self.get(request, ring_id)


class Members(GenericAPIView):
    @extend_schema(responses=s.RingMemberSerializer(many=True))
    def get(self, request: Request, ring_id: int) -> Response:
        return paged(request, ring_members(get_ring(request.user, ring_id)), s.RingMemberSerializer)


class OneMember(APIView):
    @extend_schema(request=s.RingClearingSerializer, responses={204: None})
    def put(self, request: Request, ring_id: int, user_id: int) -> Response:
        """Clear one account of a confirmed ring, or undo that."""
        given = checked(s.RingClearingSerializer, request.data)
        clear_ring_member(actor=request.user, ring_id=ring_id, user_id=user_id, **given)
        return Response(status=204)

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from portal.core.web.api import checked
from resources.selectors.counting import Period
from resources.selectors.statistics import course_statistics, own_statistics, resource_statistics
from resources.web.teaching.api import serializers as s

described = extend_schema(parameters=[s.PeriodSerializer], responses=s.StatisticsSerializer)


def _period(request: Request) -> Period:
    return Period(checked(s.PeriodSerializer, request.query_params)["period"])


class Own(APIView):
    @described
    def get(self, request: Request) -> Response:
        """Views, completions and ratings of all that you own or co-edit."""
        return Response(s.StatisticsSerializer(own_statistics(request.user, _period(request))).data)


class OfResource(APIView):
    @described
    def get(self, request: Request, resource_id: int) -> Response:
        return Response(
            s.StatisticsSerializer(resource_statistics(request.user, resource_id, _period(request))).data
        )


class OfCourse(APIView):
    @described
    def get(self, request: Request, course_id: int) -> Response:
        """Views, completions and ratings of its resources, by everyone."""
        return Response(
            s.StatisticsSerializer(course_statistics(request.user, course_id, _period(request))).data
        )

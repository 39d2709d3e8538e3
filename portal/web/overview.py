from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts.selectors.people import people
from portal.core.errors import Forbidden
from portal.web.navigation import manage_pages_for
from resources.models import Resource


def manage(request: HttpRequest) -> HttpResponse:
    if not manage_pages_for(request.user):
        raise Forbidden(_("These pages are for admins, reviewers and moderators."))
    has_people, has_resources = people(request.user)[1:].exists(), Resource.objects.exists()
    return render(request, "manage/overview.html", {"has_people": has_people, "has_resources": has_resources})

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.actors import SYSTEM
from accounts.models import Role
from accounts.selectors.people import people
from accounts.web.signing_in import start_session
from portal.core import counters
from portal.core.errors import Forbidden
from portal.web.navigation import manage_pages_for
from resources.models import Resource


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        counters.read(counters.VISIBILITY)
    except DatabaseError:
        return HttpResponse("no database\n", status=503, content_type="text/plain")
    return HttpResponse("ok\n", content_type="text/plain")


def manage(request: HttpRequest) -> HttpResponse:
    if not manage_pages_for(request.user):
        raise Forbidden(_("These pages are for admins, reviewers and moderators."))
    has_people, has_resources = people(request.user)[1:].exists(), Resource.objects.exists()
    return render(request, "manage/overview.html", {"has_people": has_people, "has_resources": has_resources})


@login_not_required
@require_POST
def demo_sign_in(request: HttpRequest) -> HttpResponse:
    """The demo's accounts `student`, `teacher` and `admin`, without a password."""
    name = request.POST.get("account")
    user = people(SYSTEM).filter(username=name).first() if settings.DEMO and name in Role.BUILT_IN else None
    if user is None:
        raise Http404
    start_session(request, user)
    return redirect("/")

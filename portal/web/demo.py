from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from accounts.actors import SYSTEM
from accounts.models import Role
from accounts.selectors.people import people
from accounts.web.signing_in import start_session


@login_not_required
@require_POST
def sign_in(request: HttpRequest) -> HttpResponse:
    """The demo's accounts `student`, `teacher` and `admin`, without a password."""
    name = request.POST.get("account")
    user = people(SYSTEM).filter(username=name).first() if settings.DEMO and name in Role.BUILT_IN else None
    if user is None:
        raise Http404
    start_session(request, user)
    return redirect("/")

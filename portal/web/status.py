"""How the portal is doing: in a word for a load balancer, and in full for admins."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.core import counters
from portal.core.web.replies import page_of
from portal.upkeep.status import portal_status, settle_failed_job


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    try:
        counters.read(counters.VISIBILITY)
    except DatabaseError:
        return HttpResponse("no database\n", status=503, content_type="text/plain")
    return HttpResponse("ok\n", content_type="text/plain")


def status(request: HttpRequest) -> HttpResponse:
    now = portal_status(request.user)
    return render(request, "manage/status.html", {"status": now, "page": page_of(request, now.failed_jobs)})


@require_POST
def failed_job(request: HttpRequest, job_id: int) -> HttpResponse:
    retry = "discard" not in request.POST
    settle_failed_job(actor=request.user, job_id=job_id, retry=retry)
    messages.success(request, _("The job will be tried again.") if retry else _("The job is discarded."))
    return redirect("status")

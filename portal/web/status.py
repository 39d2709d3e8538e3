from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.core.web.replies import page_of
from portal.upkeep.status import portal_status, settle_failed_job


def status(request: HttpRequest) -> HttpResponse:
    now = portal_status(request.user)
    return render(request, "manage/status.html", {"status": now, "page": page_of(request, now.failed_jobs)})


@require_POST
def failed_job(request: HttpRequest, job_id: int) -> HttpResponse:
    retry = "discard" not in request.POST
    settle_failed_job(actor=request.user, job_id=job_id, retry=retry)
    messages.success(request, _("The job will be tried again.") if retry else _("The job is discarded."))
    return redirect("status")

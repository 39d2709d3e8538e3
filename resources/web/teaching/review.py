"""The reviewers' queue, and what an author is shown of the outcome."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from portal.core.models import SiteSettings
from portal.core.web.forms import posted, refusals_shown_in
from portal.core.web.replies import page_of
from resources.selectors.resources import get_editable
from resources.selectors.review import (
    changes_in,
    decisions_before,
    decisions_on,
    get_waiting,
    waiting_versions,
)
from resources.services.review import decide
from resources.web.teaching.forms import DecisionForm


def queue(request: HttpRequest) -> HttpResponse:
    page = page_of(request, waiting_versions(request.user), 50)
    context = {"page": page, "is_on": SiteSettings.current().review_required}
    return render(request, "teaching/review_queue.html", context)


def review(request: HttpRequest, resource_id: int) -> HttpResponse:
    version = get_waiting(request.user, resource_id)
    form = DecisionForm(**posted(request), initial={"number": version.number})
    if form.is_valid():
        with refusals_shown_in(form):
            approve = "approve" in request.POST
            decide(actor=request.user, resource_id=resource_id, approve=approve, **form.cleaned_data)
            text = _("“%(title)s” is approved.") if approve else _("“%(title)s” is returned to its author.")
            messages.success(request, text % {"title": version.title})
            return redirect("teaching:review_queue")
        # The page now shows the newest version, so the next decision is about that one.
        form.data = request.POST.copy()
        form.data["number"] = str(version.number)
    context = changes_in(version) | {
        "resource": version.resource,
        "version": version,
        "decisions": decisions_before(version)[:3],
        "form": form,
    }
    return render(request, "teaching/review.html", context)


def decisions(request: HttpRequest, resource_id: int) -> HttpResponse:
    context = {
        "resource": get_editable(request.user, resource_id),
        "page": page_of(request, decisions_on(request.user, resource_id)),
    }
    return render(request, "teaching/decisions.html", context)

"""Sending a report, and the moderators' queue."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.core.web.forms import cleaned, posted, refusals_shown_in
from portal.core.web.replies import page_of
from resources.models.review import Report
from resources.selectors.reports import LISTS, get_report, get_written_review
from resources.selectors.resources import get_resource
from resources.services import reports as services
from resources.web.teaching.forms import ReportedForm, ReportForm, SettleForm

ABOUT_A_REVIEW = [Report.Reason.ABUSIVE, Report.Reason.PRIVACY, Report.Reason.OTHER]


@login_not_required
def report(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = get_resource(request.user, resource_id)
    review_by = cleaned(ReportedForm(request.GET))["review_by"]
    review = get_written_review(request.user, resource, review_by) if review_by else None
    form = ReportForm(**posted(request))
    if review:
        form.fields["reason"].choices = [(each, each.label) for each in ABOUT_A_REVIEW]  # type: ignore[attr-defined]
    if form.is_valid():
        with refusals_shown_in(form):
            services.send_report(
                actor=request.user,
                resource_id=resource_id,
                review_by=review_by,
                address=request.META.get("REMOTE_ADDR", ""),
                **form.cleaned_data,
            )
            messages.success(request, _("Thank you. A moderator will look at it."))
            return redirect(resource)
    return render(request, "teaching/report.html", {"resource": resource, "review": review, "form": form})


def queue(request: HttpRequest) -> HttpResponse:
    shown = request.GET["show"] if request.GET.get("show") in LISTS else "open"
    context = {"page": page_of(request, LISTS[shown](request.user)), "shown": shown}
    return render(request, "teaching/reports.html", context)


def settle(request: HttpRequest, report_id: int) -> HttpResponse:
    shown, form = get_report(request.user, report_id), SettleForm(**posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            services.settle_report(actor=request.user, report_id=report_id, **form.cleaned_data)
            messages.success(request, _("The report is settled."))
            return redirect("teaching:reports")
    return render(request, "teaching/settle.html", {"report": shown, "form": form})


@require_POST
def put_back(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = services.lift_takedown(actor=request.user, resource_id=resource_id)
    messages.success(request, _("“%(title)s” is back.") % {"title": resource})
    return redirect("teaching:reports")


@require_POST
def remove_review(request: HttpRequest, resource_id: int, user_id: int) -> HttpResponse:
    services.remove_review(actor=request.user, resource_id=resource_id, user_id=user_id)
    messages.success(request, _("The review is removed, and its author is told."))
    return redirect("teaching:reports")

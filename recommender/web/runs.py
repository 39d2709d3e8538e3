"""Admins' pages of model runs."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from portal.core.web.replies import page_of
from recommender.selectors.runs import get_run, live_run, run_before_live, runs
from recommender.services import runs as services

CHARTED = 30
SIGNALS = {
    "co-use": gettext_lazy("Studied by the same students"),
    "walk": gettext_lazy("Studied by students with something in common"),
    "sequence": gettext_lazy("The order in which students study"),
    "next": gettext_lazy("What students open next"),
    "soon": gettext_lazy("What students open soon after"),
    "onward": gettext_lazy("Where the likely next steps lead"),
    "earlier": gettext_lazy("What students open just before"),
    "return": gettext_lazy("What students open at their next visit"),
    "peers": gettext_lazy("Students with a similar recent history"),
    "popularity": gettext_lazy("Popularity"),
    "trend": gettext_lazy("Recent popularity"),
    "cohort": gettext_lazy("Popularity in a major or year"),
    "quality": gettext_lazy("Ratings"),
    "habits": gettext_lazy("A student’s habits"),
    "text": gettext_lazy("Similar text"),
    "subject": gettext_lazy("Subjects studied"),
    "series": gettext_lazy("Later in the same teacher’s materials"),
    "beside": gettext_lazy("Earlier in the same teacher’s materials"),
    "course": gettext_lazy("Enrolment"),
    "chosen": gettext_lazy("Chosen subjects"),
    "goal": gettext_lazy("Learning goals"),
    "interest-gru": gettext_lazy("How a student’s interest is moving"),
    "ahp-cf": gettext_lazy("Students who open, plan and complete the same"),
    "rough-cf": gettext_lazy("Students in the same cluster"),
    "trust-mf": gettext_lazy("Trust"),
    "robust-mf": gettext_lazy("Estimated ratings"),
}


def overview(request: HttpRequest) -> HttpResponse:
    every = runs(request.user)
    measured = [run for run in every[:CHARTED] if run.report.get("figures")][::-1]
    context = {
        "live": live_run(request.user),
        "before": run_before_live(request.user),
        "under_way": every.filter(finished_at=None).first(),
        "page": page_of(request, every, 20),
        "moments": [f"#{run.pk}" for run in measured],
        "series": {
            name: [run.report["figures"][key] for run in measured]
            for key, name in (("ndcg", _("Today’s list")), ("popular_ndcg", _("Most popular resources")))
        },
    }
    return render(request, "recommender/manage/runs.html", context)


def detail(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_run(request.user, run_id)
    signals = [
        row | {"title": SIGNALS.get(row["signal"], row["signal"])} for row in run.report.get("signals", [])
    ]
    signals.sort(key=lambda row: (not row["kept"], row["gain"] is None, -(row["gain"] or 0)))
    gains = [
        (row["title"], round(row["gain"], 4)) for row in signals if row["kept"] and (row["gain"] or 0) >= 5e-5
    ]
    return render(request, "recommender/manage/run.html", {"run": run, "signals": signals, "gains": gains})


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    services.start_run(actor=request.user)
    return redirect("recommender:runs")


@require_POST
def make_live(request: HttpRequest, run_id: int) -> HttpResponse:
    services.make_live(actor=request.user, run_id=run_id)
    text = _("Run %(number)d is live. Students who have seen today’s list keep it until tomorrow.")
    messages.success(request, text % {"number": run_id})
    return redirect("recommender:runs")

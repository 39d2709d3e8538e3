"""Admins' charts: of the shelves, the methods and the clusters."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from recommender.selectors.runs import evaluation_under_way, evaluations, live_run
from recommender.selectors.shelf_figures import shelf_figures
from recommender.services.evaluations import start_evaluation
from resources.selectors.subjects import SubjectTree

PERIODS = ("7", "30", "90")
MOST_LINES = 5
# Each with its title and unit.
MEASURES = {
    "ndcg": (_("List quality (nDCG@10, higher is better)"), ""),
    "precision": (_("Share of the list that was opened (precision)"), "%"),
    "recall": (_("Share of what was opened that was listed (recall)"), "%"),
    "f1": (_("Precision and recall together (F1)"), ""),
    "auc": (_("Chance that what was opened ranks above the rest (AUC)"), ""),
    "catalogue_coverage": (_("Share of the library in any list"), "%"),
    "mae": (_("Mean absolute error, in stars (lower is better)"), ""),
    "rmse": (_("Root mean square error, in stars (lower is better)"), ""),
    "rating_coverage": (_("Share of ratings estimated"), "%"),
    "seconds": (_("Seconds to train"), ""),
    "megabytes": (_("Megabytes to train"), ""),
}


def shelves(request: HttpRequest) -> HttpResponse:
    period = request.GET.get("days") if request.GET.get("days") in PERIODS else None
    days = int(period or PERIODS[1])
    dates, figures = shelf_figures(request.user, days)
    context = {
        "periods": map(int, PERIODS),
        "days": days,
        "figures": figures,
        "opened": [(row.shelf.label, row.opened_share) for row in figures],
        "completed": [(row.shelf.label, row.completed_share) for row in figures],
        "dates": dates,
        "series": {row.shelf.label: row.opened_by_day for row in figures[:MOST_LINES]},
    }
    return render(request, "recommender/manage/shelves.html", context)


def methods(request: HttpRequest) -> HttpResponse:
    """Posting starts a comparison."""
    if request.method == "POST":
        start_evaluation(actor=request.user)
        return redirect("recommender:methods")
    shown = evaluations(request.user).exclude(report={}).first()
    results = shown.report["results"] if shown else []
    charts = [
        (title, [(row["model"], row[key]) for row in results if row[key] is not None], unit)
        for key, (title, unit) in MEASURES.items()
    ]
    context = {
        "under_way": evaluation_under_way(request.user),
        "latest": evaluations(request.user).first(),
        "shown": shown,
        "charts": [chart for chart in charts if chart[1]],
    }
    return render(request, "recommender/manage/methods.html", context)


def clusters(request: HttpRequest) -> HttpResponse:
    run, subjects = live_run(request.user), SubjectTree().by_id
    found = [
        cluster
        | {
            "size": cluster["sure"] + cluster["boundary"],
            "subjects": [(subjects[pk], share) for pk, share in cluster["subjects"] if pk in subjects],
        }
        for cluster in (run.report["clusters"] if run else [])
    ]
    return render(request, "recommender/manage/clusters.html", {"clusters": found})

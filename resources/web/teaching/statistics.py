"""Charts for teachers, and the same numbers as CSV."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from accounts.selectors.courses import get_run_course
from portal.core.web.forms import cleaned
from portal.core.web.replies import csv_download, page_of
from resources.selectors import statistics as selectors
from resources.selectors.counting import Period, Totals
from resources.selectors.resources import get_editable
from resources.selectors.statistics import Statistics
from resources.web.teaching.forms import PeriodForm

BARS_SHOWN = 8


def own(request: HttpRequest) -> HttpResponse:
    figures = selectors.own_statistics(request.user, _period(request))
    return _answer(request, figures, "teaching/own_statistics.html", "resources", {})


def of_resource(request: HttpRequest, resource_id: int) -> HttpResponse:
    figures = selectors.resource_statistics(request.user, resource_id, _period(request))
    context = {"resource": get_editable(request.user, resource_id)}
    return _answer(request, figures, "teaching/resource_statistics.html", f"resource-{resource_id}", context)


def of_course(request: HttpRequest, course_id: int) -> HttpResponse:
    figures = selectors.course_statistics(request.user, course_id, _period(request))
    context = {
        "course": get_run_course(request.user, course_id),
        "is_run": True,
        "smallest": selectors.SMALLEST_CLASS,
    }
    return _answer(request, figures, "teaching/course_statistics.html", f"course-{course_id}", context)


def _period(request: HttpRequest) -> Period:
    return cleaned(PeriodForm(request.GET))["period"]


def _answer(
    request: HttpRequest, figures: Statistics, template: str, name: str, context: dict[str, Any]
) -> HttpResponse:
    steps, lines = figures.over_time, figures.by_resource
    if request.GET.get("csv") == "time":
        return _csv(f"{name}-over-time", [_("From")], [([step.start.isoformat()], step) for step in steps])
    if request.GET.get("csv") == "resources":
        return _csv(
            f"{name}-by-resource", ["id", _("Title")], [([line.id, line.title], line) for line in lines]
        )
    most_completed = sorted(lines, key=lambda line: -line.completions)[:BARS_SHOWN]
    moment_format = {"month": "YEAR_MONTH_FORMAT", "year": "Y"}.get(figures.step, "DATE_FORMAT")
    charts = {
        "figures": figures,
        "periods": Period.choices,
        "moments": [date_format(step.start, moment_format) for step in steps],
        "activity": {_("Views"): [s.views for s in steps], _("Completions"): [s.completions for s in steps]},
        "ratings": {_("Ratings"): [step.ratings for step in steps]},
        "stars": {_("Mean rating"): [step.mean_rating for step in steps]},
        "most_completed": [
            (line.title, line.completions, reverse("resources:detail", args=[line.id]))
            for line in most_completed
            if line.completions
        ],
        "page": page_of(request, lines, 50),
    }
    return render(request, template, context | charts)


def _csv(name: str, header: list[str], rows: list[tuple[list[Any], Totals]]) -> HttpResponse:
    return csv_download(
        f"{name}.csv",
        [*header, _("Views"), _("Completions"), _("Ratings"), _("Mean rating")],
        ([*cells, row.views, row.completions, row.ratings, row.mean_rating] for cells, row in rows),
    )

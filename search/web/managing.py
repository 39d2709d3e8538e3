"""The admin's pages: what people search for, and synonyms."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.core.web.forms import posted, refusals_shown_in
from portal.core.web.replies import offer_undo, page_of
from search.selectors.health import index_status
from search.selectors.insights import PERIODS, insights
from search.selectors.vocabulary import get_synonym_rule, synonym_rules
from search.services.synonyms import delete_synonyms, save_synonyms
from search.web.forms import SynonymsForm


def insights_page(request: HttpRequest) -> HttpResponse:
    days = next((days for days in PERIODS if str(days) == request.GET.get("days")), PERIODS[1])
    context = insights(request.user, days) | {
        "days": days,
        "periods": PERIODS,
        "index": index_status(request.user),
    }
    return render(request, "search/manage/insights.html", context)


def synonyms(request: HttpRequest, rule_id: int | None = None) -> HttpResponse:
    rules = synonym_rules(request.user, request.GET.get("q", ""))
    text = request.GET.get("text", "") if rule_id is None else get_synonym_rule(request.user, rule_id).text
    form = SynonymsForm(**posted(request), initial={"text": text})
    if form.is_valid():
        with refusals_shown_in(form):
            save_synonyms(actor=request.user, text=form.cleaned_data["text"], rule_id=rule_id)
            messages.success(request, _("Saved. Searches use these synonyms from now on."))
            return redirect("search:synonyms")
    context = {"form": form, "rule_id": rule_id, "page": page_of(request, rules, 50)}
    return render(request, "search/manage/synonyms.html", context)


@require_POST
def delete(request: HttpRequest, rule_id: int) -> HttpResponse:
    text = delete_synonyms(actor=request.user, rule_id=rule_id).text
    offer_undo(
        request, _("Deleted “%(words)s”.") % {"words": text}, reverse("search:synonyms"), {"text": text}
    )
    return redirect("search:synonyms")

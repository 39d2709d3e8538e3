"""Changing the resources that a teacher has ticked."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_POST

from portal.core.errors import Invalid, TooLarge
from portal.core.web.forms import posted_ids, refusals_shown_in
from portal.core.web.replies import back
from resources.formats.names import natural_order
from resources.models import Resource
from resources.selectors.outline import get_run_section
from resources.selectors.own import own_resources
from resources.services.bulk import MOST_AT_ONCE, Outcome, check_selection, trash_many
from resources.web.teaching import bulk_forms
from resources.web.teaching.undoing import say_undoable

ACTIONS = {
    "details": (bulk_forms.DetailsForm, gettext_lazy("Edit details")),
    "audience": (bulk_forms.AudienceForm, gettext_lazy("Change who can see them")),
    "place": (bulk_forms.PlaceForm, gettext_lazy("Place in a course")),
}
SKIPPED_SHOWN = 5


@require_POST
def bulk(request: HttpRequest, action: str) -> HttpResponse:
    """The selection leads to a form, whose button is named "apply"."""
    if action not in ACTIONS:
        raise Http404
    if not (ids := _selection(request)):
        return back(request, reverse("resources:own"))
    form_class, heading = ACTIONS[action]
    form = form_class(actor=request.user, data=request.POST if "apply" in request.POST else None)
    resources = Resource.objects.openable_by(request.user).filter(pk__in=ids).only("title").order_by("title")
    if form.is_valid():
        with refusals_shown_in(form):
            # In the order of their titles, which is how weeks and chapters are numbered.
            ordered = sorted(resources, key=lambda each: natural_order(each.title))
            outcome = form.apply([each.pk for each in ordered] or ids)
            count = len(outcome.done)
            say_outcome(
                request,
                ngettext("Done for %(count)d resource.", "Done for %(count)d resources.", count),
                outcome,
            )
            if section_id := form.cleaned_data.get("section_id"):
                return redirect("teaching:course", get_run_section(request.user, section_id).course_id)
            return redirect("resources:own")
    return render(request, "teaching/bulk.html", {"form": form, "heading": heading, "resources": resources})


@require_POST
def trash(request: HttpRequest) -> HttpResponse:
    if ids := _selection(request):
        outcome = trash_many(actor=request.user, resource_ids=ids)
        text = ngettext(
            "%(count)d resource is in the trash, where it stays for 30 days.",
            "%(count)d resources are in the trash, where they stay for 30 days.",
            len(outcome.done),
        )
        say_outcome(request, text, outcome)
    return redirect("resources:own")


def say_outcome(request: HttpRequest, text: str, outcome: Outcome) -> None:
    """`text` has a place for the count."""
    say_undoable(request, text % {"count": len(outcome.done)}, outcome.undo)
    if count := len(outcome.skipped):
        text = ngettext("%(count)d was left as it is.", "%(count)d were left as they are.", count)
        messages.warning(request, text % {"count": count})
        skipped = Resource.objects.openable_by(request.user).filter(pk__in=outcome.skipped)
        for resource in skipped[:SKIPPED_SHOWN]:
            text = _("“%(title)s”: %(reason)s")
            messages.warning(request, text % {"title": resource, "reason": outcome.skipped[resource.pk]})


def _selection(request: HttpRequest) -> list[int]:
    """Empty, after saying why, if it is empty or too large."""
    if "everything" in request.POST:
        matching = own_resources(request.user, request.POST["everything"])
        ids = list(matching.values_list("pk", flat=True)[: MOST_AT_ONCE + 1])
    else:
        ids = posted_ids(request, "resource")
    try:
        check_selection(ids)
    except (Invalid, TooLarge) as error:
        messages.error(request, error.message)
        return []
    return ids

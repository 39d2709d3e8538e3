"""A study group's list and its shared plan."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.selectors.groups import get_group
from portal.core.errors import Invalid
from portal.core.web.forms import cleaned
from portal.core.web.replies import back, offer_undo, page_of, wants_fragment
from recommender.selectors.group_lists import shared_plan, with_votes
from recommender.services import group_plans
from recommender.services.group_lists import group_list
from recommender.web.groups.forms import PlanForm, VoteForm
from recommender.web.groups.members import group_frame

PAGE_SIZE = 10


def group(request: HttpRequest, group_id: int) -> HttpResponse:
    group = get_group(request.user, group_id)
    page = page_of(request, group_list(actor=request.user, group=group), PAGE_SIZE)
    context = {
        "page": page,
        "listed": with_votes(request.user, group, list(page)),
        "plan": shared_plan(request.user, group),
    }
    return render(request, "groups/group.html", group_frame(request, group) | context)


@require_POST
def vote(request: HttpRequest, group_id: int, resource_id: int) -> HttpResponse:
    """The card stays where it is until the page is next loaded, so that it does not jump from under a finger."""
    value = cleaned(VoteForm(request.POST))["value"]
    group_plans.vote(actor=request.user, group_id=group_id, resource_id=resource_id, value=value)
    group = get_group(request.user, group_id)
    if not wants_fragment(request):
        return back(request, group.get_absolute_url())
    [item] = with_votes(request.user, group, [resource_id])
    return render(request, "groups/parts/votes.html", {"group": group, "item": item})


@require_POST
def suggest(request: HttpRequest, group_id: int, resource_id: int) -> HttpResponse:
    """A vote for it, cast from the resource's own page."""
    group = get_group(request.user, group_id)
    try:
        group_plans.vote(actor=request.user, group_id=group_id, resource_id=resource_id, value=1)
        messages.success(request, _("You suggested it to %(group)s, and voted for it.") % {"group": group})
    except Invalid as refusal:
        messages.error(request, refusal.message)
    return back(request, group.get_absolute_url())


@require_POST
def plan(request: HttpRequest, group_id: int, resource_id: int) -> HttpResponse:
    action = cleaned(PlanForm(request.POST))["action"]
    if action == "remove":
        group_plans.unplan_resource(actor=request.user, group_id=group_id, resource_id=resource_id)
        offer_undo(request, _("It is out of the shared plan."), request.path, {"action": "add"})
    else:
        is_done = {"done": True, "undone": False}.get(action)
        group_plans.plan_resource(
            actor=request.user, group_id=group_id, resource_id=resource_id, is_done=is_done
        )
    return back(request, reverse("groups:group", args=[group_id]))

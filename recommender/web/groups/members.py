"""Starting a study group, and who comes and goes."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.actors import can, signed_in
from accounts.models import Permission, StudyGroup
from accounts.selectors import groups as selectors
from accounts.services import groups as services
from portal.core.errors import Conflict, Invalid, TooFast
from portal.core.web.forms import cleaned, posted, refusals_shown_in
from portal.core.web.replies import back
from recommender.web.groups.forms import GroupSettingsForm, MemberForm, NameForm

MATCHES_SHOWN = 8
MEMBER_ACTIONS: dict[str, Callable[..., object]] = {
    "invite": services.invite,
    "withdraw": services.withdraw_invitation,
    "remove": services.remove_member,
    "hand_over": services.hand_over_group,
}


def group_frame(request: HttpRequest, group: StudyGroup) -> dict[str, Any]:
    """What "groups/about_one.html" needs."""
    owner = selectors.owner_of(group)
    return {
        "group": group,
        "members": group.members,
        "owner": owner,
        "is_owner": owner == request.user,
        "may_assign": can(request.user, Permission.TEACH),
    }


def groups(request: HttpRequest) -> HttpResponse:
    form = NameForm(**posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            group = services.create_group(actor=request.user, **form.cleaned_data)
            messages.success(request, _("Your group is ready. Now invite the others."))
            return redirect("groups:members", group.pk)
    context = {
        "form": form,
        "groups": [
            (group, group.members) for group in selectors.with_members(selectors.own_groups(request.user))
        ],
        "invitations": selectors.invitations_to(request.user),
        "most_members": services.MOST_MEMBERS,
        "most_groups": services.MOST_GROUPS,
    }
    return render(request, "groups/list.html", context)


@require_POST
def answer(request: HttpRequest, group_id: int) -> HttpResponse:
    accept = "accept" in request.POST
    group = services.answer_invitation(actor=request.user, group_id=group_id, accept=accept)
    return redirect(group) if accept else redirect("groups:list")


def members(request: HttpRequest, group_id: int) -> HttpResponse:
    group, query = selectors.get_group(request.user, group_id), request.GET.get("q", "").strip()
    context = group_frame(request, group) | {
        "invitations": selectors.invitations_from(request.user, group),
        "query": query,
        "matches": selectors.people_to_invite(request.user, group, query)[:MATCHES_SHOWN],
        "most_members": services.MOST_MEMBERS,
        "invitations_a_day": services.INVITATIONS_A_DAY,
    }
    return render(request, "groups/members.html", context)


@require_POST
def member(request: HttpRequest, group_id: int) -> HttpResponse:
    given = cleaned(MemberForm(request.POST))
    try:
        MEMBER_ACTIONS[given["action"]](actor=request.user, group_id=group_id, user_id=given["person"])
    except (Invalid, Conflict, TooFast) as refusal:
        messages.error(request, refusal.message)
    return back(request, reverse("groups:members", args=[group_id]))


@require_POST
def leave(request: HttpRequest, group_id: int) -> HttpResponse:
    services.remove_member(actor=request.user, group_id=group_id, user_id=signed_in(request.user).pk)
    messages.success(request, _("You have left the group."))
    return redirect("groups:list")


def settings(request: HttpRequest, group_id: int) -> HttpResponse:
    group = selectors.get_owned_group(request.user, group_id)
    form = GroupSettingsForm(initial={"name": group.name, "fusion": group.fusion}, **posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            services.change_group(actor=request.user, group_id=group_id, **form.cleaned_data)
            return redirect(group)
    return render(request, "groups/settings.html", group_frame(request, group) | {"form": form})


@require_POST
def delete(request: HttpRequest, group_id: int) -> HttpResponse:
    services.delete_group(actor=request.user, group_id=group_id)
    messages.success(request, _("The group is deleted."))
    return redirect("groups:list")

"""The moderators' queue of accounts that seem to act in concert."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from portal.core.errors import Conflict
from portal.core.web.forms import cleaned
from portal.core.web.replies import back, page_of
from recommender.models import Ring, RingTarget
from recommender.selectors import rings as selectors
from recommender.services.rings import clear_ring_member, decide_ring, request_screening
from recommender.web.rings.evidence import in_words

MEMBERS_A_PAGE = 50
COUNTED = {
    RingTarget.Push.UP: gettext_lazy("Ratings"),
    RingTarget.Push.DOWN: gettext_lazy("Ratings"),
    RingTarget.Push.FAVOURITES: gettext_lazy("Favourites, plans and completions"),
    RingTarget.Push.VIEWS: gettext_lazy("Views"),
}


class DecisionForm(forms.Form):
    state = forms.ChoiceField(choices=Ring.State)
    revision = forms.IntegerField()


def rings(request: HttpRequest, state: str = Ring.State.OPEN) -> HttpResponse:
    page = page_of(request, selectors.rings(request.user, state))
    context = {
        "state": state,
        "page": page,
        "rings": [(ring, in_words(ring)) for ring in page],
        "screening": selectors.last_screening(request.user),
    }
    return render(request, "groups/rings.html", context)


@require_POST
def check(request: HttpRequest) -> HttpResponse:
    request_screening(actor=request.user)
    messages.success(request, _("A check is on its way. You will be notified if it finds a new ring."))
    return redirect("groups:rings")


def ring(request: HttpRequest, ring_id: int) -> HttpResponse:
    ring = selectors.get_ring(request.user, ring_id)
    effects = selectors.effects(ring)
    context = {
        "ring": ring,
        "evidence": in_words(ring),
        "effects": effects,
        "page": page_of(request, selectors.ring_members(ring), MEMBERS_A_PAGE),
    }
    if timeline := selectors.timeline(ring):
        title = _("%(what)s each day") if timeline.step == 1 else _("%(what)s in spans of %(days)d days")
        what = COUNTED[RingTarget.Push(effects[0].target.push)]
        context["chart"] = {
            "title": title % {"what": what, "days": timeline.step},
            "days": timeline.days,
            "series": {_("These accounts"): timeline.by_ring, _("Everyone else"): timeline.by_others},
        }
    return render(request, "groups/ring.html", context)


@require_POST
def decide(request: HttpRequest, ring_id: int) -> HttpResponse:
    try:
        decide_ring(actor=request.user, ring_id=ring_id, **cleaned(DecisionForm(request.POST)))
    except Conflict as refusal:
        messages.error(request, refusal.message)
    return redirect("groups:ring", ring_id)


@require_POST
def member(request: HttpRequest, ring_id: int, user_id: int) -> HttpResponse:
    clear_ring_member(
        actor=request.user, ring_id=ring_id, user_id=user_id, is_cleared="clear" in request.POST
    )
    return back(request, reverse("groups:ring", args=[ring_id]))

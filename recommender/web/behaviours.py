"""The form in which admins compare behaviours, pair by pair."""

from collections.abc import Sequence
from math import log
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.actors import require
from accounts.models import Permission
from portal.core.web.forms import posted, refusals_shown_in
from portal.core.web.replies import wants_fragment
from recommender.engine.ahp import DEFAULT_COMPARISONS, PAIRS, weigh
from recommender.selectors.dataset import behaviour_comparisons
from recommender.services.behaviours import set_comparisons
from resources.models import Action

BEHAVIOURS = {
    Action.VIEW: gettext_lazy("Opening"),
    Action.FAVOURITE: gettext_lazy("Favouriting"),
    Action.PLAN: gettext_lazy("Planning"),
    Action.COMPLETE: gettext_lazy("Completing"),
}
# How many times the second of a pair outweighs the first.
SCALE = {f"1/{n}": 1 / n for n in range(9, 1, -1)} | {str(n): float(n) for n in range(1, 10)}


class ComparisonsForm(forms.Form):
    def __init__(self, values: Sequence[float], **options: Any) -> None:
        super().__init__(**options)
        for pair, value in zip(PAIRS, values, strict=True):
            first, second = (BEHAVIOURS[Action(action)] for action in pair)
            self.fields[_field(pair)] = forms.ChoiceField(
                label=_("%(first)s or %(second)s") % {"first": first, "second": second},
                choices=[(step, _judgement(pair, step)) for step in SCALE],
                initial=_nearest_step(value),
            )

    def values(self) -> list[float]:
        return [SCALE[self.cleaned_data[_field(pair)]] for pair in PAIRS]


def page(request: HttpRequest) -> HttpResponse:
    """A post without "save" only shows the weights that it would give."""
    require(request.user, Permission.MANAGE_PORTAL)
    values = DEFAULT_COMPARISONS if "defaults" in request.GET else behaviour_comparisons()
    form = ComparisonsForm(values, **posted(request))
    if form.is_valid():
        values = form.values()
        if "save" in request.POST:
            with refusals_shown_in(form):
                set_comparisons(actor=request.user, values=values)
                messages.success(request, _("The weights are saved. A new run will use them shortly."))
                return redirect("recommender:behaviours")
    weighing = weigh(values)
    context = {
        "form": form,
        "weighing": weighing,
        "weights": list(zip(BEHAVIOURS.values(), weighing.weights, strict=True)),
        "worst": form[_field(weighing.worst_pair)].label,
        "implied": _judgement(weighing.worst_pair, _nearest_step(weighing.implied)),
    }
    name = "weights" if wants_fragment(request) else "behaviours"
    return render(request, f"recommender/manage/{name}.html", context)


def _field(pair: Sequence[int]) -> str:
    return "_".join(Action(action).name.lower() for action in pair)


def _nearest_step(value: float) -> str:
    return min(SCALE, key=lambda step: abs(log(SCALE[step] / value)))


def _judgement(pair: Sequence[int], step: str) -> str:
    if step == "1":
        return _("They count the same")
    stronger = BEHAVIOURS[Action(pair[0] if "/" in step else pair[1])]
    return _("%(behaviour)s counts %(times)s times as much") % {"behaviour": stronger, "times": step[-1]}

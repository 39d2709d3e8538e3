"""The page of a student's interests, and the buttons that steer their lists."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.core.web.forms import posted, posted_ids, refusals_shown_in
from portal.core.web.replies import back, offer_undo, page_of, wants_fragment
from recommender.models import Dismissal
from recommender.selectors import steering as selectors
from recommender.services import steering
from recommender.web.forms import GoalForm


def interests(request: HttpRequest) -> HttpResponse:
    """Posting adds a goal."""
    user, form = request.user, GoalForm(**posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            steering.add_goal(actor=user, text=form.cleaned_data["text"])
            messages.success(request, _("Your list now follows this goal, and you will hear of new matches."))
            return redirect("recommender:interests")
    choices, chosen = selectors.subject_choices(user), list(selectors.chosen_subjects(user))
    listed = {None, *(subject.pk for subject, _parts in choices)}
    context = {
        "form": form,
        "preferences": selectors.preferences_of(user),
        "goals": selectors.goals_of(user),
        "choices": choices,
        "chosen": {subject.pk for subject in chosen},
        # Chosen through the API or an import. Without a box of its own, saving would drop it.
        "chosen_deeper": [subject for subject in chosen if subject.parent_id not in listed],
        "studied": selectors.studied_subjects(user),
        "courses": selectors.courses_of(user),
        "page": page_of(request, selectors.dismissals_of(user), 20),
    }
    return render(request, "recommender/interests.html", context)


@require_POST
def choose(request: HttpRequest) -> HttpResponse:
    """Subjects, and from a newcomer's home page also a goal."""
    subjects, goal = posted_ids(request, "subjects"), request.POST.get("goal", "")
    steering.set_interests(actor=request.user, subjects=subjects, goal=goal)
    return redirect("recommender:home")


@require_POST
def remove_goal(request: HttpRequest, goal_id: int) -> HttpResponse:
    goal = steering.remove_goal(actor=request.user, goal_id=goal_id)
    offer_undo(request, _("The goal is removed."), reverse("recommender:interests"), {"text": goal.text})
    return redirect("recommender:interests")


@require_POST
def personalise(request: HttpRequest) -> HttpResponse:
    steering.set_interests(actor=request.user, personalised="on" in request.POST)
    return back(request)


@require_POST
def reset(request: HttpRequest) -> HttpResponse:
    steering.reset_history(actor=request.user, on="undo" not in request.POST)
    if "undo" not in request.POST:
        offer_undo(
            request, _("What you did until now no longer shapes your lists."), request.path, {"undo": 1}
        )
    return redirect("recommender:interests")


@require_POST
def dismiss(request: HttpRequest, resource_id: int) -> HttpResponse:
    """In place, the card hides behind this answer, so that undoing only has to take the answer away."""
    if "undo" in request.POST:
        steering.undo_dismissal(actor=request.user, resource_id=resource_id)
        return HttpResponse() if wants_fragment(request) else back(request)
    dismissal = steering.dismiss(
        actor=request.user, resource_id=resource_id, kind=request.POST.get("kind", "")
    )
    if dismissal.kind == Dismissal.Kind.KNOWN:
        text = _("You know “%(title)s”. Your lists will go on from there.")
    else:
        text = _("“%(title)s” is hidden. You will see less like it.")
    text %= {"title": dismissal.resource.title}
    if wants_fragment(request):
        return render(request, "recommender/parts/dismissed.html", {"text": text})
    offer_undo(request, text, request.path, {"undo": 1})
    return back(request)

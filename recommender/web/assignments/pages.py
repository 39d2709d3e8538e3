"""Assignments: what a student has to do, and how far a teacher's students have come."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.actors import require
from accounts.models import Permission
from portal.core.web.forms import cleaned, posted, refusals_shown_in
from portal.core.web.replies import offer_undo, page_of
from recommender.web.assignments.forms import AssignmentForm, LinkedFromForm, TermsForm
from resources.selectors import assignments as selectors
from resources.selectors.progress import Progress
from resources.services.assignments import assign_resources, change_assignment

STUDENTS_A_PAGE = 50


def assignments(request: HttpRequest) -> HttpResponse:
    page = page_of(request, selectors.assignments_for(request.user))
    context = {"page": page, "works": selectors.with_titles(request.user, page)}
    return render(request, "groups/assignments.html", context)


def assignments_set(request: HttpRequest) -> HttpResponse:
    require(request.user, Permission.TEACH)
    page = page_of(request, selectors.assignments_run_by(request.user))
    context = {"page": page, "works": selectors.with_titles(request.user, page)}
    return render(request, "groups/assignments_set.html", context)


def new(request: HttpRequest) -> HttpResponse:
    require(request.user, Permission.TEACH)
    if "find" in request.POST:
        # Looking for more resources keeps what was typed, and does not complain of what was not.
        typed = request.POST.dict() | {"resources": request.POST.getlist("resources")}
        form = AssignmentForm(actor=request.user, initial=typed)
    else:
        form = AssignmentForm(actor=request.user, initial=_linked_from(request), **posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            assignment = assign_resources(actor=request.user, **form.choices())
            messages.success(request, _("The assignment is set, and the students have been told."))
            return redirect(assignment)
    return render(request, "groups/new_assignment.html", {"form": form})


def assignment(request: HttpRequest, assignment_id: int) -> HttpResponse:
    [work] = selectors.with_resources(request.user, [selectors.get_assignment(request.user, assignment_id)])
    if not selectors.may_run(request.user, work.assignment):
        return render(request, "groups/assignment.html", {"work": work})
    progress = Progress(request.user, work)
    context = {
        "work": work,
        "page": page_of(request, progress, STUDENTS_A_PAGE),
        "tallies": progress.by_resource,
    }
    return render(request, "groups/progress.html", context)


def edit(request: HttpRequest, assignment_id: int) -> HttpResponse:
    assignment = selectors.get_run_assignment(request.user, assignment_id)
    form = TermsForm(initial={"due_on": assignment.due_on, "note": assignment.note}, **posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            return redirect(
                change_assignment(actor=request.user, assignment_id=assignment_id, **form.cleaned_data)
            )
    return render(request, "groups/edit_assignment.html", {"assignment": assignment, "form": form})


@require_POST
def withdraw(request: HttpRequest, assignment_id: int) -> HttpResponse:
    is_withdrawn = "restore" not in request.POST
    assignment = change_assignment(actor=request.user, assignment_id=assignment_id, is_withdrawn=is_withdrawn)
    if not is_withdrawn:
        return redirect(assignment)
    offer_undo(request, _("The assignment is withdrawn."), request.path, {"restore": ""})
    return redirect("groups:assignments_set")


def _linked_from(request: HttpRequest) -> dict[str, Any]:
    link = cleaned(LinkedFromForm(request.GET))
    audience = next((f"{kind}-{link[kind]}" for kind in ("course", "group") if link[kind]), "")
    return {"audience": audience, "resources": [link["resource"]] if link["resource"] else []}

"""Arranging a course: its sections, and the resources in one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from portal.core.web.forms import cleaned, posted_ids
from portal.core.web.replies import back
from resources.selectors.cards import for_cards
from resources.selectors.outline import get_run_section, outline_of, placeable
from resources.services import sections
from resources.web.teaching.forms import MoveForm
from resources.web.teaching.undoing import say_undoable

OFFERED = 12


@require_POST
def add(request: HttpRequest, course_id: int) -> HttpResponse:
    added = sections.add_section(actor=request.user, course_id=course_id, title=request.POST.get("title", ""))
    return redirect(f"{reverse('teaching:course', args=[course_id])}#section-{added.pk}")


def section(request: HttpRequest, section_id: int) -> HttpResponse:
    shown = get_run_section(request.user, section_id)
    if request.method == "POST":
        sections.change_section(
            actor=request.user, section_id=section_id, title=request.POST.get("title", "")
        )
        messages.success(request, _("The section is renamed."))
        return redirect("teaching:section", section_id)
    parts = [part for part in outline_of(request.user, shown.course).parts if part.section]
    context = {
        "course": shown.course,
        "section": shown,
        "items": [item for part in parts if part.section == shown for item in part.items],
        "others": [part.section for part in parts if part.section != shown],
        "offered": for_cards(placeable(request.user, shown, request.GET.get("q", "")))[:OFFERED],
    }
    return render(request, "teaching/section.html", context)


@require_POST
def move(request: HttpRequest, section_id: int) -> HttpResponse:
    position = cleaned(MoveForm(request.POST))["place"]
    moved = sections.change_section(actor=request.user, section_id=section_id, position=position)
    return redirect(f"{reverse('teaching:course', args=[moved.course_id])}#section-{section_id}")


@require_POST
def remove(request: HttpRequest, section_id: int) -> HttpResponse:
    shown = get_run_section(request.user, section_id)
    token = sections.remove_section(actor=request.user, section_id=section_id)
    text = _("The section “%(title)s” is removed. Its resources are still in the library.") % {"title": shown}
    say_undoable(request, text, token)
    return redirect("teaching:course", shown.course_id)


@require_POST
def place(request: HttpRequest, section_id: int) -> HttpResponse:
    ticked = posted_ids(request, "resource")
    sections.place_resources(actor=request.user, section_id=section_id, resource_ids=ticked)
    return back(request, reverse("teaching:section", args=[section_id]))


@require_POST
def arrange(request: HttpRequest, section_id: int) -> HttpResponse:
    """Move the ticked resources to a place or another section, keeping their order, or take them out."""
    ticked, given = posted_ids(request, "resource"), cleaned(MoveForm(request.POST))
    if not ticked:
        messages.error(request, _("Tick the resources first."))
    elif "remove" in request.POST:
        token = sections.remove_placements(actor=request.user, section_id=section_id, resource_ids=ticked)
        text = ngettext(
            "%(count)d resource is out of this section. Who can see it has not changed.",
            "%(count)d resources are out of this section. Who can see them has not changed.",
            len(ticked),
        )
        say_undoable(request, text % {"count": len(ticked)}, token)
    else:
        sections.move_placements(
            actor=request.user,
            section_id=section_id,
            resource_ids=ticked,
            position=given["place"],
            section=given["section"],
        )
    return redirect("teaching:section", section_id)

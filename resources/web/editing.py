"""Pages on which a teacher adds, edits and deletes one resource."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.actors import require
from accounts.models import Permission
from portal.core.web.forms import posted, refusals_shown_in
from portal.core.web.replies import offer_undo
from resources.models import Resource
from resources.selectors.audience import Audience
from resources.selectors.resources import get_editable, get_version
from resources.services.editing import create_resource, update_resource
from resources.services.trash import purge_resource, restore_from_trash, trash_resource
from resources.web.forms import AudienceForm, DetailsForm, EditForm


def new(request: HttpRequest) -> HttpResponse:
    require(request.user, Permission.TEACH)
    form, audience_form = DetailsForm(**posted(request)), AudienceForm(actor=request.user, **posted(request))
    if form.is_valid() and audience_form.is_valid():
        with refusals_shown_in(form):
            resource = create_resource(
                actor=request.user,
                details=form.details(),
                upload=form.cleaned_data["file"],
                audience=Audience(**audience_form.choices()),
            )
            return _saved(request, resource)
    return render(request, "resources/new.html", {"form": form, "audience_form": audience_form})


def edit(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = get_editable(request.user, resource_id)
    latest = get_version(request.user, resource, resource.latest_version)
    form, overtaken = EditForm(**posted(request), initial=EditForm.initial_for(latest)), False
    if form.is_valid():
        with refusals_shown_in(form):
            given = form.cleaned_data
            saved = update_resource(
                actor=request.user,
                resource_id=resource_id,
                changes=form.changes_since(get_version(request.user, resource, given["started_from"])),
                upload=given["file"],
                expected_version=given["expected_version"],
                note=given["note"],
            )
            return _saved(request, saved)
        # Now that the editor has been told, saving again is their decision.
        overtaken = form.cleaned_data["expected_version"] != latest.number
        form.data = request.POST.copy()
        form.data["expected_version"] = str(latest.number)
    context = {"resource": resource, "latest": latest, "form": form, "overtaken": overtaken}
    return render(request, "resources/edit.html", context, status=409 if overtaken else 200)


@require_POST
def delete(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = trash_resource(actor=request.user, resource_id=resource_id)
    text = _("“%(title)s” is in the trash, where it stays for 30 days.") % {"title": resource}
    offer_undo(request, text, reverse("resources:undelete", args=[resource_id]))
    return redirect("resources:own")


@require_POST
def undelete(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = restore_from_trash(actor=request.user, resource_id=resource_id)
    messages.success(request, _("It is back, with its versions and ratings."))
    return redirect(resource)


@require_POST
def purge(request: HttpRequest, resource_id: int) -> HttpResponse:
    purge_resource(actor=request.user, resource_id=resource_id)
    messages.success(request, _("It is deleted for good."))
    return redirect("resources:trash")


def _saved(request: HttpRequest, resource: Resource) -> HttpResponse:
    messages.success(request, _("Saved as version %(number)d.") % {"number": resource.latest_version})
    return redirect(resource)

"""The page that says who can see and edit a resource."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.actors import can, require
from accounts.models import Permission
from accounts.selectors.people import people
from portal.core.web.forms import cleaned, posted, refusals_shown_in
from resources.selectors.audience import people_sharing
from resources.selectors.resources import get_controlled
from resources.services.sharing import change_audience, share_with_person, transfer_resource
from resources.web.forms import AudienceForm, PersonAccessForm, TicksAboutForm
from resources.web.ticks import FIELD_NAMES, Ticks, TicksField

MATCHES_SHOWN = 8


def sharing(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = get_controlled(request.user, resource_id)
    form = AudienceForm(actor=request.user, resource=resource, **posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            change_audience(actor=request.user, resource_id=resource_id, **form.choices())
            messages.success(request, _("Sharing is saved."))
            return redirect(resource)
    query = request.GET.get("q", "").strip()
    context = {
        "resource": resource,
        "audience_form": form,
        "shares": [
            (share, can(share.user, Permission.TEACH)) for share in people_sharing(resource) if share.user
        ],
        "query": query,
        "matches": people(request.user, query).exclude(resources=resource)[:MATCHES_SHOWN] if query else [],
    }
    return render(request, "resources/sharing.html", context)


@require_POST
def person(request: HttpRequest, resource_id: int) -> HttpResponse:
    given = cleaned(PersonAccessForm(request.POST))
    if given["access"] == "own":
        resource = transfer_resource(actor=request.user, resource_id=resource_id, user_id=given["person"])
        messages.success(request, _("%(name)s owns this resource now.") % {"name": resource.owner})
        return redirect(resource)
    share_with_person(
        actor=request.user, resource_id=resource_id, user_id=given["person"], access=given["access"]
    )
    return redirect("resources:sharing", resource_id)


def ticks(request: HttpRequest, name: str) -> HttpResponse:
    """The boxes of one field alone, for its search box."""
    if name not in FIELD_NAMES:
        raise Http404
    resource_id = cleaned(TicksAboutForm(request.GET))["resource"]
    if not resource_id:
        require(request.user, Permission.TEACH)
    field = TicksField(name, request.user, get_controlled(request.user, resource_id) if resource_id else None)
    return HttpResponse(Ticks(forms.Form(request.GET), field, name).boxes())

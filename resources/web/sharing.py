"""The page that says who can see and edit a resource."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.actors import can
from accounts.models import Permission
from accounts.selectors.people import people
from portal.core.web.forms import cleaned, posted, refusals_shown_in
from resources.selectors.audience import audience_of, people_sharing
from resources.selectors.resources import get_controlled
from resources.services.sharing import change_audience, share_with_person, transfer_resource
from resources.web.forms import AudienceForm, PersonAccessForm

MATCHES_SHOWN = 8


def sharing(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = get_controlled(request.user, resource_id)
    form = AudienceForm(actor=request.user, current=audience_of(resource), **posted(request))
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

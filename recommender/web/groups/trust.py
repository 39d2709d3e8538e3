"""The page on which people say whose judgement they value."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.selectors.trust import people_to_trust, suggested_people, trusted_people
from accounts.services.trust import set_trust
from portal.core.web.replies import back, page_of, wants_fragment


def trust(request: HttpRequest) -> HttpResponse:
    if query := request.GET.get("q", "").strip():
        page = page_of(request, people_to_trust(request.user, query))
        return render(request, "groups/trust.html", {"query": query, "page": page})
    titles = {
        "groups": _("In your groups"),
        "teachers": _("Your teachers"),
        "classmates": _("In your courses"),
    }
    suggested = [(titles[kind], people) for kind, people in suggested_people(request.user).items() if people]
    page = page_of(request, trusted_people(request.user))
    return render(request, "groups/trust.html", {"page": page, "suggested": suggested})


@require_POST
def trust_person(request: HttpRequest, user_id: int) -> HttpResponse:
    on = "clear" not in request.POST
    person = set_trust(actor=request.user, user_id=user_id, on=on)
    if not wants_fragment(request):
        return back(request, reverse("groups:trust"))
    return render(request, "groups/parts/trust_button.html", {"person": person, "on": on, "focus": True})

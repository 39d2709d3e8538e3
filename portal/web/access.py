"""The page that answers "why can this person see this resource?"."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.actors import can
from accounts.models import Permission
from accounts.selectors.people import accounts, people
from portal.core.web.forms import IdField
from resources.selectors.access import explain_access
from resources.selectors.own import controlled_resources
from resources.selectors.resources import get_controlled

MATCHES_SHOWN = 8


class AccessForm(forms.Form):
    person = forms.CharField(required=False, max_length=150)
    title = forms.CharField(required=False, max_length=300)
    resource = IdField(required=False)


def access(request: HttpRequest) -> HttpResponse:
    actor, form = request.user, AccessForm(request.GET)
    form.is_valid()
    name, title, resource_id = (form.cleaned_data.get(field) for field in ("person", "title", "resource"))
    find = accounts if can(actor, Permission.MANAGE_ACCOUNTS) else people
    persons = list(find(actor).filter(username=name) or find(actor, name)[:MATCHES_SHOWN]) if name else []
    if resource_id:
        resources = [get_controlled(actor, resource_id)]
    else:
        resources = list(controlled_resources(actor, title)[:MATCHES_SHOWN]) if title else []
    is_settled = len(persons) == len(resources) == 1
    context = {
        "frame": "manage/base.html" if can(actor, Permission.MANAGE_RESOURCES) else "manage/alone.html",
        "persons": persons,
        "resources": resources,
        "access": explain_access(actor, persons[0], resources[0].pk) if is_settled else None,
    }
    return render(request, "manage/access.html", context)

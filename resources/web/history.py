"""A resource's versions: the list, what each changed, and going back to one."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.core.web.replies import page_of
from resources.selectors.differences import differences
from resources.selectors.resources import get_resource, get_version, may_edit, version_before, versions_of
from resources.services.editing import restore_version, withdraw_version


@login_not_required
def versions(request: HttpRequest, resource_id: int) -> HttpResponse:
    resource = get_resource(request.user, resource_id)
    context = {
        "resource": resource,
        "page": page_of(request, versions_of(request.user, resource).defer("description", "body")),
        "may_edit": may_edit(request.user, resource),
    }
    return render(request, "resources/versions.html", context)


@login_not_required
def version(request: HttpRequest, resource_id: int, number: int) -> HttpResponse:
    resource = get_resource(request.user, resource_id)
    shown = get_version(request.user, resource, number)
    context = {"resource": resource, "version": shown, "may_edit": may_edit(request.user, resource)}
    context |= differences(version_before(request.user, resource, number), shown)
    return render(request, "resources/version.html", context)


@require_POST
def restore(request: HttpRequest, resource_id: int, number: int) -> HttpResponse:
    expected = request.POST.get("expected_version", "")
    resource = restore_version(
        actor=request.user,
        resource_id=resource_id,
        number=number,
        expected_version=int(expected) if expected.isdecimal() and len(expected) < 10 else None,
    )
    text = _("Version %(old)d is back, as version %(new)d.")
    messages.success(request, text % {"old": number, "new": resource.latest_version})
    return redirect("resources:versions", resource_id)


@require_POST
def withdraw(request: HttpRequest, resource_id: int, number: int) -> HttpResponse:
    withdraw_version(
        actor=request.user, resource_id=resource_id, number=number, withdrawn="show" not in request.POST
    )
    return redirect("resources:versions", resource_id)

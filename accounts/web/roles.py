"""Admins' pages for roles."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.models import Permission
from accounts.selectors.roles import roles
from accounts.services.roles import change_role, create_role, delete_role
from accounts.web.forms import RoleForm
from portal.core.web.forms import posted, refusals_shown_in


def role_list(request: HttpRequest) -> HttpResponse:
    listed, form = roles(request.user), RoleForm(**posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            create_role(actor=request.user, **form.cleaned_data)
            messages.success(request, _("The role is added. Give it to people under Accounts."))
            return redirect("accounts:roles")
    context = {"roles": listed, "permissions": Permission.choices, "form": form}
    return render(request, "accounts/manage/roles.html", context)


def role(request: HttpRequest, name: str) -> HttpResponse:
    shown = get_object_or_404(roles(request.user), name=name)
    form = RoleForm(**posted(request), initial={"permissions": shown.permissions})
    del form.fields["name"]
    if form.is_valid():
        with refusals_shown_in(form):
            change_role(actor=request.user, name=name, **form.cleaned_data)
            messages.success(request, _("The role is saved. It applies at once."))
            return redirect("accounts:roles")
    return render(request, "accounts/manage/role.html", {"role": shown, "form": form})


@require_POST
def delete(request: HttpRequest, name: str) -> HttpResponse:
    delete_role(actor=request.user, name=name)
    messages.success(request, _("The role is deleted."))
    return redirect("accounts:roles")

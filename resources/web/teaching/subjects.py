"""The admins' editor of the subject tree."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.actors import require
from accounts.models import Permission
from portal.core.web.forms import refusals_shown_in
from resources.selectors.subjects import SubjectTree, resources_by_subject
from resources.services import subjects as services
from resources.web.teaching.forms import MergeForm, SubjectForm, SubjectNameForm


def subjects(request: HttpRequest, subject_id: int | None = None) -> HttpResponse:
    """One node with its parts, or the top of the tree. The button that is pressed names the form."""
    require(request.user, Permission.MANAGE_PORTAL)
    tree = SubjectTree()
    subject = tree.get(subject_id) if subject_id else None
    data = {name: request.POST if name in request.POST else None for name in ("add", "save", "merge")}
    add_form = SubjectNameForm(data["add"], prefix="new")
    if add_form.is_valid():
        with refusals_shown_in(add_form):
            services.add_subject(actor=request.user, parent_id=subject_id, **add_form.cleaned_data)
            return redirect(f"{request.path}#add")
    counts = resources_by_subject(request.user)
    context: dict[str, object] = {
        "subject": subject,
        "above": tree.path(subject_id)[:-1],
        "parts": [
            (part, tree.children(part.pk), sum(counts[pk] for pk in tree.branch(part.pk)))
            for part in tree.children(subject_id)
        ],
        "add_form": add_form,
    }
    if subject is None:
        return render(request, "teaching/subjects.html", context)

    initial = {"name": subject.name, "name_zh": subject.name_zh, "parent": subject.parent_id}
    form, merge_form = SubjectForm(data["save"], initial=initial), MergeForm(data["merge"])
    if form.is_valid():
        with refusals_shown_in(form):
            given = dict(form.cleaned_data)
            parent = given.pop("parent")
            services.change_subject(
                actor=request.user, subject_id=subject.pk, parent_id=parent and parent.pk, **given
            )
            messages.success(request, _("The subject is saved."))
            return redirect(request.path)
    if merge_form.is_valid():
        with refusals_shown_in(merge_form):
            into = merge_form.cleaned_data["into"]
            heir = services.merge_subject(actor=request.user, subject_id=subject.pk, into=into and into.pk)
            messages.success(request, _("“%(name)s” is merged into this subject.") % {"name": subject})
            return redirect("teaching:subject", heir.pk)
    context |= {"form": form, "merge_form": merge_form, "count": counts[subject.pk]}
    return render(request, "teaching/subjects.html", context)


@require_POST
def remove(request: HttpRequest, subject_id: int) -> HttpResponse:
    parent_id = services.remove_subject(actor=request.user, subject_id=subject_id)
    messages.success(request, _("The subject is removed."))
    return redirect("teaching:subject", parent_id) if parent_id else redirect("teaching:subjects")

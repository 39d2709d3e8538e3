"""The list of courses, a course's page, and creating, copying and deleting one."""

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from accounts.actors import require
from accounts.models import Permission
from accounts.selectors.courses import get_course, get_run_course, is_enrolled, other_courses, own_courses
from accounts.services.courses import change_course, create_course
from portal.core.web.forms import posted, posted_ids, refusals_shown_in
from portal.core.web.replies import back, page_of
from resources.selectors.outline import outline_of
from resources.services.bulk import share_with_class
from resources.services.terms import Copy, copy_course, delete_course
from resources.web.teaching.bulk import say_outcome
from resources.web.teaching.forms import CopyForm, CourseForm


def course_list(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "")
    page = page_of(request, other_courses(request.user, query))
    context = {"own": own_courses(request.user, query) if page.number == 1 else [], "page": page}
    return render(request, "teaching/courses.html", context)


def course(request: HttpRequest, course_id: int) -> HttpResponse:
    shown = get_course(request.user, course_id)
    outline = outline_of(request.user, shown)
    context = {
        "course": shown,
        "outline": outline,
        "is_run": outline.is_run,
        "is_enrolled": is_enrolled(request.user, shown),
    }
    return render(request, "teaching/course.html", context)


def new(request: HttpRequest) -> HttpResponse:
    require(request.user, Permission.TEACH)
    form = CourseForm(**posted(request))
    if form.is_valid():
        with refusals_shown_in(form):
            return redirect("teaching:course", create_course(actor=request.user, **form.cleaned_data).pk)
    return render(request, "teaching/new_course.html", {"form": form})


def edit(request: HttpRequest, course_id: int) -> HttpResponse:
    shown = get_run_course(request.user, course_id)
    form = CourseForm(**posted(request), initial=model_to_dict(shown))
    if form.is_valid():
        with refusals_shown_in(form):
            change_course(actor=request.user, course_id=course_id, **form.cleaned_data)
            messages.success(request, _("The course is saved."))
            return redirect("teaching:course", course_id)
    return render(request, "teaching/edit_course.html", {"course": shown, "is_run": True, "form": form})


@require_POST
def delete(request: HttpRequest, course_id: int) -> HttpResponse:
    if request.POST.get("code", "").strip() != get_run_course(request.user, course_id).code:
        messages.error(request, _("That is not the course’s code, so nothing was deleted."))
        return redirect("teaching:edit_course", course_id)
    delete_course(actor=request.user, course_id=course_id)
    messages.success(request, _("The course is deleted. Its resources are still in the library."))
    return redirect("teaching:courses")


def copy(request: HttpRequest, course_id: int) -> HttpResponse:
    old = get_run_course(request.user, course_id)
    form = CopyForm(**posted(request), initial={"code": old.code, "name": old.name})
    if form.is_valid():
        with refusals_shown_in(form):
            made = copy_course(actor=request.user, course_id=course_id, **form.cleaned_data)
            _describe(request, made)
            return redirect("teaching:course", made.course.pk)
    return render(request, "teaching/copy_course.html", {"course": old, "is_run": True, "form": form})


@require_POST
def share(request: HttpRequest, course_id: int) -> HttpResponse:
    ticked = posted_ids(request, "resource")
    outcome = share_with_class(actor=request.user, course_id=course_id, resource_ids=ticked)
    count = len(outcome.done)
    text = ngettext(
        "%(count)d resource is shared with the class.",
        "%(count)d resources are shared with the class.",
        count,
    )
    say_outcome(request, text, outcome)
    return back(request, reverse("teaching:course", args=[course_id]))


def _describe(request: HttpRequest, made: Copy) -> None:
    messages.success(request, _("This is the new course. Enrol its students under People."))
    if count := len(made.rescheduled):
        text = ngettext(
            "%(count)d timed resource was copied with a later release time.",
            "%(count)d timed resources were copied with later release times.",
            count,
        )
        messages.info(request, text % {"count": count})
    if count := len(made.held_back):
        text = ngettext(
            "%(count)d timed resource is kept from the new class until you share it.",
            "%(count)d timed resources are kept from the new class until you share them.",
            count,
        )
        messages.warning(request, text % {"count": count})
    if count := len(made.open_early):
        text = ngettext(
            "%(count)d timed resource is for the whole campus, so the new class gets it at its old release time.",
            "%(count)d timed resources are for the whole campus, so the new class gets them at the old times.",
            count,
        )
        messages.warning(request, text % {"count": count})

"""Who is in a course."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from accounts.actors import can
from accounts.models import Permission, User
from accounts.selectors.courses import get_run_course, roster
from accounts.selectors.people import people
from accounts.services.courses import enrol, unenrol
from portal.core.errors import Invalid
from portal.core.web.forms import posted, posted_ids, refusals_shown_in
from portal.core.web.replies import page_of
from resources.web.sharing import MATCHES_SHOWN
from resources.web.teaching.forms import EnrolForm
from resources.web.teaching.undoing import say_undoable


def course_people(request: HttpRequest, course_id: int) -> HttpResponse:
    course, form = get_run_course(request.user, course_id), EnrolForm(**posted(request))
    unchecked: list[User] = []
    if form.is_valid():
        with refusals_shown_in(form):
            result = enrol(actor=request.user, course_id=course_id, **form.cleaned_data)
            text = _("Added: %(added)d. Already in the course: %(already)d.")
            messages.success(request, text % {"added": result.added, "already": result.already})
            if not result.unknown and not result.unchecked:
                return redirect(request.get_full_path())
            unchecked = list(people(request.user).filter(username__in=result.unchecked))
            form = _left_to_correct(result.unknown, form.cleaned_data["as_teachers"])
    query = request.GET.get("q", "").strip()
    others = people(request.user, query).exclude(enrolments__course=course)[:MATCHES_SHOWN] if query else []
    context = {
        "course": course,
        "is_run": True,
        "form": form,
        "page": page_of(request, roster(request.user, course_id, query), 50),
        "query": query,
        "unchecked": unchecked,
        "matches": [(person, can(person, Permission.TEACH)) for person in others],
    }
    return render(request, "teaching/people.html", context)


def _left_to_correct(usernames: list[str], as_teachers: bool) -> EnrolForm:
    if not usernames:
        return EnrolForm(initial={"as_teachers": as_teachers})
    form = EnrolForm({"usernames": "\n".join(usernames), "as_teachers": as_teachers})
    form.add_error(
        "usernames", _("No active account has these usernames. Correct them, or ask an admin to add them.")
    )
    return form


@require_POST
def remove(request: HttpRequest, course_id: int) -> HttpResponse:
    ticked = posted_ids(request, "person")
    try:
        token = unenrol(actor=request.user, course_id=course_id, user_ids=ticked)
    except Invalid as error:
        messages.error(request, error.message)
        return redirect("teaching:people", course_id)
    if request.user.pk in ticked:
        messages.success(request, _("You have left the course."))
        return redirect("teaching:course", course_id)
    text = ngettext("%(count)d person was removed.", "%(count)d people were removed.", len(ticked))
    say_undoable(request, text % {"count": len(ticked)}, token)
    return redirect("teaching:people", course_id)

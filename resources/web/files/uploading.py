"""The page that takes many files. With JavaScript it sends them here one at a time."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor, require
from accounts.models import Permission
from accounts.selectors.audiences import courses_run_by
from portal.core.errors import DomainError, Invalid
from portal.core.web.forms import posted, refusals_shown_in
from resources.models import Section, Visibility
from resources.selectors.allowance import room_left
from resources.selectors.audience import Audience
from resources.services import archives
from resources.services.uploading import Batch, add_file, add_uploads
from resources.web.files.api import OutcomeSerializer
from resources.web.forms import AudienceForm, ClassificationForm, detail_field


class UploadForm(ClassificationForm):
    description = detail_field("description", widget=forms.Textarea({"rows": 2}))
    place = forms.ChoiceField(
        label=_("Put them in a course"),
        required=False,
        help_text=_("Folders become its sections. Without a course, they become tags."),
    )
    keep_zips = forms.BooleanField(label=_("Keep ZIP files whole"), required=False)
    add_duplicates = forms.BooleanField(label=_("Add files that the library has already"), required=False)
    title = forms.CharField(required=False)
    folder = forms.CharField(required=False)

    def __init__(self, *, actor: Actor, **options: Any) -> None:
        """A place is "course:section", where the section may be empty."""
        super().__init__(**options)
        courses = courses_run_by(actor)
        places = {course.pk: [(f"{course.pk}:", str(course))] for course in courses}
        for section in Section.objects.filter(course__in=courses):
            places[section.course_id].append((f"{section.course_id}:{section.pk}", f"\u2003{section}"))
        choices = [choice for course in places.values() for choice in course]
        self.fields["place"].choices = [("", "—"), *choices]  # type: ignore[attr-defined]

    def batch(self, audience: Audience) -> Batch:
        given = self.cleaned_data
        course, _colon, section = given["place"].partition(":")
        return Batch(
            audience,
            details={name: given[name] for name in (*ClassificationForm.base_fields, "description")},
            course=int(course) if course else None,
            section=int(section) if section else None,
            keep_zips=given["keep_zips"],
            add_duplicates=given["add_duplicates"],
        )


def upload(request: HttpRequest) -> HttpResponse:
    require(request.user, Permission.TEACH)
    course, section = request.GET.get("course", ""), request.GET.get("section", "")
    form = UploadForm(actor=request.user, initial={"place": f"{course}:{section}"}, **posted(request))
    for_the_class = {"visibility": Visibility.PRIVATE, "courses": [course]} if course else {}
    audience_form = AudienceForm(actor=request.user, initial=for_the_class, **posted(request))
    if "file" in request.FILES:
        return _one_file(request, form, audience_form)
    outcomes = None
    if form.is_valid() and audience_form.is_valid():
        with refusals_shown_in(form):
            if not (uploads := request.FILES.getlist("files")):
                raise Invalid(_("Choose at least one file."))
            batch = form.batch(Audience(**audience_form.choices()))
            outcomes = add_uploads(actor=request.user, batch=batch, uploads=list(uploads))
    context = {"form": form, "audience_form": audience_form, "outcomes": outcomes}
    limits = {"largest": settings.LARGEST_FILE, "room": room_left(request.user), "zip": archives}
    return render(request, "files/upload.html", context | limits)


def _one_file(request: HttpRequest, form: UploadForm, audience_form: AudienceForm) -> JsonResponse:
    try:
        for each in (form, audience_form):
            for name, errors in each.errors.items():
                raise Invalid(f"{each[name].label}: {errors[0]}")
        outcomes = add_file(
            actor=request.user,
            batch=form.batch(Audience(**audience_form.choices())),
            upload=request.FILES.getlist("file")[0],
            title=form.cleaned_data["title"],
            folder=form.cleaned_data["folder"],
        )
    except DomainError as error:
        return JsonResponse({"detail": error.message}, status=error.status)
    return JsonResponse(OutcomeSerializer(outcomes, many=True).data, safe=False)

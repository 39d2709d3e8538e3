"""Forms for many resources at once, in which an untouched field changes nothing."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor
from portal.core.web.forms import MomentInput
from resources.models import Visibility
from resources.models.details import Language, Level, Licence, ResourceType
from resources.selectors.outline import sections_run_by
from resources.services.bulk import Outcome, edit_many, place_many, share_many
from resources.web.forms import SubjectField, TagsField, detail_field
from resources.web.ticks import offer, show_what_was_looked_for

KEEP, CLEAR = ("", _("Keep as it is")), ("none", _("Clear it"))


def _choice(label: Any, *choices: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[KEEP, *choices])


class BulkForm(forms.Form):
    def __init__(self, *, actor: Actor, **options: Any) -> None:
        super().__init__(**options)
        self.actor = actor

    def apply(self, resource_ids: list[int]) -> Outcome:
        raise NotImplementedError


class DetailsForm(BulkForm):
    subject_id = _choice(_("Subject"))
    type = _choice(_("Type"), *ResourceType.choices)
    level = _choice(_("Level"), CLEAR, *Level.choices)
    language = _choice(_("Language"), CLEAR, *Language.choices)
    licence = _choice(_("Licence"), CLEAR, *Licence.choices)
    add_tags = TagsField(label=_("Add tags"), required=False, help_text=_("Separate them with commas."))
    remove_tags = TagsField(label=_("Remove tags"), required=False)
    note = detail_field("note", help_text=_("Each resource that changes gets a new version, with this note."))

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fields["subject_id"] = _choice(_("Subject"), CLEAR, *list(SubjectField().choices)[1:])  # type: ignore[arg-type]

    def apply(self, resource_ids: list[int]) -> Outcome:
        given = dict(self.cleaned_data)
        more = {name: given.pop(name) for name in ("add_tags", "remove_tags", "note")}
        changes = {name: "" if value == CLEAR[0] else value for name, value in given.items() if value}
        if "subject_id" in changes:
            changes["subject_id"] = int(changes["subject_id"]) if changes["subject_id"] else None
        return edit_many(actor=self.actor, resource_ids=resource_ids, changes=changes, **more)


class AudienceForm(BulkForm):
    visibility = _choice(_("Who can see it"), *Visibility.choices)
    release_at = forms.DateTimeField(
        label=_("Release time"),
        required=False,
        widget=MomentInput,
        help_text=_("Left empty, each keeps its own."),
    )
    release_now = forms.BooleanField(label=_("Release them now"), required=False)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        offer(self, "add_courses", self.actor, label=_("Share with these courses"))
        offer(self, "remove_courses", self.actor, label=_("Stop sharing with these courses"))
        offer(self, "add_groups", self.actor, label=_("Share with these study groups"))
        offer(self, "remove_groups", self.actor, label=_("Stop sharing with these study groups"))

    def clean(self) -> None:
        show_what_was_looked_for(self)
        if self.cleaned_data.get("release_at") and self.cleaned_data.get("release_now"):
            self.add_error("release_now", _("Choose either a release time or this."))

    def apply(self, resource_ids: list[int]) -> Outcome:
        given = self.cleaned_data
        changes = {name: given[name] for name in ("visibility", "release_at") if given[name]}
        changes |= {"release_at": None} if given["release_now"] else {}
        add, remove = (
            {
                name: frozenset(row.pk for row in given.get(f"{verb}_{name}", ()))
                for name in ("courses", "groups")
            }
            for verb in ("add", "remove")
        )
        return share_many(
            actor=self.actor, resource_ids=resource_ids, changes=changes, add=add, remove=remove
        )


class PlaceForm(BulkForm):
    section_id = forms.IntegerField()
    share = forms.BooleanField(
        label=_("Share my restricted ones with the class"),
        required=False,
        initial=True,
        help_text=_(
            "A place in a course does not by itself let anyone see a resource. Release times still apply."
        ),
    )

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        by_course: dict[str, list[tuple[int, str]]] = {}
        for section in sections_run_by(self.actor):
            by_course.setdefault(str(section.course), []).append((section.pk, section.title))
        self.has_no_sections = not by_course
        self.fields["section_id"] = forms.TypedChoiceField(
            label=_("Section"), choices=[("", "—"), *by_course.items()], coerce=int
        )

    def apply(self, resource_ids: list[int]) -> Outcome:
        return place_many(actor=self.actor, resource_ids=resource_ids, **self.cleaned_data)

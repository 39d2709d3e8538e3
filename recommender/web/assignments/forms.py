from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor
from accounts.selectors.audiences import courses_run_by, groups_reached_by
from portal.core.web.forms import IdField
from resources.selectors.assignments import resources_to_assign
from resources.selectors.cards import cards
from resources.services.assignments import MOST_RESOURCES

OFFERED = 40
AUDIENCES_OFFERED = 200  # of each kind; a course's or a group's own page leads to the rest


class TermsForm(forms.Form):
    due_on = forms.DateField(label=_("Due date"), widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"))
    note = forms.CharField(
        label=_("Note to the students"), required=False, max_length=1000, widget=forms.Textarea({"rows": 3})
    )


class LinkedFromForm(forms.Form):
    """What the link to a new assignment says of it."""

    course = IdField(required=False)
    group = IdField(required=False)
    resource = IdField(required=False)


class AssignmentForm(TermsForm):
    audience = forms.ChoiceField(label=_("Who it is for"))
    resources = forms.TypedMultipleChoiceField(
        label=_("Resources"), coerce=int, widget=forms.CheckboxSelectMultiple
    )
    matching = forms.CharField(label=_("Find more by title"), required=False, max_length=200)

    def __init__(self, *, actor: Actor, **options: Any) -> None:
        super().__init__(**options)
        kind, _dash, digits = (self["audience"].value() or "").partition("-")
        chosen = _ids([digits])
        audiences: list[Any] = [("", _("Choose a course or a study group"))]
        for name, title, rows in (
            ("course", _("Courses"), courses_run_by(actor)),
            ("group", _("Study groups"), groups_reached_by(actor)),
        ):
            offered = [*rows.filter(pk__in=chosen if kind == name else []), *rows[:AUDIENCES_OFFERED]]
            if offered:
                audiences.append((title, list({f"{name}-{row.pk}": str(row) for row in offered}.items())))
        self.fields["audience"].choices = audiences  # type: ignore[attr-defined]
        words = (self["matching"].value() or "").replace("\0", "").strip()[:200]
        found = resources_to_assign(actor, words, chosen[0] if kind == "course" and chosen else None)
        self.found = dict(found.values_list("pk", "title")[:OFFERED])
        ticked = cards(actor, _ids(self["resources"].value() or [])[: MOST_RESOURCES + OFFERED])
        titles = {resource.pk: resource.title for resource in ticked} | self.found
        self.fields["resources"].choices = list(titles.items())  # type: ignore[attr-defined]

    def choices(self) -> dict[str, Any]:
        """Arguments of `assign_resources`."""
        given = self.cleaned_data
        kind, _dash, pk = given["audience"].partition("-")
        terms = {"due_on": given["due_on"], "note": given["note"]}
        return {f"{kind}_id": int(pk), "resource_ids": given["resources"]} | terms


def _ids(values: list[Any]) -> list[int]:
    """Those that could be ids, before the form is checked."""
    return [int(text) for text in map(str, values) if text.isdecimal() and len(text) <= 18]

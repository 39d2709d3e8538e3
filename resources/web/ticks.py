"""Boxes to tick for courses or study groups, of which a teacher may reach thousands."""

import re
from functools import cached_property
from typing import Any

from django import forms
from django.db.models import Model, Q, QuerySet
from django.urls import reverse
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.actors import Actor
from accounts.selectors.audiences import courses_run_by, groups_reached_by
from portal.core.web.converters import IdConverter
from resources.models import Resource

OFFERED = 20
# What someone may choose from, the fields in which their words are looked for, and what the search box says.
KINDS = {
    "courses": (courses_run_by, ("code", "name", "term"), gettext_lazy("Find other courses")),
    "groups": (groups_reached_by, ("name",), gettext_lazy("Find other study groups")),
}
FIELD_NAMES = [f"{verb}{kind}" for verb in ("", "add_", "remove_") for kind in KINDS]


class Ticks(forms.BoundField):
    field: TicksField

    @property
    def words(self) -> str:
        return self.form.data.get(f"{self.name}_like", "").replace("\0", "")[:200].strip()

    def as_widget(self, widget: Any = None, attrs: Any = None, only_initial: bool = False) -> SafeString:
        if len(self.field.first) <= OFFERED:
            return self.boxes()
        about = f"?resource={self.field.resource.pk}" if self.field.resource else ""
        finder = {
            "placeholder": self.field.prompt,
            "aria-label": self.field.prompt,
            "autocomplete": "off",
            "hx-get": reverse("resources:ticks", args=[self.name]) + about,
            "hx-trigger": "input changed delay:200ms",
            "hx-include": "closest fieldset",
            "hx-target": f"#{self.auto_id}",
            "hx-swap": "outerHTML",
        }
        return forms.SearchInput(finder).render(f"{self.name}_like", self.words) + self.boxes()

    def boxes(self) -> SafeString:
        """Those that are ticked, and then the first that match."""
        field = self.field
        ids = [pk for pk in self.value() or [] if re.fullmatch(IdConverter.regex, str(pk))]
        ticked = field.reached.filter(pk__in=ids)
        found = field.matching(self.words)[:OFFERED] if self.words else field.first[:OFFERED]
        choices = {row.pk: str(row) for row in [*ticked, *found]}
        return super().as_widget(forms.CheckboxSelectMultiple(choices=list(choices.items())))


class TicksField(forms.ModelMultipleChoiceField):
    """For the field `name` of FIELD_NAMES. What `resource` is shared with already can stay, whoever chose it."""

    bound_field_class = Ticks
    widget = forms.CheckboxSelectMultiple

    def __init__(self, name: str, actor: Actor, resource: Resource | None = None, **options: Any) -> None:
        reach, self._searched, self.prompt = KINDS[name.rpartition("_")[2]]
        self.resource = resource
        self.reached: QuerySet = reach(actor)
        if resource:
            every = self.reached.model._default_manager
            self.reached |= every.filter(pk__in=every.filter(shares__resource=resource).values("pk"))
        super().__init__(self.reached, required=False, **options)

    @cached_property
    def first(self) -> list[Model]:
        """One more than is offered, if there are more."""
        return list(self.reached[: OFFERED + 1])

    def matching(self, words: str) -> QuerySet:
        found = self.reached
        for word in words.split()[:10]:
            found = found.filter(
                Q(*((f"{name}__icontains", word) for name in self._searched), _connector=Q.OR)
            )
        return found


def offer(
    form: forms.BaseForm, name: str, actor: Actor, resource: Resource | None = None, **options: Any
) -> None:
    """Add the field, unless there is nothing to tick."""
    if (field := TicksField(name, actor, resource, **options)).first:
        form.fields[name] = field


def show_what_was_looked_for(form: forms.BaseForm) -> None:
    """In a form's `clean`. Enter in a search box sends the form, and without JavaScript that is the way to search."""
    for shown in form:
        if isinstance(shown, Ticks) and shown.words and shown.name in form.cleaned_data:
            ticked = [row.pk for row in form.cleaned_data[shown.name]]
            if not shown.field.matching(shown.words).filter(pk__in=ticked).exists():
                form.add_error(shown.name, _("Tick one of those that were found, or empty the search box."))

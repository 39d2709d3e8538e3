import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.actors import Actor
from portal.core.web.forms import IdField, MomentInput
from resources.models import Resource, Version, Visibility
from resources.models.details import Language, Level, ResourceType
from resources.selectors.audience import Audience, audience_of
from resources.selectors.browsing import Sort
from resources.selectors.subjects import SubjectTree
from resources.web.ticks import offer, show_what_was_looked_for

COMMA, SEMICOLON = re.compile("[,，、]"), re.compile("[;；]")


class TagsField(forms.CharField):
    def prepare_value(self, value: Any) -> str:
        if not isinstance(value, list):
            return value
        # A tag may hold a comma, as an imported one can; semicolons then keep it whole.
        return "; ".join(value) + ";" if COMMA.search("".join(value)) else ", ".join(value)

    def clean(self, value: Any) -> list[str]:
        text = super().clean(value)
        separators = SEMICOLON if SEMICOLON.search(text) else COMMA
        return [tag.strip() for tag in separators.split(text) if tag.strip()]


class SubjectField(forms.TypedChoiceField):
    """A place in the subject tree. Cleans to the Subject, or None."""

    def __init__(self, **options: Any) -> None:
        options.setdefault("label", _("Subject"))
        super().__init__(
            choices=self._tree, coerce=self._subject, empty_value=None, required=False, **options
        )

    @staticmethod
    def _tree() -> list[tuple[object, str]]:
        return [
            ("", "—"),
            *((subject.pk, "\u2003" * depth + str(subject)) for subject, depth in SubjectTree().walk()),
        ]

    @staticmethod
    def _subject(value: str) -> object:
        return SubjectTree().by_id[int(value)]

    def prepare_value(self, value: Any) -> Any:
        return getattr(value, "pk", value)


def detail_field(name: str, **options: Any) -> Any:
    """A plain form's field for one of a resource's details."""
    field = Version._meta.get_field(name).formfield(**options)  # type: ignore[union-attr]
    if isinstance(field, forms.ChoiceField) and not field.required:
        field.choices = [("", "—"), *list(field.choices)[1:]]  # type: ignore[arg-type]
    return field


class ClassificationForm(forms.Form):
    """The details that many resources can share."""

    type = detail_field("type")
    subject = SubjectField()
    level = detail_field("level")
    language = detail_field("language")
    licence = detail_field("licence")
    tags = TagsField(label=_("Tags"), required=False, help_text=_("Separate them with commas."))


class DetailsForm(ClassificationForm):
    title = detail_field("title")
    description = detail_field(
        "description",
        widget=forms.Textarea({"rows": 4}),
        help_text=_("What will a student learn from it? You can use Markdown."),
    )
    file = forms.FileField(label=_("File"), required=False, max_length=255)
    url = detail_field("url", widget=forms.URLInput({"placeholder": "https://"}))
    body = detail_field(
        "body",
        widget=forms.Textarea({"rows": 12}),
        help_text=_("Markdown: # heading, **bold**, - list, `code`."),
    )

    def details(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in DetailsForm.base_fields if name != "file"}


class EditForm(DetailsForm):
    remove_file = forms.BooleanField(label=_("Remove the file"), required=False)
    note = detail_field("note", help_text=_("A few words for the history, which readers can see."))
    started_from = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=2**31 - 1)
    expected_version = forms.IntegerField(widget=forms.HiddenInput)

    @classmethod
    def initial_for(cls, version: Version) -> dict[str, Any]:
        details = {name: getattr(version, name) for name in DetailsForm.base_fields if name != "file"}
        return details | {"started_from": version.number, "expected_version": version.number}

    def changes_since(self, version: Version) -> dict[str, Any]:
        """Only what this editor changed, so that saving after a conflict keeps the other's changes too."""
        tags, shown = self.fields["tags"], self.initial_for(version)
        shown["tags"] = tags.clean(
            tags.prepare_value(version.tags)
        )  # One with a semicolon comes back as two.
        changes = {
            name: value
            for name, value in self.details().items()
            if _comparable(value) != _comparable(shown[name])
        }
        return changes | ({"file_id": None, "file_name": ""} if self.cleaned_data["remove_file"] else {})


def _comparable(value: object) -> object:
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else value


class AudienceForm(forms.Form):
    visibility = forms.ChoiceField(
        label=_("Who can see it"), choices=Visibility, initial=Visibility.CAMPUS, widget=forms.RadioSelect
    )
    release_at = forms.DateTimeField(
        label=_("Release time"),
        required=False,
        widget=MomentInput,
        help_text=_("Until then, only you and your co-editors see it. Leave it empty to release at once."),
    )

    def __init__(self, *, actor: Actor, resource: Resource | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.initial = vars(audience_of(resource) if resource else Audience()) | dict(self.initial)
        offer(self, "courses", actor, resource, label=_("Courses"))
        offer(self, "groups", actor, resource, label=_("Study groups"))

    def clean(self) -> None:
        if self.cleaned_data.get("visibility") == Visibility.PRIVATE:  # The boxes are hidden otherwise.
            show_what_was_looked_for(self)

    def choices(self) -> dict[str, Any]:
        """Fields of `Audience`."""
        ids = {
            name: frozenset(row.pk for row in self.cleaned_data.get(name, ()))
            for name in ("courses", "groups")
        }
        return {
            "visibility": self.cleaned_data["visibility"],
            "release_at": self.cleaned_data["release_at"],
        } | ids


class TicksAboutForm(forms.Form):
    resource = IdField(required=False)


class PersonAccessForm(forms.Form):
    person = IdField()
    access = forms.ChoiceField(choices=[(name, name) for name in ("read", "edit", "none", "own")])


class RatingForm(forms.Form):
    stars = forms.IntegerField(min_value=0, max_value=5)  # 0 takes the rating back
    comment = forms.CharField(required=False)


class LibraryForm(forms.Form):
    """The library's filters. One that makes no sense is ignored."""

    subject = IdField(required=False)
    course = IdField(required=False)
    teacher = IdField(required=False)
    type = forms.ChoiceField(choices=ResourceType, required=False)
    level = forms.ChoiceField(choices=Level, required=False)
    language = forms.ChoiceField(choices=Language, required=False)
    sort = forms.ChoiceField(choices=Sort, required=False)

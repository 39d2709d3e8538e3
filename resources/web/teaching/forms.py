import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.models import Course
from portal.core.web.forms import IdField
from resources.models import Subject
from resources.models.review import LONGEST_NOTE, Decision, Report
from resources.selectors.counting import Period
from resources.web.forms import SubjectField


def note_field(**options: Any) -> forms.CharField:
    return forms.CharField(
        required=False, max_length=LONGEST_NOTE, widget=forms.Textarea({"rows": 3}), **options
    )


def model_field(model: Any, name: str, **options: Any) -> Any:
    return model._meta.get_field(name).formfield(**options)


class CourseForm(forms.Form):
    code = model_field(Course, "code")
    name = model_field(Course, "name")
    term = model_field(Course, "term")
    description = model_field(
        Course, "description", widget=forms.Textarea({"rows": 5}), help_text=_("You can use Markdown.")
    )


class CopyForm(forms.Form):
    term = model_field(Course, "term", label=_("New term"), required=True)
    code = model_field(Course, "code")
    name = model_field(Course, "name")
    weeks_later = forms.IntegerField(
        label=_("Release timed resources this many weeks later"),
        required=False,
        min_value=1,
        max_value=520,
        help_text=_(
            "For example 26 for next term, or 52 for next year. The new course gets its own copy of each, so the "
            "old class keeps theirs. Left empty, they are kept from the new class until you share them."
        ),
    )
    with_teachers = forms.BooleanField(label=_("Keep the co-teachers"), required=False, initial=True)


class EnrolForm(forms.Form):
    usernames = forms.CharField(
        label=_("Usernames"),
        widget=forms.Textarea({"rows": 5}),
        help_text=_("Paste a column from a spreadsheet, or separate them with spaces or commas."),
    )
    as_teachers = forms.BooleanField(label=_("Add them as co-teachers"), required=False)
    even_unchecked = forms.BooleanField(widget=forms.HiddenInput, required=False)

    def clean_usernames(self) -> list[str]:
        return re.findall(r"[^\s,;，；、]+", self.cleaned_data["usernames"])


class MoveForm(forms.Form):
    """People count places from 1."""

    place = forms.IntegerField(required=False, min_value=1, max_value=2**31 - 1)
    section = IdField(required=False)

    def clean_place(self) -> int | None:
        return self.cleaned_data["place"] - 1 if self.cleaned_data["place"] else None


class PeriodForm(forms.Form):
    period = forms.TypedChoiceField(choices=Period, coerce=Period, required=False, empty_value=Period.DAYS)


class DecisionForm(forms.Form):
    number = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        scale = [(score, score) for score in range(1, 6)]
        for name, label in Decision.CRITERIA.items():
            self.fields[name] = forms.TypedChoiceField(
                label=label, choices=scale, coerce=int, widget=forms.RadioSelect
            )
        self.fields["note"] = note_field(
            label=_("Note to the author"), help_text=_("Needed if you return it.")
        )


class ReportForm(forms.Form):
    reason = forms.ChoiceField(label=_("What is wrong?"), choices=Report.Reason, widget=forms.RadioSelect)
    details = note_field(
        label=_("Details"), help_text=_("Only moderators read this, and only they see who sent it.")
    )


class ReportedForm(forms.Form):
    review_by = IdField(required=False)


class SettleForm(forms.Form):
    outcome = forms.CharField(widget=forms.HiddenInput)
    note = note_field(
        label=_("Note to the owner"), help_text=_("Needed if you tell the owner or take it down.")
    )


class SubjectNameForm(forms.Form):
    name = model_field(Subject, "name")
    name_zh = model_field(Subject, "name_zh")


class SubjectForm(SubjectNameForm):
    parent = SubjectField(label=_("Part of"))


class MergeForm(forms.Form):
    into = SubjectField(label=_("Merge it into"))

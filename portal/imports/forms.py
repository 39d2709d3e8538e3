from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from portal.core.tables import Table
from portal.core.web.forms import IdField
from portal.imports.plans import Wanted
from resources.models import Visibility


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("CSV or Excel file"), widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"})
    )


class ColumnsForm(forms.Form):
    """Which of a table's columns is which. It travels in the address, so that a preview can be paged."""

    upload = forms.CharField(widget=forms.HiddenInput)
    file = forms.CharField(widget=forms.HiddenInput, max_length=255)

    def __init__(self, query: QueryDict, whole: Table, wanted: Mapping[str, Wanted]) -> None:
        super().__init__(query)
        self.keys = list(wanted)
        choices: list[tuple[str, Any]] = [("", _("Not in this file"))]
        for header, column in whole.columns.items():
            example = next(filter(None, column.values), "")
            choices.append(
                (header, f"{header} ({example[:24]})" if example and "pass" not in header.lower() else header)
            )
        for key, wish in wanted.items():
            self.fields[key] = forms.ChoiceField(label=str(wish.label), choices=choices, required=False)

    def column_fields(self) -> list[forms.BoundField]:
        return [self[key] for key in self.keys]

    def option_fields(self) -> list[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name not in self.keys]

    def chosen(self) -> dict[str, str]:
        return {key: self.cleaned_data[key] for key in self.keys if self.cleaned_data[key]}


class RosterForm(ColumnsForm):
    suspend_leavers = forms.BooleanField(
        label=_("Suspend every student who is not in this file"),
        help_text=_("Only for a roster of the whole campus. The preview lists them as leavers."),
        required=False,
    )
    mail = forms.BooleanField(label=_("Email new users a link to set their password"), required=False)

    def __init__(self, query: QueryDict, whole: Table, wanted: Mapping[str, Wanted]) -> None:
        super().__init__(query, whole, wanted)
        if not settings.SENDS_MAIL:
            del self.fields["mail"]


class CatalogueForm(ColumnsForm):
    visibility = forms.ChoiceField(label=_("Who can see the new resources"), choices=Visibility.choices)


class NewAccountsForm(forms.Form):
    first_id, last_id = IdField(), IdField()

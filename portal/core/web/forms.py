import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from portal.core.errors import Conflict, Invalid, TooFast, TooLarge
from portal.core.web.converters import LARGEST_ID, IdConverter


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class MomentInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%dT%H:%M")


def posted(request: HttpRequest) -> dict[str, Any]:
    """Arguments that bind a form on POST, even an empty one, and leave it unbound otherwise."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


@contextmanager
def refusals_shown_in(form: forms.BaseForm) -> Iterator[None]:
    """Put a service's refusal beside the field it concerns, so that the person keeps what they typed."""
    try:
        yield
    except (Invalid, Conflict, TooLarge, TooFast) as error:
        form.add_error(error.field if error.field in form.fields else None, error.message)


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The values of a form that only buttons fill in, where there is nothing for a person to correct."""
    if not form.is_valid():
        field, errors = next(iter(form.errors.items()))
        raise Invalid(f"{field}: {errors[0]}", field=field)
    return form.cleaned_data


def posted_ids(request: HttpRequest, name: str) -> list[int]:
    """The rows whose boxes were ticked."""
    return [int(value) for value in request.POST.getlist(name) if re.fullmatch(IdConverter.regex, value)]


class IdField(forms.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_ID, widget=forms.HiddenInput, **options)

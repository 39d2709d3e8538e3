"""Words, numbers and dates in the language of the page that is being rendered."""

import datetime
from contextvars import ContextVar
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from django.template import defaultfilters
from django.utils import formats, timezone, translation
from django.utils.functional import Promise
from markupsafe import Markup

# Set while a template renders. Asking Django for the language costs more than looking a message up.
language: ContextVar[str] = ContextVar("language")

_LOCALISED = (float, Decimal, datetime.date, datetime.time)


def shown(value: object) -> object:
    """What a template prints for a value: times in the portal's zone, numbers and dates in the page's language."""
    if isinstance(value, (str, int)):
        return value
    if isinstance(value, Promise):
        # Menus' and choices' labels live as long as the process, and are translated once for each language.
        texts = vars(value).setdefault("texts", {})
        return texts.get(language.get()) or texts.setdefault(language.get(), str(value))
    if isinstance(value, _LOCALISED):
        return formats.localize(timezone.localtime(value) if isinstance(value, datetime.datetime) else value)
    # Before escaping, since a message or a form may turn out to be HTML.
    return str(value)


def gettext(message: str, /, **values: object) -> Markup:
    """Messages are trusted and may hold HTML. The values put into them are escaped. A percent sign is `%%`."""
    text = _translated(language.get(), "", message)
    return _filled(text, values) if "%" in text else text


def pgettext(context: str, message: str, /, **values: object) -> Markup:
    text = _translated(language.get(), context, message)
    return _filled(text, values) if "%" in text else text


def ngettext(singular: str, plural: str, number: int, /, **values: object) -> Markup:
    return _filled(Markup(translation.ngettext(singular, plural, number)), values)


@cache
def _translated(language: str, context: str, message: str) -> Markup:
    return Markup(translation.pgettext(context, message) if context else translation.gettext(message))


def _filled(text: Markup, values: dict[str, object]) -> Markup:
    return text % {name: shown(value) for name, value in values.items()}


def truncatechars(value: object, most: int) -> str:
    """Django's filter, which walks through the characters even of a text that fits."""
    text = str(value)
    return text if len(text) <= most else defaultfilters.truncatechars(text, most)


def date(value: datetime.date | None, format_name: str = "DATE_FORMAT") -> str:
    """A date, or a moment in the portal's zone, in one of Django's named formats."""
    if isinstance(value, datetime.datetime):
        moment = timezone.localtime(value).replace(tzinfo=None)
        value = moment if "TIME" in format_name else moment.date()
    return _date(language.get(), value, format_name) if value else ""


@lru_cache(maxsize=4096)
def _date(language: str, value: datetime.date, format_name: str) -> str:
    return formats.date_format(value, format_name)


def floatformat(value: Any, places: int | str = -1) -> str:
    """Django's filter, which is too slow for every card's stars. They take few different values."""
    return _floatformat(language.get(), value, places) if value or value == 0 else ""


@lru_cache(maxsize=4096)
def _floatformat(language: str, value: Any, places: int | str) -> str:
    return defaultfilters.floatformat(value, places)

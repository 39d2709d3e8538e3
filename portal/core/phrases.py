"""Parts of messages: translated inside the portal, and English where tables are read without Django."""

from collections.abc import Iterable

from django.apps import apps
from django.utils import translation


def gettext(message: str) -> str:
    return translation.gettext(message) if apps.ready else message


def listed(things: Iterable[object]) -> str:
    """With the language's own comma between them."""
    comma = translation.pgettext("between the items of a list", ", ") if apps.ready else ", "
    return comma.join(map(str, things))

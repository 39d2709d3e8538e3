"""Parts of messages: translated inside the portal, and English where tables are read without loading Django."""

from collections.abc import Iterable


def gettext(message: str) -> str:
    from django.apps import apps
    from django.utils import translation

    return translation.gettext(message) if apps.ready else message


def listed(things: Iterable[object]) -> str:
    """With the language's own comma between them."""
    from django.apps import apps
    from django.utils import translation

    comma = translation.pgettext("between the items of a list", ", ") if apps.ready else ", "
    return comma.join(map(str, things))

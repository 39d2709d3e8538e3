"""Messages about tables: translated inside the portal, English in offline runs, which start no Django."""


def gettext(message: str) -> str:
    from django.apps import apps
    from django.utils import translation

    return translation.gettext(message) if apps.ready else message

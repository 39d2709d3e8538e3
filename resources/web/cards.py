"""The parts of a card that a page has dozens of, but only a few different ones."""

from functools import cache

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from markupsafe import Markup

from portal.core.web import wording
from portal.core.web.addresses import icon
from resources.models import ShelfEntry
from resources.models.details import ResourceType

BUTTONS = {
    "planned": ("bookmark", pgettext_lazy("button", "Plan")),
    "favourite": ("heart", _("Favourite")),
    "completed": ("check", _("Completed")),
}
LABELLED = Markup(
    '<button class="button" name="{name}" value="{mark}" aria-pressed="{on}"{focus}>{icon}{label}</button>'
)
PLAIN = Markup(
    '<button class="button quiet round" name="{name}" value="{mark}" aria-pressed="{on}"{focus}'
    ' title="{label}" aria-label="{label}">{icon}</button>'
)


def type_name(resource_type: str) -> str:
    return _type_names(wording.language.get())[resource_type]


@cache
def _type_names(language: str) -> dict[str, str]:
    return {value: str(label) for value, label in ResourceType.choices}


def mark_buttons(entry: ShelfEntry | None, is_labelled: bool, focus: str) -> Markup:
    """Toggles for plan, favourite and completed. The one just pressed keeps the keyboard's focus."""
    marked = tuple(mark for mark in BUTTONS if getattr(entry, mark)) if entry else ()
    return _buttons(wording.language.get(), marked, is_labelled, focus if focus in BUTTONS else "")


@cache
def _buttons(language: str, marked: tuple[str, ...], is_labelled: bool, focus: str) -> Markup:
    return Markup().join(
        (LABELLED if is_labelled else PLAIN).format(
            name="clear" if mark in marked else "set",
            mark=mark,
            on="true" if mark in marked else "false",
            focus=" autofocus" if mark == focus else "",
            icon=icon(symbol),
            label=label,
        )
        for mark, (symbol, label) in BUTTONS.items()
    )

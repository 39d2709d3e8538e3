from functools import cache

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import get_language, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from portal.core.templatetags.ui import icon

register = template.Library()

BUTTONS = {
    "planned": ("bookmark", pgettext_lazy("button", "Plan")),
    "favourite": ("heart", _("Favourite")),
    "completed": ("check", _("Completed")),
}
LABELLED = (
    '<button class="button" name="{name}" value="{mark}" aria-pressed="{on}"{focus}>{icon}{label}</button>'
)
PLAIN = (
    '<button class="button quiet round" name="{name}" value="{mark}" aria-pressed="{on}"{focus}'
    ' title="{label}" aria-label="{label}">{icon}</button>'
)


@register.simple_tag(takes_context=True)
def mark_button(context: template.Context, mark: str) -> SafeString:
    """A toggle for the resource in context. The one just pressed keeps the keyboard's focus."""
    on = getattr(context["resource"].entry, mark, False)
    return _button(mark, on, bool(context.get("labelled")), context.get("focus") == mark, get_language())


@cache
def _button(mark: str, on: bool, is_labelled: bool, has_focus: bool, language: str) -> SafeString:
    """A page has dozens, but only a few different ones."""
    symbol, label = BUTTONS[mark]
    return format_html(
        LABELLED if is_labelled else PLAIN,
        name="clear" if on else "set",
        mark=mark,
        on="true" if on else "false",
        focus=" autofocus" if has_focus else "",
        icon=icon(symbol),
        label=label,
    )

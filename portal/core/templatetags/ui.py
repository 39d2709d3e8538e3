"""Tags that every template may use without loading them."""

from functools import cache

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from portal.core.markdown import to_html

register = template.Library()
register.filter("markdown", to_html)


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    """A decorative symbol from static/icons.svg."""
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.filter
def initial(name: object) -> str:
    return str(name)[:1]


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, url_name: str, title: str, *args: object) -> SafeString:
    """A link that knows when it leads to the page that is open."""
    url = reverse(url_name, args=args)
    html = '<a href="{}" aria-current="page">{}</a>' if url == context.request.path else '<a href="{}">{}</a>'
    return format_html(html, url, title)


@register.simple_tag(takes_context=True)
def toggled(context: template.RequestContext, name: str, value: object) -> str:
    """This page's query with a filter set to `value`, or taken away if it has that value, from the first page."""
    query = context.request.GET.copy()
    query.pop("page", None)
    if query.pop(name, None) != [str(value)]:
        query[name] = str(value)
    return f"?{query.urlencode()}"

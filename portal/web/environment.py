"""Jinja2 as the portal uses it, and all that templates may call."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import jinja2
from django.template import defaultfilters
from django.utils import timezone, translation
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context

from portal.core import markdown, phrases
from portal.core.branding import current
from portal.core.web import addresses, charts, wording
from portal.web.branding import branding_file
from recommender.web import related
from recommender.web.groups import panels
from resources.selectors.review import review_status
from resources.web import cards
from resources.web.files import reader
from resources.web.teaching import notices


class Template(jinja2.Template):
    def render(self, *args: Any, **kwargs: Any) -> str:
        earlier = wording.language.set(translation.get_language() or "")
        try:
            return super().render(*args, **kwargs)
        finally:
            wording.language.reset(earlier)


class Compiler(CodeGenerator):
    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        """Jinja2 asks at each call whether the function wants the context, which takes longer than these do."""
        is_plain = isinstance(node.node, nodes.Name) and node.node.name in CALLED_DIRECTLY
        if not is_plain or node.dyn_args or node.dyn_kwargs or forward_caller:
            super().visit_Call(node, frame, forward_caller=forward_caller)
            return
        self.visit(node.node, frame)
        self.write("(")
        for argument in (*node.args, *node.kwargs):
            self.visit(argument, frame)
            self.write(", ")
        self.write(")")


def _given_the_request(function: Callable[..., Any]) -> Callable[..., Any]:
    @jinja2.pass_context
    @wraps(function)
    def called(context: Context, /, *args: Any, **kwargs: Any) -> Any:
        return function(context["request"], *args, **kwargs)

    return called


FUNCTIONS = {
    "_": wording.gettext,
    "gettext": wording.gettext,
    "ngettext": wording.ngettext,
    "pgettext": wording.pgettext,
    "language": wording.language.get,
    "now": timezone.now,
    "url": addresses.url,
    "static": addresses.static,
    "icon": addresses.icon,
    "querystring": _given_the_request(addresses.querystring),
    "toggled": _given_the_request(addresses.toggled),
    "branding_file": branding_file,
    "last_known_branding": current.last_known,
    "lay_out_lines": charts.line_chart,
    "lay_out_bars": charts.bar_chart,
    "type_name": cards.type_name,
    "mark_buttons": cards.mark_buttons,
    "opened_file": _given_the_request(reader.opened_file),
    "course_places": notices.course_places,
    "review_status": review_status,
    "standing_note": notices.standing_note,
    "waits_for": notices.waits_for,
    "assignments_holding": panels.assignments_holding,
    "assignments_set": panels.assignments_set,
    "due_work": panels.due_work,
    "groups_of": panels.groups_of,
    "estimate_of": related.estimate_of,
    "similar_to": related.similar_to,
}
CALLED_DIRECTLY = {"_", "pgettext", "url", "static", "icon", "type_name", "mark_buttons"}
FILTERS: dict[str, Callable[..., Any]] = {
    "date": wording.date,
    "floatformat": wording.floatformat,
    "listed": phrases.listed,
    "markdown": markdown.to_html,
    "initial": lambda name: str(name)[:1],
    "capfirst": defaultfilters.capfirst,
    "filesizeformat": defaultfilters.filesizeformat,
    "linebreaksbr": defaultfilters.linebreaksbr,
    "timesince": defaultfilters.timesince_filter,
    "truncatechars": wording.truncatechars,
}


def environment(**options: Any) -> jinja2.Environment:
    # The optimiser finds nothing to fold here, and makes compiling slower.
    made = jinja2.Environment(
        **options,
        extensions=["jinja2.ext.i18n"],
        finalize=wording.shown,
        keep_trailing_newline=True,
        optimized=False,
    )
    made.template_class, made.code_generator_class = Template, Compiler
    made.newstyle_gettext = True  # type: ignore[attr-defined]
    made.globals.update(FUNCTIONS)
    made.filters.update(FILTERS)
    return made

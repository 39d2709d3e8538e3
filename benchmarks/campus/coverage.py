"""Whether every address that can be read is timed."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator

from django.urls import URLResolver, get_resolver, resolve

from benchmarks.campus.calls import Call
from benchmarks.campus.probe import NOTHING

LEFT_OUT = {
    "accounts:first_admin": "It exists only until there is an admin.",
    "accounts:register": "It is off by default, and shows an empty form.",
    "accounts:set_password": "It needs a link that works once, and shows an empty form.",
    "accounts:sign_out": "It only takes POST.",
    "set_language": "It only takes POST.",
}


def untimed(calls: Iterable[Call]) -> list[str]:
    """The names of the URL patterns that answer GET, and are neither among the calls nor left out."""
    paths = {re.sub(r"\{.*?\}", "1", call.path).partition("?")[0] for call in calls if call.method == "GET"}
    timed = {resolve(path).view_name for path in paths - {NOTHING}}
    read = {name for name, view in _views(get_resolver()) if _answers_get(view)}
    return sorted(read - timed - LEFT_OUT.keys())


def _views(resolver: URLResolver, prefix: str = "") -> Iterator[tuple[str, Callable]]:
    for pattern in resolver.url_patterns:
        if isinstance(pattern, URLResolver):
            yield from _views(pattern, f"{prefix}{pattern.namespace}:" if pattern.namespace else prefix)
        else:
            yield f"{prefix}{pattern.name}", pattern.callback


def _answers_get(view: Callable) -> bool:
    if hasattr(view, "view_class"):
        return hasattr(view.view_class, "get")
    # Where `require_POST` and its like keep what they allow.
    allowed = inspect.getclosurevars(view).nonlocals.get("request_method_list", ["GET"])
    return "GET" in allowed and (not hasattr(view, "__wrapped__") or _answers_get(view.__wrapped__))

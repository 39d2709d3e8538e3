"""Takes every URL through every role. A URL or API method that no table lists fails."""

import pkgutil
from contextlib import contextmanager
from copy import deepcopy
from http.cookies import SimpleCookie
from importlib import import_module
from pathlib import Path

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver, reverse
from rest_framework.test import APIClient

from accounts.models import User
from tests import campus
from tests.access.rules import ANYONE, READERS, SECRET, build_world

TABLES = {
    module.name: import_module(f"tests.access.{module.name}").RULES
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if module.name not in ("rules", "test_every_url")
}


def routes(patterns, namespace=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(
                pattern.url_patterns, namespace + (f"{pattern.namespace}:" if pattern.namespace else "")
            )
        else:
            yield f"{namespace}{pattern.name}", pattern.callback


def test_the_tables_list_every_url_and_every_api_method():
    listed = {(rule.url_name, rule.method) for rules in TABLES.values() for rule in rules}
    missing = []
    for name, view in routes(get_resolver().url_patterns):
        if name.startswith("api:"):
            methods = [
                method for method in ("get", "post", "put", "patch", "delete") if hasattr(view.cls, method)
            ]
            missing += [f"{method} {name}" for method in methods if (name, method) not in listed]
        elif name not in {url_name for url_name, _ in listed}:
            missing.append(name)
    assert missing == []


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Caller:
    """Signs in once. Its session and token are older than any rollback, so they serve for every rule."""

    def __init__(self, user):
        self.browser, self.api = campus.browser_of(user), campus.api_of(user) if user else APIClient()
        self.cookies = self.browser.cookies

    def send(self, rule, url, data):
        is_api = rule.url_name.startswith("api:")
        self.browser.cookies, self.api.cookies = deepcopy(self.cookies), SimpleCookie()
        encoding = (
            {"format": "multipart" if rule.multipart else "json"} if is_api and rule.method != "get" else {}
        )
        return getattr(self.api if is_api else self.browser, rule.method)(url, data, **encoding)


def outcome(response):
    if response.status_code in (401, 403, 404) or response.get("Location", "").startswith("/sign-in/?next="):
        return "refused"
    return "allowed" if response.status_code < 400 else f"{response.status_code} {response.text[:200]}"


@pytest.mark.django_db
@pytest.mark.parametrize("table", TABLES)
def test_each_role_gets_what_the_table_says_and_no_more(table, settings):
    world, faults = build_world(), []
    callers = {role: Caller(getattr(world, role)) for role in sorted(ANYONE)}
    for rule in TABLES[table]:
        campus.fresh_cache(settings)  # A rollback does not take back what rate limits have counted.
        with undone():
            url = reverse(rule.url_name, args=rule.args(world))
            User.objects.filter(pk=world.suspended.pk).update(is_active=False)
            for role, caller in callers.items():
                with undone():
                    data = rule.data(world)
                    response = caller.send(rule, url, data)
                    body = response.getvalue()
                if outcome(response) != ("allowed" if role in rule.allowed else "refused"):
                    faults.append(f"{rule.method} {rule.url_name} as {role}: {outcome(response)}")
                if role not in READERS | {"reviewer", "moderator"} and SECRET.encode() in body:
                    faults.append(f"{rule.method} {rule.url_name} shows {role} a restricted title")
    assert faults == []

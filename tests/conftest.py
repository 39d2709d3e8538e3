import math
import os
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models.signals import post_migrate
from django.test.signals import template_rendered
from django.utils import translation
from hypothesis import settings as hypothesis_settings

from portal.core.branding import current
from portal.web.environment import Template
from tests import campus

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def _restore_roles(**_):
    """Tests with real commits end by emptying every table."""
    import_module("accounts.migrations.0002_roles").create_roles(apps, None)


post_migrate.connect(_restore_roles, sender=apps.get_app_config("accounts"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("STUDYSHELF_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped here: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def context_in_responses(monkeypatch):
    """Django fills in `response.context` only for its own template language."""
    render = Template.render

    def announced(template, context):
        template_rendered.send(sender=template, template=template, context=context)
        return render(template, context)

    monkeypatch.setattr(Template, "render", announced)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, settings, monkeypatch):
    """Each test has a home folder and a cache of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("STUDYSHELF_HOME", str(folder))
    settings.HOME, settings.MEDIA_ROOT = folder, folder / "files"
    campus.fresh_cache(settings)
    # Never due for another look, which would add a query to whichever page came next.
    monkeypatch.setattr(current, "kept", current.Kept(until=math.inf))
    yield folder
    translation.deactivate()


@pytest.fixture
def student(db):
    return campus.person("student")


@pytest.fixture
def teacher(db):
    return campus.person("teacher", role="teacher")


@pytest.fixture
def admin(db):
    return campus.person("admin", role="admin")

import json
import re
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from django.template import engines
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext_lazy
from hypothesis import given
from hypothesis import strategies as st

from portal.core.markdown import to_html
from portal.core.web.addresses import url
from portal.web.audit_actions import LABELS
from tests import campus
from tests.campus import api_of, browser_of
from tests.processes.portal import APPS, ROOT

pytestmark = pytest.mark.django_db


def test_the_schema_builds_without_warnings_and_has_the_documented_paths(tmp_path):
    file = tmp_path / "schema.json"
    call_command("spectacular", "--fail-on-warn", "--validate", "--format", "openapi-json", "--file", file)
    one = "resources/{resource_id}/"
    documented = [
        "resources/",
        one,
        f"{one}download/",
        f"{one}versions/",
        "search/",
        "recommendations/daily/",
    ]
    assert {f"/api/v1/{path}" for path in documented} <= set(json.loads(file.read_text())["paths"])


def test_the_migrations_match_the_models():
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


@pytest.mark.parametrize(
    ("method", "path", "status", "code"),
    [
        ("get", "nowhere/", 404, "not_found"),
        ("get", "resources/1/", 404, "not_found"),
        ("get", f"resources/{10**30}/", 404, "not_found"),
        ("get", "resources/?page=9", 404, "not_found"),
        ("get", "resources/?type=poem", 400, "invalid"),
        ("get", "people/?q=%00", 400, "invalid"),
        ("post", "resources/", 403, "forbidden"),
        ("options", "notifications/", 405, "method_not_allowed"),
        ("put", "resources/", 405, "method_not_allowed"),
    ],
)
def test_api_errors_have_one_format(student, method, path, status, code):
    response = getattr(api_of(student), method)(f"/api/v1/{path}")
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert set(response.json()) == {"code", "detail", "fields"}


@pytest.mark.parametrize("path", ["/nowhere/", "/resources/%00/", "/resources/teachers/?q=%00"])
def test_a_bad_address_gets_a_page_that_says_so(path):
    response = browser_of(None).get(path)
    assert response.status_code in (400, 404)
    assert "Browse the library" in response.text


def test_a_form_from_another_site_is_refused(teacher):
    resource, client = campus.resource(teacher), browser_of(teacher)
    client.handler.enforce_csrf_checks = True
    assert client.post(f"/resources/{resource.pk}/delete/").status_code == 403
    assert client.delete(f"/api/v1/resources/{resource.pk}/").status_code == 403


def test_an_admin_is_shown_the_first_steps_until_there_are_people_and_resources(admin):
    client = browser_of(admin)
    campus.resource(admin)
    assert "First steps" in client.get("/manage/").text
    campus.person("student")
    assert "First steps" not in client.get("/manage/").text


def test_the_language_follows_the_browser_until_one_is_chosen():
    client, chinese = browser_of(None), {"Accept-Language": "zh-CN,zh;q=0.9"}
    assert "忘记密码" in client.get("/sign-in/", headers=chinese).text
    client.post("/language/", {"language": "en"})
    assert "Forgot your password?" in client.get("/sign-in/", headers=chinese).text


def test_every_action_that_the_source_writes_to_the_audit_log_has_a_name():
    source = "".join(path.read_text() for app in APPS for path in (ROOT / app).rglob("*.py"))
    written = set(re.findall(r'audit\.record\w*\(\s*\w+,\s*"(\w+\.\w+)"', source))
    assert len(written) > 30
    assert written - LABELS.keys() == set()


def rendered(source, **context):
    return engines["jinja2"].from_string(source).render(context)


def test_every_template_compiles():
    environment = engines["jinja2"].env
    assert len([environment.get_template(name) for name in environment.list_templates()]) > 100


def test_values_stay_text_inside_a_translated_sentence():
    source = "{% trans %}Added by {{ name }}{% endtrans %} {{ _('100%% of %(what)s', what=name) }} {{ lazy }}"
    html = rendered(source, name="<i>%s", lazy=gettext_lazy("<b>"))
    assert html == "Added by &lt;i&gt;%s 100% of &lt;i&gt;%s &lt;b&gt;"


def test_one_template_gives_words_and_times_in_each_language_and_the_portals_zone(settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    source = "{{ _('Library') }} {{ lazy }} {{ time|date }} {{ time }} {{ ['a', 'b']|listed }}"
    context = {"lazy": gettext_lazy("Library"), "time": datetime(2027, 1, 2, 20, tzinfo=UTC)}
    assert rendered(source, **context) == "Library Library 3 Jan 2027 3 Jan 2027, 04:00 a, b"
    with translation.override("zh-hans"):
        assert rendered(source, **context) == "资源库 资源库 2027年1月3日 2027年1月3日 04:00 a、b"


@pytest.mark.parametrize(
    "route", [("files:page", 7, 987654321), ("accounts:role", "987654321"), ("resources:named_shelf", "plan")]
)
def test_the_quick_way_to_an_address_agrees_with_djangos(route):
    assert url(*route) == reverse(route[0], args=route[1:])


def test_headings_that_skip_levels_are_announced_without_gaps():
    levels = re.findall(r"<(h\d[^>]*)>", to_html("## a\n#### b\n## c\n# d"))
    assert levels == ['h3 aria-level="2"', 'h5 aria-level="3"', 'h3 aria-level="2"', "h2"]


@given(st.text("ab中1 .,#-+=|!:()'\"*_<&\xa0\u3000\t"))
def test_a_plain_line_is_shown_as_markdown_would_show_it(text):
    # A line break at the end changes nothing, but leaves the short way.
    assert to_html(f"a{text}") == to_html(f"a{text}\n")

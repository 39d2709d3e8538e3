import csv
import logging

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.models import Role, User
from accounts.services.roles import change_role, create_role, delete_role
from portal.core.errors import Forbidden, Invalid
from portal.core.logs import Formatter
from portal.core.models import AuditEntry
from tests import campus
from tests.campus import api_of, browser_of

pytestmark = pytest.mark.django_db


def rows_of(response):
    return list(csv.DictReader(response.text.lstrip("\ufeff").splitlines()))


def test_a_new_role_and_a_change_to_it_hold_from_the_next_request(admin, student):
    browser_of(admin).post("/manage/roles/", {"name": "助教", "permissions": ["teach"]})
    browser_of(admin).post("/manage/accounts/change/", {"action": "role:助教", "account": [student.pk]})
    api = api_of(student)
    assert api.post("/api/v1/resources/", {"title": "Tutorial"}).status_code == 201
    browser_of(admin).post("/manage/roles/助教/", {"permissions": ["review"]})
    assert api.post("/api/v1/resources/", {"title": "Tutorial"}).status_code == 403


def test_roles_cannot_lock_admins_out_or_hand_the_portal_to_every_student(admin, teacher):
    for refused in (
        lambda: change_role(actor=admin, name="admin", permissions=[]),
        lambda: change_role(actor=admin, name="student", permissions=["manage_accounts"]),
        lambda: create_role(actor=admin, name="ADMIN", permissions=[]),
        lambda: delete_role(actor=admin, name="teacher"),
    ):
        with pytest.raises(Invalid):
            refused()
    assert Role.objects.count() == 3


def test_nobody_gives_a_role_more_than_they_hold():
    registrar = campus.person("registrar", role="registrar", permissions=["manage_accounts"])
    with pytest.raises(Forbidden):
        change_role(actor=registrar, name="registrar", permissions=["manage_accounts", "manage_portal"])
    with pytest.raises(Forbidden):
        change_role(actor=registrar, name="teacher", permissions=[])


def test_a_bulk_change_reaches_all_that_match_and_never_the_last_admin(admin, teacher):
    User.objects.bulk_create(User(username=f"2023{number}") for number in range(120))
    client = browser_of(admin)
    client.post("/manage/accounts/change/?q=2023&status=active", {"action": "suspend", "everyone": "on"})
    assert (
        User.objects.filter(is_active=False).count()
        == AuditEntry.objects.filter(action="account.suspended").count()
        == 120
    )
    assert (
        "last admin" in client.post("/manage/accounts/change/", {"action": "suspend", "everyone": "on"}).text
    )
    assert set(User.objects.filter(is_active=True)) == {admin, teacher}


def test_a_bulk_change_by_a_filter_that_no_longer_holds_reaches_nobody(admin, student):
    sent = {"action": "role:admin", "everyone": "on"}
    assert browser_of(admin).post("/manage/accounts/change/?role=deleted", sent).status_code == 400
    assert User.objects.get(role="admin") == admin


def test_the_list_of_accounts_takes_the_same_queries_at_any_size(admin):
    client, counts = browser_of(admin), []
    for batch in "ab":
        User.objects.bulk_create(User(username=f"{batch}{number}") for number in range(30))
        with CaptureQueriesContext(connection) as queries:
            client.get("/manage/accounts/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_password_links_come_as_a_file_in_which_names_stay_text(admin):
    user = campus.person("00123", name="=1+1")
    (row,) = rows_of(
        browser_of(admin).post("/manage/accounts/change/", {"action": "links", "account": [user.pk]})
    )
    assert (row["username"], row["name"]) == ("00123", "'=1+1")
    assert "Your username is 00123." in Client().get(row["link"], follow=True).text


def test_the_audit_log_keeps_sign_ins_but_not_a_password_typed_as_a_name(admin, student):
    for username, password in [("student", "wrong"), (campus.PASSWORD, "x"), ("student", campus.PASSWORD)]:
        Client().post("/sign-in/", {"username": username, "password": password})
    client = browser_of(admin)
    rows = rows_of(client.get("/manage/audit/export/?kind=sign-ins&q=stud"))
    assert [row["action"] for row in rows] == ["session.signed_in", "session.refused"]
    assert campus.PASSWORD not in client.get("/manage/audit/export/").text
    assert rows_of(client.get("/manage/audit/export/?until=2001-01-01")) == []


def test_a_forged_address_dodges_no_limit_and_a_trusted_proxy_names_the_visitor(student, settings):
    def status(address, password="wrong"):
        given = {"username": "student", "password": password}
        return Client().post("/sign-in/", given, headers={"X-Forwarded-For": address}).status_code

    assert [status(f"192.0.2.{number}") for number in range(6)][-1] == 429
    settings.TRUSTED_PROXIES = ["127.0.0.1"]
    assert status("127.0.0.1, 192.0.2.9", campus.PASSWORD) == 302


@pytest.mark.parametrize(
    "line",
    [
        "Error: /setup/hunter2/",
        "GET /password/set/MQ/hunter2/",
        "redis://:hunter2@cache/0",
        "/?code=hunter2&x=1",
    ],
)
def test_logs_hold_no_secrets(line):
    assert "hunter2" not in Formatter().format(logging.makeLogRecord({"msg": line}))

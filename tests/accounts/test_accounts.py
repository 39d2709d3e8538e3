from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from accounts.models import Token
from accounts.services.accounts import change_account, create_account
from accounts.services.passwords import password_link
from accounts.services.tokens import create_token
from portal.core.errors import Forbidden, Invalid
from portal.core.models import AuditEntry
from tests import campus
from tests.campus import api_of, browser_of

pytestmark = pytest.mark.django_db


def me(secret):
    return Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {secret}"})


def test_suspension_stops_sessions_and_tokens_until_it_is_lifted(admin, student):
    session, api = browser_of(student), api_of(student)
    browser_of(admin).post(f"/manage/accounts/{student.pk}/suspend/")
    assert (session.get("/account/").status_code, api.get("/api/v1/me/").status_code) == (302, 401)
    browser_of(admin).post(f"/manage/accounts/{student.pk}/suspend/", {"lift": ""})
    assert api.get("/api/v1/me/").status_code == 200


@pytest.mark.parametrize("change", [{"role": "teacher"}, {"is_active": False}])
def test_the_last_admin_stays(admin, change):
    with pytest.raises(Invalid, match="last admin"):
        change_account(actor=admin, user_id=admin.pk, **change)
    campus.person("second", role="admin")
    change_account(actor=admin, user_id=admin.pk, **change)
    assert AuditEntry.objects.filter(actor="admin", target="admin").count() == 1


def test_nobody_grants_or_takes_over_more_than_they_hold(admin, student):
    registrar = campus.person("registrar", role="registrar", permissions=["manage_accounts"])
    assert password_link(actor=registrar, user_id=student.pk)
    with pytest.raises(Forbidden):
        create_account(actor=registrar, username="friend", role="teacher")
    with pytest.raises(Forbidden):
        change_account(actor=registrar, user_id=registrar.pk, role="admin")
    with pytest.raises(Forbidden):
        password_link(actor=registrar, user_id=admin.pk)


def test_the_token_command_prints_only_a_working_token_that_is_not_stored(student, capsys):
    call_command("token", "student")
    (secret,) = capsys.readouterr().out.splitlines()
    assert me(secret).json()["username"] == "student"
    assert secret not in str(Token.objects.values().get())
    with pytest.raises(CommandError, match="no account called 'nobody'"):
        call_command("token", "nobody")


def test_not_even_an_admin_makes_a_token_for_someone_else(admin, student):
    with pytest.raises(Forbidden):
        create_token(actor=admin, user=student, name="theirs")


def test_a_token_stops_when_it_expires_or_is_revoked(student):
    client = browser_of(student)
    expiring, revoked = (client.post("/account/tokens/", {"name": name}).context["secret"] for name in "ab")
    assert me(expiring).status_code == me(revoked).status_code == 200
    Token.objects.filter(name="a").update(expires_at=timezone.now() - timedelta(seconds=1))
    client.post(f"/account/tokens/{Token.objects.get(name='b').pk}/revoke/")
    assert me(expiring).status_code == me(revoked).status_code == 401


def test_a_profile_changes_neither_role_nor_username(student):
    browser_of(student).post("/account/", {"name": "张三", "year": 2, "role": "admin", "username": "root"})
    student.refresh_from_db()
    assert (student.name, student.year, student.role_id, student.username) == (
        "张三",
        2,
        "student",
        "student",
    )


def test_a_year_that_only_sqlite_could_hold_is_refused(student):
    assert api_of(student).patch("/api/v1/me/", {"year": 100_000}).status_code == 400

import json
from datetime import timedelta

import pytest
from django.apps import apps
from django.core import serializers
from django.utils import timezone

from accounts.actors import SYSTEM
from accounts.models import Trust, User
from accounts.services.accounts import create_account
from accounts.services.setup import change_site_settings
from portal.core.errors import Invalid
from portal.core.models import AuditEntry
from portal.privacy import erase_account
from resources.models import Event, Resource, ShelfEntry
from resources.services.activity import mark_resource, rate_resource, record_view
from resources.services.retention import forget_old_activity
from resources.services.sharing import transfer_resource
from tests import campus
from tests.campus import api_of, browser_of

pytestmark = pytest.mark.django_db


def whole_database():
    return serializers.serialize(
        "json", (row for model in apps.get_models() for row in model._default_manager.all())
    )


def test_the_download_has_what_a_person_did_and_nobody_elses_secrets(teacher, student):
    resource, admirer = campus.resource(teacher, "债券定价"), campus.person("admirer")
    Trust.objects.bulk_create([Trust(user=student, trusted=teacher), Trust(user=admirer, trusted=student)])
    rate_resource(actor=student, resource_id=resource.pk, stars=4, comment="Clear.")
    mark_resource(actor=student, resource_id=resource.pk, mark="completed", on=True)
    api_of(student)

    text = browser_of(student).post(f"/account/data/{student.pk}/").text
    data = json.loads(text)
    assert (data["rating (user)"][0]["comment"], data["event (user)"][0]["action"]) == ("Clear.", "Complete")
    assert data["trust (user)"][0]["trusted"] == "teacher"
    assert data["titles of resources"] == {str(resource.pk): "债券定价"}
    for secret in ("admirer", student.password, student.tokens.get().digest):
        assert secret not in text


def test_an_erased_person_is_nowhere_in_the_database_and_counts_in_no_total(teacher):
    leaver = campus.person("zhangsan", name="Unusual Name", email="unusual@example.edu")
    resource, client = campus.resource(teacher, readers=[leaver]), browser_of(leaver)
    campus.course(teacher, leaver)
    rate_resource(actor=leaver, resource_id=resource.pk, stars=1, comment="Unusual words")
    client.get(resource.get_absolute_url())
    client.get("/search/?q=unusual")
    browser_of(None).post("/sign-in/", {"username": "zhangsan", "password": "wrong"})

    client.post("/account/data/", {"confirmation": "someone else"})
    assert "zhangsan" in whole_database()
    client.post("/account/data/", {"confirmation": "zhangsan"})
    assert "zhangsan" not in whole_database()
    assert "Unusual" not in whole_database()
    assert Resource.objects.values_list("rating_count", "learner_count").get() == (0, 0)


@pytest.mark.parametrize("username", ["zhangsan", "张三"])
def test_a_teachers_resources_outlive_their_account(admin, teacher, username):
    former, heir = campus.person(username, role="teacher"), campus.person("heir", role="teacher")
    resource = transfer_resource(actor=teacher, resource_id=campus.resource(teacher).pk, user_id=former.pk)
    with pytest.raises(Invalid, match="owns resources"):
        erase_account(actor=admin, user_id=former.pk)
    erase_account(actor=admin, user_id=former.pk, heir="heir")
    assert Resource.objects.get(pk=resource.pk).owner == heir
    assert username not in whole_database()


def test_erasing_an_account_that_is_called_like_a_role_leaves_the_log_of_that_role(admin, student):
    create_account(actor=admin, username="mei", role="student")
    erase_account(actor=student, user_id=student.pk)
    assert AuditEntry.objects.get(target="mei").details == {"role": "student"}


def test_whoever_manages_accounts_cannot_read_or_erase_one_that_may_do_more(teacher):
    registrar = campus.person("registrar", role="registrar", permissions=["manage_accounts"])
    api, path = api_of(registrar), f"/api/v1/accounts/{teacher.pk}/data/"
    assert (api.get(path).status_code, api.delete(path).status_code) == (403, 403)


def test_the_last_admin_cannot_be_erased(admin):
    with pytest.raises(Invalid, match="last admin"):
        erase_account(actor=admin, user_id=admin.pk)
    assert User.objects.exists()


def test_activity_is_kept_until_a_retention_period_is_set_and_shelves_stay(teacher, student):
    seen, planned, recent = (campus.resource(teacher) for _ in range(3))
    record_view(actor=student, resource=seen)
    mark_resource(actor=student, resource_id=planned.pk, mark="planned", on=True)
    long_ago = timezone.now() - timedelta(days=400)
    Event.objects.update(time=long_ago)
    ShelfEntry.objects.update(last_at=long_ago)
    record_view(actor=student, resource=recent)

    forget_old_activity(actor=SYSTEM)
    assert Event.objects.count() == 3
    change_site_settings(actor=SYSTEM, retention_days=365)
    forget_old_activity(actor=SYSTEM)
    assert Event.objects.get().resource == recent
    assert {entry.resource for entry in student.shelf.all()} == {planned, recent}

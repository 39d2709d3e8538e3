import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from accounts.actors import SYSTEM
from accounts.models import User
from accounts.services.first_admin import issue_setup_code
from accounts.services.identities import account_for_identity
from accounts.services.setup import change_site_settings
from accounts.web.forms import ChangePasswordForm
from portal.core.models import AuditEntry, SiteSettings
from tests import campus
from tests.campus import PASSWORD, browser_of

pytestmark = pytest.mark.django_db

NEW_PASSWORD = "quite another password"


def sign_in(username, password=PASSWORD, address="10.0.0.1"):
    client = Client(REMOTE_ADDR=address)
    client.response = client.post("/sign-in/", {"username": username, "password": password})
    return client


def is_signed_in(client):
    return client.get("/account/").status_code == 200


def set_password(link, password=NEW_PASSWORD):
    client = Client()
    form = client.get(link, follow=True)
    return client.post(form.request["PATH_INFO"], {"new_password1": password, "new_password2": password})


def test_the_right_password_signs_in_and_signing_out_ends_it(student):
    assert not is_signed_in(sign_in("student", "wrong"))
    client = sign_in("student")
    assert is_signed_in(client)
    client.post("/sign-out/")
    assert not is_signed_in(client)


def test_five_wrong_passwords_pause_that_account_at_that_address_alone(student, teacher):
    for _ in range(5):
        sign_in("student", "wrong")
    paused = sign_in("student")
    assert paused.response.status_code == 429
    assert not is_signed_in(paused)
    assert is_signed_in(sign_in("teacher"))
    assert is_signed_in(sign_in("student", address="10.0.0.2"))


def test_a_username_may_be_typed_in_any_letter_case_and_all_count_towards_one_limit(student):
    assert is_signed_in(sign_in("STUDENT"))
    for username in ("Student", "sTudent", "stUdent", "stuDent", "studEnt"):
        sign_in(username, "wrong")
    assert sign_in("studeNt").response.status_code == 429


def test_signing_in_never_leads_off_the_portal(student):
    given = {"username": "student", "password": PASSWORD, "next": "https://elsewhere.example/"}
    assert Client().post("/sign-in/", given)["Location"] == "/"


def test_changing_the_password_signs_out_other_devices(student):
    here, there = browser_of(student), browser_of(student)
    change = {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    here.post("/account/password/", change)
    assert is_signed_in(here)
    assert not is_signed_in(there)
    assert AuditEntry.objects.filter(action="password.changed", target="student").count() == 1
    assert is_signed_in(sign_in("student", NEW_PASSWORD))


def test_a_change_of_password_does_not_undo_a_suspension_that_came_meanwhile(student):
    change = {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    form = ChangePasswordForm(student, change)
    assert form.is_valid()
    User.objects.update(is_active=False)
    form.save()
    student.refresh_from_db()
    assert (student.check_password(NEW_PASSWORD), student.is_active) == (True, False)


def test_a_mailed_link_sets_the_password_once_and_points_at_the_portal(settings, mailoutbox):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://shelf.example.edu"
    campus.person("mei", email="mei@example.edu")
    known, unknown = (
        Client().post("/password/forgot/", {"email": email}, follow=True).context["messages"]
        for email in ("Mei@example.edu", "nobody@example.edu")
    )
    assert [str(message) for message in known] == [str(message) for message in unknown]
    campus.run_jobs()

    (mail,) = mailoutbox
    link = re.search(r"https://shelf\.example\.edu(/\S+)", mail.body)[1]
    set_password(link)
    set_password(link, "a third made-up password")
    assert is_signed_in(sign_in("mei", NEW_PASSWORD))


def test_without_mail_an_admin_hands_out_the_link(admin, student):
    assert "Ask an admin" in Client().get("/password/forgot/").text
    link = browser_of(admin).post(f"/manage/accounts/{student.pk}/password-link/").context["link"]
    set_password(link)
    assert is_signed_in(sign_in("student", NEW_PASSWORD))


def test_registration_is_closed_until_opened_and_gives_only_the_student_role():
    wish = {"username": "mei", "password": PASSWORD, "role": "admin"}
    Client().post("/register/", wish)
    assert not User.objects.exists()
    change_site_settings(actor=SYSTEM, registration_open=True)
    Client().post("/register/", wish)
    assert list(User.objects.values_list("username", "role")) == [("mei", "student")]


@pytest.mark.parametrize(
    ("wish", "field"), [({"username": "STUDENT"}, "username"), ({"password": "12345678"}, "password")]
)
def test_registration_refuses_a_taken_name_or_a_weak_password(student, wish, field):
    change_site_settings(actor=SYSTEM, registration_open=True)
    response = Client().post("/register/", {"username": "mei", "password": PASSWORD} | wish)
    assert list(response.context["form"].errors) == [field]


def test_the_setup_link_makes_one_admin_and_only_the_newest_link_works():
    old = issue_setup_code(actor=SYSTEM)
    assert issue_setup_code(actor=SYSTEM) == old  # as on a second host
    SiteSettings.objects.update(setup_issued_at=F("setup_issued_at") - timedelta(hours=2))
    new = issue_setup_code(actor=SYSTEM)
    for code, name in [(old, "early"), (new, "first"), (new, "second")]:
        Client().post(f"/setup/{code}/", {"username": name, "password": PASSWORD})
    assert list(User.objects.values_list("username", "role")) == [("first", "admin")]
    assert issue_setup_code(actor=SYSTEM) is None


def test_a_refused_password_does_not_use_up_the_setup_link():
    link = f"/setup/{issue_setup_code(actor=SYSTEM)}/"
    Client().post(link, {"username": "first", "password": "short"})
    Client().post(link, {"username": "first", "password": PASSWORD})
    assert is_signed_in(sign_in("first"))


def test_an_imported_admin_without_a_password_does_not_hold_back_the_setup_link(admin):
    admin.set_unusable_password()
    admin.save()
    assert issue_setup_code(actor=SYSTEM)


def test_the_setup_link_stops_once_an_admin_can_sign_in_through_the_campus(settings):
    link = f"/setup/{issue_setup_code(actor=SYSTEM)}/"
    settings.OIDC_ISSUER, settings.OIDC_ROLES = "https://id.example.edu", [("it", "admin")]
    account_for_identity(actor=SYSTEM, claims={"sub": "1", "groups": ["it"]})
    assert Client().post(link, {"username": "late", "password": PASSWORD}).status_code == 404
    assert issue_setup_code(actor=SYSTEM) is None

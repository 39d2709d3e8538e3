import pytest

from accounts.actors import SYSTEM
from accounts.models import User
from accounts.services.identities import account_for_identity
from accounts.services.passwords import mail_password_links
from portal.core.errors import Forbidden
from tests import campus

pytestmark = pytest.mark.django_db

VERIFIED = {"email": "Mei@example.edu", "email_verified": True}


@pytest.fixture(autouse=True)
def provider(settings):
    settings.OIDC_ISSUER = "https://id.example.edu"
    settings.OIDC_ROLES = [("it", "admin"), ("faculty", "teacher")]


def arrive(sub="1", **claims):
    return account_for_identity(
        actor=SYSTEM, claims={"sub": sub, "preferred_username": f"user{sub}"} | claims
    )


def test_a_verified_email_leads_to_the_account_from_the_roster_and_stays_linked():
    listed = campus.person("00123", email="mei@example.edu")
    assert arrive(**VERIFIED) == arrive(email="new@example.edu") == listed
    assert arrive("2", **VERIFIED) != listed


@pytest.mark.parametrize("verified", [False, "false", None])
def test_an_unverified_email_takes_over_nothing_and_is_not_kept(verified):
    local = campus.person("mei", role="admin", email="mei@example.edu")
    newcomer = arrive(email="mei@example.edu", email_verified=verified)
    assert (newcomer != local, newcomer.email, newcomer.role_id) == (True, "", "student")


def test_an_address_typed_at_registration_does_not_capture_its_real_owner():
    squatter = campus.person("squatter", email="mei@example.edu", is_self_registered=True)
    assert arrive(**VERIFIED) != squatter


def test_an_admin_who_has_checked_a_registered_account_lets_it_be_matched(admin):
    mei = campus.person("mei", email="mei@example.edu", is_self_registered=True)
    browser, page = campus.browser_of(admin), f"/manage/accounts/{mei.pk}/"
    assert browser.get(page).context["form"]["is_self_registered"].value() is True
    browser.post(page, {"email": mei.email, "role": "student"})
    assert arrive(**VERIFIED) == mei


def test_a_new_provider_finds_the_accounts_that_the_old_one_made(settings):
    before = arrive(**VERIFIED)
    settings.OIDC_ISSUER = "https://new.example.edu"
    assert arrive("2", **VERIFIED) == before


def test_a_preferred_username_is_unchecked_until_the_admin_trusts_that_claim(settings):
    assert arrive().is_self_registered
    settings.OIDC_USERNAME_CLAIM = "preferred_username"
    assert not arrive().is_self_registered
    assert not arrive("2").is_self_registered


def test_a_username_matches_only_where_the_admin_trusts_that_claim(settings):
    local = campus.person("user1")
    with pytest.raises(Forbidden, match="taken"):
        arrive()
    settings.OIDC_USERNAME_CLAIM = "preferred_username"
    assert arrive() == local


def test_groups_give_and_take_roles_but_leave_other_roles_alone(admin):
    assert [arrive(groups=groups).role_id for groups in (["faculty", "it"], "faculty", [])] == [
        "admin",
        "teacher",
        "student",
    ]
    campus.person("mei", role="reviewer", permissions=["review"], email="mei@example.edu")
    assert arrive("2", **VERIFIED).role_id == "reviewer"


def test_someone_who_signs_in_through_the_campus_is_mailed_no_link_to_a_password(mailoutbox):
    mail_password_links(actor=SYSTEM, email=arrive(**VERIFIED).email, language="en")
    assert mailoutbox == []


def test_groups_never_remove_the_last_admin():
    arrive(groups=["it"])
    assert arrive(groups=[]).role_id == "admin"


def test_a_portal_can_admit_only_those_on_its_roster(settings):
    settings.OIDC_CREATES_ACCOUNTS = False
    with pytest.raises(Forbidden):
        arrive(**VERIFIED)
    assert not User.objects.exists()

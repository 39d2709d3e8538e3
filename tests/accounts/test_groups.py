from datetime import timedelta

import pytest
from django.db.models import F

from accounts.actors import SYSTEM
from accounts.models import Invitation, StudyGroup, User
from accounts.selectors.groups import get_group, invitations_to, owner_of
from accounts.services import groups
from portal.core.errors import Invalid, NotFound, TooFast
from resources.models import Resource
from tests import campus


@pytest.fixture
def friend(db):
    return campus.person("friend")


def news(user):
    return [str(notification) for notification in user.notifications.all()]


def test_an_invited_person_gains_nothing_until_they_accept_and_loses_it_on_leaving(student, friend, admin):
    group = groups.create_group(actor=student, name="  Tuesday   nights ")
    notes = campus.resource(admin, visibility="private", groups=[group])
    groups.invite(actor=student, group_id=group.pk, user_id=friend.pk)
    assert news(friend) == ["Student invites you to the study group “Tuesday nights”."]
    assert not Resource.objects.visible_to(friend).exists()

    groups.answer_invitation(actor=friend, group_id=group.pk, accept=True)
    assert list(Resource.objects.visible_to(friend)) == [notes]
    assert news(student) == ["Friend joined the study group “Tuesday nights”."]

    groups.remove_member(actor=student, group_id=group.pk, user_id=friend.pk)
    assert not Resource.objects.visible_to(friend).exists()
    with pytest.raises(NotFound):
        groups.answer_invitation(actor=friend, group_id=group.pk, accept=True)


def test_a_refusal_holds_for_a_month_even_in_a_new_group(student, friend):
    first = campus.group(student)
    groups.invite(actor=student, group_id=first.pk, user_id=friend.pk)
    groups.answer_invitation(actor=friend, group_id=first.pk, accept=False)
    groups.delete_group(actor=student, group_id=first.pk)
    second = campus.group(student)
    with pytest.raises(Invalid, match="declined"):
        groups.invite(actor=student, group_id=second.pk, user_id=friend.pk)
    Invitation.objects.update(time=F("time") - timedelta(days=31))
    groups.invite(actor=student, group_id=second.pk, user_id=friend.pk)
    assert invitations_to(friend).count() == 1


def test_withdrawing_and_inviting_again_is_no_way_to_pester(student, friend):
    ids = {"group_id": campus.group(student).pk, "user_id": friend.pk}
    for _ in range(groups.INVITATIONS_TO_ONE_PERSON):
        groups.invite(actor=student, **ids)
        groups.withdraw_invitation(actor=student, **ids)
    with pytest.raises(Invalid, match="same person"):
        groups.invite(actor=student, **ids)
    assert len(news(friend)) == 1


def test_a_days_invitations_are_limited_across_groups(student, friend, teacher):
    Invitation.objects.bulk_create(
        Invitation(user=teacher, sender=student) for _ in range(groups.INVITATIONS_A_DAY)
    )
    with pytest.raises(TooFast, match="a day"):
        groups.invite(actor=student, group_id=campus.group(student).pk, user_id=friend.pk)


def test_invitations_count_towards_the_size_of_a_group(student, friend, teacher):
    group = campus.group(student, *(campus.person(f"m{n}") for n in range(groups.MOST_MEMBERS - 2)))
    groups.invite(actor=student, group_id=group.pk, user_id=friend.pk)
    page = campus.browser_of(student).post(
        f"/groups/{group.pk}/members/change/", {"person": teacher.pk, "action": "invite"}, follow=True
    )
    assert "at most 12 members" in page.text
    assert not invitations_to(teacher).exists()


def test_one_group_too_many_is_refused_and_leaves_nothing_behind(student):
    for _ in range(groups.MOST_GROUPS):
        campus.group(student)
    assert "Leave one first" in campus.browser_of(student).post("/groups/", {"name": "One more"}).text
    assert StudyGroup.objects.count() == groups.MOST_GROUPS


def test_a_group_always_has_an_owner_and_goes_with_its_last_member(student, friend, teacher):
    group = campus.group(student, friend, teacher)
    groups.hand_over_group(actor=student, group_id=group.pk, user_id=teacher.pk)
    assert owner_of(get_group(friend, group.pk)) == teacher
    groups.remove_member(actor=teacher, group_id=group.pk, user_id=teacher.pk)
    assert owner_of(get_group(friend, group.pk)) == student
    User.objects.filter(pk=student.pk).update(is_active=False)
    assert get_group(friend, group.pk).members == [friend] == [owner_of(get_group(friend, group.pk))]
    groups.remove_member(actor=friend, group_id=group.pk, user_id=friend.pk)
    assert not StudyGroup.objects.exists()


def test_tidying_drops_lapsed_invitations_and_emptied_groups(student, friend, teacher):
    kept = campus.group(student)
    campus.group(teacher)
    groups.invite(actor=student, group_id=kept.pk, user_id=friend.pk)
    Invitation.objects.update(time=F("time") - timedelta(days=31))
    teacher.delete()
    groups.tidy_groups(actor=SYSTEM)
    assert (list(StudyGroup.objects.all()), Invitation.objects.count()) == ([kept], 0)

from datetime import timedelta
from random import Random

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import Fusion, Membership, StudyGroup, User
from accounts.services.groups import remove_member
from accounts.services.trust import set_trust
from portal.core.errors import Invalid, NotFound
from recommender.models import GroupList
from recommender.selectors import group_picks
from recommender.services.group_lists import group_list
from recommender.services.group_plans import plan_resource, vote
from recommender.services.steering import set_interests
from resources.models import Placement, Section
from resources.services.sharing import change_audience
from resources.services.trash import trash_resource
from tests import campus
from tests.recommender.groups.crowds import accounts, record


@pytest.fixture
def friend(db):
    return campus.person("friend")


def listed(user, group, what="list"):
    return campus.api_of(user).get(f"/api/v1/groups/{group.pk}/{what}/?page_size=100").json()["results"]


def titles(user, group, what="list"):
    return [item["title"] for item in listed(user, group, what)]


def place(course, *resources):
    section = Section.objects.create(course=course, title="Week 1")
    Placement.objects.bulk_create(Placement(section=section, resource=resource) for resource in resources)


def test_the_list_and_the_plan_hold_only_what_every_member_may_see_when_shown(teacher, student, friend):
    both, mine = campus.course(teacher, student, friend), campus.course(teacher, student, code="X")
    group = campus.group(student, friend)
    opened, trashed = campus.resource(teacher, "Open"), campus.resource(teacher, "Trashed")
    common = campus.resource(teacher, "Common", visibility="private", courses=[both])
    only_mine = campus.resource(teacher, "Mine", visibility="private", courses=[mine])
    later = campus.resource(teacher, "Later", release_at=timezone.now() + timedelta(days=1))
    campus.resource(teacher, "Ours", visibility="private", groups=[group])
    place(both, common, later)
    place(mine, only_mine)
    trash_resource(actor=teacher, resource_id=trashed.pk)
    assert titles(student, group) == titles(friend, group) == ["Ours", "Common", "Open"]
    with pytest.raises(Invalid, match="Not everyone"):
        vote(actor=student, group_id=group.pk, resource_id=only_mine.pk, value=1)
    with pytest.raises(Invalid, match="Not everyone"):
        plan_resource(actor=student, group_id=group.pk, resource_id=only_mine.pk)

    plan_resource(actor=student, group_id=group.pk, resource_id=common.pk)
    vote(actor=student, group_id=group.pk, resource_id=opened.pk, value=1)
    change_audience(actor=teacher, resource_id=opened.pk, visibility="private", readers=campus.ids(student))
    assert (titles(student, group), titles(friend, group, "plan")) == (["Ours"], ["Common"])
    Membership.objects.create(group=group, user=campus.person("newcomer"))
    assert (titles(student, group), titles(friend, group, "plan")) == (["Ours"], [])


def test_the_service_gives_a_groups_list_to_no_outsider(student, admin):
    with pytest.raises(NotFound):
        group_list(actor=admin, group=campus.group(student))


def test_before_any_model_the_list_starts_from_the_courses_of_those_who_allow_it(teacher, student, friend):
    group = campus.group(student, friend)
    ours, theirs, popular, _other = (
        campus.resource(teacher, name) for name in ("Ours", "Theirs", "Popular", "Other")
    )
    place(campus.course(teacher, student, friend), ours)
    place(campus.course(teacher, friend, code="X"), theirs)
    record((reader, popular, None, 1) for reader in accounts("reader", 3))
    assert titles(student, group) == ["Ours", "Theirs", "Popular", "Other"]
    set_interests(actor=friend, personalised=False)
    assert titles(student, group) == ["Ours", "Popular", "Other", "Theirs"]


def test_one_members_private_course_does_not_crowd_out_what_all_may_see(
    teacher, student, friend, monkeypatch
):
    monkeypatch.setattr(group_picks, "LENGTH", 2)
    own = campus.course(teacher, student)
    place(own, *(campus.resource(teacher, visibility="private", courses=[own]) for _ in range(2)))
    campus.resource(teacher, "Open")
    assert titles(student, campus.group(student, friend)) == ["Open"]


def test_votes_order_the_list_count_once_and_leave_with_their_member(teacher, student, friend):
    group = campus.group(student, friend)
    a, _b, c = (campus.resource(teacher, title) for title in "ABC")
    for actor, resource, value in ((friend, a, 1), (friend, a, 1), (student, c, 1), (student, c, -1)):
        vote(actor=actor, group_id=group.pk, resource_id=resource.pk, value=value)
    rows = [
        (row["title"], row["votes_for"], row["votes_against"], row["own_vote"])
        for row in listed(student, group)
    ]
    assert rows == [("A", 1, 0, 0), ("B", 0, 0, 0), ("C", 0, 1, -1)]
    remove_member(actor=friend, group_id=group.pk, user_id=friend.pk)
    assert titles(student, group) == ["B", "A", "C"]


def test_the_page_asks_as_many_queries_for_a_large_group_as_for_a_small_one(teacher, student):
    client, counts = campus.browser_of(student), []
    for size in (1, 11):
        members = accounts(f"of{size}-", size)
        group, course = (
            campus.group(student, *members),
            campus.course(teacher, student, *members, code=str(size)),
        )
        notes = [campus.resource(teacher, visibility="private", courses=[course]) for _ in range(2 * size)]
        place(course, *notes)
        for note in notes[:size]:
            plan_resource(actor=student, group_id=group.pk, resource_id=note.pk)
        with CaptureQueriesContext(connection) as queries:
            client.get(group.get_absolute_url())
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_trained_list_follows_the_members_and_gives_none_of_them_away(teacher, student, friend):
    """One test, because training is what takes the time."""
    random = Random(1)
    shelves = {
        subject: [campus.resource(teacher, f"{subject} {n}") for n in range(15)]
        for subject in ("Bonds", "Graphs", "Rivers")
    }
    for subject, shelf in shelves.items():
        readers = accounts(subject, 20)
        record(
            (reader, one, 4, random.uniform(2, 60)) for reader in readers for one in random.sample(shelf, 7)
        )
    other, shy = campus.person("other"), campus.person("shy")
    for member, subject in ((student, "Bonds"), (friend, "Graphs"), (other, "Rivers"), (shy, "Rivers")):
        record((member, one, 5, 3) for one in shelves[subject][:4])
    call_command("recompute", verbosity=0)
    group = campus.group(student, friend)

    def top(size=10):
        return titles(student, group)[:size]

    def subjects():
        return {title.split()[0] for title in top()}

    def afresh():
        GroupList.objects.all().delete()
        return top(100)

    assert subjects() == {"Bonds", "Graphs"}
    assert not {one.title for one in shelves["Graphs"][:4]} & set(top())

    # Nothing is missing for having been opened, and reasons do not depend on whose taste it was.
    for fusion in Fusion.values[::-1]:
        StudyGroup.objects.update(fusion=fusion)
        items = listed(student, group)
        assert len(items) == 45
        assert {item["reason"] for item in items} <= {
            "Well rated on campus",
            "Picked for the group as a whole",
        }

    # Trusting someone is no way to read their likes, in the group or outside it.
    before = afresh()
    set_trust(actor=student, user_id=shy.pk, on=True)
    assert afresh() == before
    set_trust(actor=student, user_id=friend.pk, on=True)
    User.objects.filter(pk=friend.pk).update(shares_likes=True)
    trusting = afresh()
    assert trusting != before
    assert not {one.title for one in shelves["Graphs"][:4]} & set(trusting[:15])

    # What a member does today moves nothing that another could watch.
    record([(friend, next(one for one in shelves["Graphs"] if one.title in top()), 1, 0)])
    assert top(100) == trusting
    assert afresh() == trusting  # as any member can bring about, by turning personalisation off and on

    Membership.objects.create(group=group, user=other)
    remove_member(actor=friend, group_id=group.pk, user_id=friend.pk)
    assert subjects() == {"Bonds", "Rivers"}
    set_interests(actor=other, personalised=False)
    assert "Rivers" not in subjects()


def test_a_run_prepares_the_list_of_a_group_that_has_looked_at_it_before(school):
    used, unused = campus.group(*school.finance.students[:2]), campus.group(*school.databases.students[:2])
    listed(used.owner, used)
    before = GroupList.objects.get().stamp
    call_command("recompute", "--force", verbosity=0)
    prepared = used.lists.get()
    assert prepared.stamp != before
    assert [item["id"] for item in listed(used.owner, used)] == prepared.resource_ids
    assert used.lists.get().stamp == prepared.stamp
    assert not unused.lists.exists()

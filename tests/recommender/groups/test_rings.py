from datetime import timedelta

import pytest
from django.db.models import F

from accounts.actors import SYSTEM
from accounts.models import Permission, User
from portal.core.errors import Conflict, Forbidden
from portal.core.models import AuditEntry
from recommender.engine.integrity.findings import Sign
from recommender.models import Ring, Screening
from recommender.selectors.bursts import screening_is_due
from recommender.selectors.dataset import portal_dataset
from recommender.services.rings import clear_ring_member, decide_ring
from recommender.services.screening import screen_accounts
from recommender.tasks.integrity import watch_for_bursts
from recommender.web.rings.evidence import in_words
from resources.models import Action, Event, Rating
from resources.services.activity import rate_resource
from resources.services.sharing import change_audience
from tests import campus
from tests.recommender.groups.crowds import accounts, honest_campus, push, record


@pytest.fixture
def world(teacher):
    return honest_campus(teacher)


@pytest.fixture
def fakes(world, admin):
    fakes = push(world.poor)
    screen_accounts(actor=SYSTEM)
    return fakes


def discounted():
    return set(User.objects.filter(is_discounted=True))


def totals(resource):
    resource.refresh_from_db()
    return resource.rating_mean, resource.rating_count, resource.learner_count


def test_a_ring_stops_counting_before_anyone_decides_and_nobody_is_banned(world, fakes, admin):
    assert discounted() == set(fakes)
    assert totals(world.poor) == (2, 15, 15)
    portal = portal_dataset(SYSTEM, text=False)
    assert set(portal.numbering.users[portal.settings.suspicion > 0]) == campus.ids(*fakes)
    assert [told.link for told in admin.notifications.all()] == ["/manage/rings/"]
    rate_resource(actor=fakes[0], resource_id=world.poor.pk, stars=4)
    assert totals(world.poor) == (2, 15, 15)

    ring = campus.api_of(admin).get(f"/api/v1/rings/{Ring.objects.get().pk}/").json()
    assert ring["targets"] == [{"id": world.poor.pk, "title": "Get rich quick", "push": "up"}]
    assert "Their rating is 5.0 out of 5. Everyone else gives 2.0 on average." in ring["evidence"]
    assert sum(ring["timeline"]["by_ring"]) == 12


def test_a_moderator_is_not_told_the_title_of_a_target_that_they_may_not_open(world, fakes, teacher):
    moderator, ring = campus.person("mo", "moderator", [Permission.MODERATE]), Ring.objects.get()
    change_audience(actor=teacher, resource_id=world.poor.pk, visibility="private")
    for page in ("/manage/rings/", ring.get_absolute_url()):
        assert world.poor.title not in campus.browser_of(moderator).get(page).text
    assert campus.api_of(moderator).get(f"/api/v1/rings/{ring.pk}/").json()["targets"][0]["title"] is None


def test_a_class_of_forty_that_loves_one_handout_is_left_alone(world, teacher):
    pupils, handout = accounts("pupil", 40, days_old=3), campus.resource(teacher, "A fine handout")
    campus.course(teacher, *pupils)
    record((pupil, handout, 5, 1) for pupil in pupils)
    screen_accounts(actor=SYSTEM)
    assert discounted() == set()
    assert totals(handout) == (5, 40, 40)


def test_running_down_and_floods_of_views_are_found_too(world, admin):
    liked, viewed = world.handouts[:2]
    before = totals(liked), totals(viewed)
    fakes, viewers = push(liked, stars=1), accounts("viewer", 10, days_old=3)
    record((viewer, viewed, None, 1) for viewer in viewers for _ in range(20))
    screen_accounts(actor=SYSTEM)
    assert discounted() == {*fakes, *viewers}
    assert (totals(liked), totals(viewed)) == before
    flood = Ring.objects.get(targets__push="views")
    chart = campus.browser_of(admin).get(flood.get_absolute_url()).context["chart"]
    assert (
        sum(chart["series"]["These accounts"])
        == Event.objects.filter(user__in=viewers, action=Action.VIEW).count()
    )


def test_clearing_holds_in_later_runs_is_audited_and_can_be_undone(world, fakes, admin):
    ring = Ring.objects.get()
    decide_ring(actor=admin, ring_id=ring.pk, state="cleared")
    assert totals(world.poor)[1:] == (27, 27)
    campus.run_jobs()
    assert (discounted(), Ring.objects.get().state) == (set(), "cleared")

    decide_ring(actor=admin, ring_id=ring.pk, state="open")
    campus.run_jobs()
    assert (discounted(), Ring.objects.get().pk) == (set(fakes), ring.pk)
    log = AuditEntry.objects.filter(action__startswith="ring.").order_by("pk").values_list("actor", "action")
    assert list(log) == [("admin", "ring.cleared"), ("admin", "ring.reopened")]


def test_cleared_accounts_answer_for_what_they_do_after_the_decision(world, fakes, admin):
    decide_ring(actor=admin, ring_id=Ring.objects.get().pk, state="cleared")
    record(((fake, world.handouts[0], 1, 0) for fake in fakes), opened=False)
    screen_accounts(actor=SYSTEM)
    assert discounted() == set(fakes)
    assert Ring.objects.get(state="open").targets.get().resource == world.handouts[0]


def test_confirming_outlasts_the_evidence_but_for_an_account_cleared_singly(world, fakes, admin):
    ring = Ring.objects.get()
    decide_ring(actor=admin, ring_id=ring.pk, state="confirmed")
    clear_ring_member(actor=admin, ring_id=ring.pk, user_id=fakes[0].pk, is_cleared=True)
    campus.run_jobs()
    assert (discounted(), Ring.objects.count()) == (set(fakes[1:]), 1)
    Rating.objects.filter(user__in=fakes).delete()
    screen_accounts(actor=SYSTEM)
    assert discounted() == set(fakes[1:])


def test_an_undecided_ring_goes_with_its_evidence(fakes):
    Rating.objects.filter(user__in=fakes).delete()
    screen_accounts(actor=SYSTEM)
    assert (discounted(), Ring.objects.count()) == (set(), 0)


def test_nobody_decides_on_a_ring_that_grew_unseen_or_that_they_are_in(world, fakes, admin):
    seen = Ring.objects.get()
    push(world.poor, count=3, prefix="later")
    screen_accounts(actor=SYSTEM)
    with pytest.raises(Conflict):
        decide_ring(actor=admin, ring_id=seen.pk, state="cleared", revision=seen.revision)
    fakes[0].role_id = "admin"
    with pytest.raises(Forbidden, match="own account"):
        decide_ring(actor=fakes[0], ring_id=seen.pk, state="cleared")


def test_a_burst_is_screened_within_minutes_and_a_trickle_within_hours(world):
    def wait(**time):
        Screening.objects.update(time=F("time") - timedelta(**time))

    screen_accounts(actor=SYSTEM)
    fakes = push(world.poor)
    assert not screening_is_due()
    wait(minutes=11)
    watch_for_bursts.run()
    campus.run_jobs()
    assert discounted() == set(fakes)

    wait(hours=1)
    record([(world.students[-1], world.poor, None, 0)])
    assert not screening_is_due()
    wait(hours=6)
    assert screening_is_due()


def test_every_sign_has_its_plain_words():
    sentences = in_words(Ring(evidence=[{"sign": sign, "value": 1, "usual": 0.25} for sign in Sign]))
    assert len(set(sentences)) == len(Sign)

"""Running the screen for fake accounts on the portal's own activity, and keeping what it finds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from math import isnan

from django.db import transaction
from django.db.models import F, Max
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts.actors import Actor, require_system
from accounts.models import Permission, Role, User
from accounts.services.discounting import discount_accounts
from portal.core import counters
from recommender.engine.data import NONE
from recommender.engine.integrity import findings
from recommender.engine.integrity.screen import screen
from recommender.models import Ring, RingMember, RingTarget, Screening
from recommender.selectors.columns import Numbering, numbers
from recommender.selectors.dataset import PortalDataset, portal_dataset, with_present_discounts
from recommender.selectors.rings import accounts_to_discount, decided_accounts
from recommender.services.rings import RING_CHANGES, request_screening
from resources.models import Event, Rating, Resource
from resources.services.notifications import notify


def screen_accounts(
    *, actor: Actor, majors: Sequence[str] = (), last_resource: int | None = None
) -> PortalDataset:
    """Bring the open rings, and with them who is discounted, up to date. Moderators' decisions stand.

    Returns what it read, as `portal_dataset` does without text, so that a run need not read it again.
    """
    require_system(actor)
    changes = counters.read(RING_CHANGES)
    reached = Screening(
        pk=1,
        time=timezone.now(),
        last_event=Event.objects.aggregate(last=Max("pk"))["last"] or 0,
        last_rating=Rating.objects.aggregate(last=Max("pk"))["last"] or 0,
    )
    portal = portal_dataset(actor, text=False, majors=majors, last_resource=last_resource)
    found = _screened(portal)
    with transaction.atomic():
        counters.bump(RING_CHANGES)
        if counters.read(RING_CHANGES) != changes + 1:
            # A moderator decided meanwhile, so these findings may contradict that.
            request_screening(actor=actor)
        else:
            _keep(found, portal.numbering)
            discount_accounts(actor=actor, user_ids=accounts_to_discount())
            reached.save()
    return with_present_discounts(portal)


def _screened(portal: PortalDataset) -> Sequence[findings.Ring]:
    users, (confirmed, cleared) = portal.numbering.users, decided_accounts()
    places = zip(numbers(users, list(cleared)).tolist(), cleared.values(), strict=True)
    return screen(
        portal.data,
        confirmed=numbers(users, list(confirmed)).tolist(),
        cleared={place: time.timestamp() for place, time in places if place != NONE},
    ).rings


def _keep(found: Sequence[findings.Ring], numbering: Numbering) -> None:
    """A ring that is found again keeps its row, and so its address, though members may have come or gone."""
    waiting = RingMember.objects.filter(ring__state=Ring.State.OPEN)
    ring_of: dict[int, int] = dict(waiting.values_list("user", "ring"))
    sizes, unmatched = Counter(ring_of.values()), Ring.objects.filter(state=Ring.State.OPEN).in_bulk()
    waiting.delete()
    has_new = False
    for finding in found:
        members = User.objects.filter(pk__in=numbering.users[list(finding.members)].tolist())
        ids = list(members.values_list("pk", flat=True))
        overlaps = Counter(ring_of[pk] for pk in ids if ring_of.get(pk) in unmatched)
        if overlaps:
            [(known, shared)] = overlaps.most_common(1)
            ring = unmatched.pop(known)
            ring.revision += not shared == len(ids) == sizes[known]
        else:
            ring, has_new = Ring(), True
        _write(ring, finding, ids, numbering)
    Ring.objects.filter(pk__in=unmatched).delete()
    if has_new:
        roles = [role for role in Role.objects.all() if Permission.MODERATE in role.permissions]
        notify(
            User.objects.filter(role__in=roles, is_active=True).values_list("pk", flat=True),
            gettext_noop("Some accounts seem to act in concert. They wait for a moderator."),
            link=reverse("groups:rings"),
        )


def _write(ring: Ring, finding: findings.Ring, user_ids: list[int], numbering: Numbering) -> None:
    ring.suspicion, ring.is_suspected = finding.suspicion, finding.discounted
    ring.evidence = [asdict(item) for item in finding.evidence]
    ring.began_at, ring.ended_at = _moment(finding.start), _moment(finding.end)
    ring.save()
    # An account is in one ring at a time, so any that were cleared before leave that one.
    Ring.objects.filter(members__user__in=user_ids).update(revision=F("revision") + 1)
    RingMember.objects.filter(user__in=user_ids).delete()
    RingMember.objects.bulk_create(RingMember(ring=ring, user_id=pk) for pk in user_ids)
    pushes = {int(numbering.resources[target.resource]): target.push for target in finding.targets}
    left = set(Resource.objects.filter(pk__in=pushes).values_list("pk", flat=True))
    ring.targets.all().delete()
    RingTarget.objects.bulk_create(
        RingTarget(ring=ring, resource_id=pk, push=push) for pk, push in pushes.items() if pk in left
    )


def _moment(seconds: float) -> datetime | None:
    return None if isnan(seconds) else datetime.fromtimestamp(seconds, UTC)

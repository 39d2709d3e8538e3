"""Whom someone trusts, and whom they might. Nothing here reads anyone else's trust."""

from django.db.models import Count, Exists, OuterRef, QuerySet

from accounts.actors import Actor, signed_in
from accounts.models import Enrolment, Membership, Trust, User
from accounts.selectors.people import people

SUGGESTED = 12  # of each kind


def trusted_people(actor: Actor) -> QuerySet[User]:
    return people_to_trust(actor).filter(trusted_by__user=signed_in(actor))


def people_to_trust(actor: Actor, matching: str = "") -> QuerySet[User]:
    """Everyone else, each with `is_trusted`."""
    user = signed_in(actor)
    links = Trust.objects.filter(user=user, trusted=OuterRef("pk"))
    return people(user, matching).exclude(pk=user.pk).annotate(is_trusted=Exists(links))


def suggested_people(actor: Actor) -> dict[str, list[User]]:
    """Those not yet trusted, under "groups", "teachers" and "classmates". Who shares most comes first."""
    user = signed_in(actor)
    in_courses = Enrolment.objects.filter(course__in=user.enrolments.values("course"))
    sources: dict[str, QuerySet] = {
        "groups": Membership.objects.filter(group__in=user.memberships.values("group")),
        "teachers": in_courses.filter(is_teacher=True),
        "classmates": in_courses.filter(is_teacher=False),
    }
    passed = {user.pk, *user.trusts.values_list("trusted", flat=True)}
    chosen = {}
    for kind, rows in sources.items():
        closest = rows.exclude(user__in=passed).values("user").annotate(shared=Count("pk"))
        chosen[kind] = list(closest.order_by("-shared", "user").values_list("user", flat=True)[:SUGGESTED])
        passed.update(chosen[kind])
    found = people_to_trust(user).in_bulk([pk for ids in chosen.values() for pk in ids])
    return {kind: [found[pk] for pk in ids if pk in found] for kind, ids in chosen.items()}

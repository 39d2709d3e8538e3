from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.paginator import Paginator
from django.utils import timezone

from accounts.actors import SYSTEM
from accounts.models import User
from portal.core.prepared import now, prepared
from resources.models import Resource
from tests import campus


def openable(actor):
    return Resource.objects.openable_by(actor).select_related("owner").order_by("pk")


def among(ids, without):
    return (
        Resource.objects.filter(pk__in=ids)
        .exclude(pk__in=without)
        .order_by("pk")
        .values_list("pk", flat=True)
    )


def test_everyone_gets_what_the_queryset_gives_them(student, teacher, admin):
    other = campus.person("other", role="teacher")
    for owner in (teacher, other):
        for visibility in ("private", "campus", "public"):
            campus.resource(owner, visibility=visibility)
    suspended = campus.person("suspended", role="admin")
    suspended.is_active = False
    kept = prepared(openable)
    actors = [admin, teacher, other, student, suspended, AnonymousUser(), SYSTEM]
    for actor in actors * 2:
        expected = [(each.pk, each.owner.username, each.created_at, each.tags) for each in openable(actor)]
        assert [
            (each.pk, each.owner.username, each.created_at, each.tags) for each in kept(actor)
        ] == expected
    assert [kept(actor).count() for actor in actors] == [6, 5, 5, 4, 2, 2, 6]


def test_a_change_of_a_roles_permissions_counts_at_once(student, teacher):
    campus.resource(teacher, visibility="private")
    kept = prepared(openable)
    assert not kept(student)
    student.role.permissions = ["manage_resources"]
    assert kept(student)


def test_lists_of_any_length_fill_one_statement(teacher):
    first, second, third = (campus.resource(teacher).pk for _ in range(3))
    kept = prepared(among)
    assert list(kept([], [])) == []
    assert list(kept([third, first], [])) == [first, third]
    assert list(kept(list(range(100_000)), [second])) == [first, third]


def test_a_paginator_takes_it(teacher):
    ids = [campus.resource(teacher).pk for _ in range(5)]
    page = Paginator(prepared(among)(ids, []), 2).page(3)
    assert (list(page), page.paginator.count) == (ids[4:], 5)


def test_the_time_is_that_of_the_call(teacher, monkeypatch):
    soon = timezone.now() + timedelta(hours=1)
    campus.resource(teacher, release_at=soon)
    released = prepared(lambda: Resource.objects.filter(release_at__lte=now()))
    assert released().first() is None
    monkeypatch.setattr(timezone, "now", lambda: soon)
    assert released().first().release_at == soon


def test_text_stays_text(student):
    named = prepared(lambda name: User.objects.filter(username=name, name__contains=""))
    assert named("student").first() == student
    assert not named("' OR 1=1 -- %s {}")


@pytest.mark.parametrize(
    "build",
    [
        lambda user: User.objects.filter(pk=user.pk + 100),
        lambda user: User.objects.filter(joined_at__lt=timezone.now()),
    ],
)
def test_a_value_that_would_be_frozen_into_the_statement_is_refused(student, build):
    with pytest.raises(TypeError, match="varies"):
        prepared(build)(student)


def test_a_rule_cannot_go_by_a_field_that_is_not_declared(student):
    with pytest.raises(User.DoesNotExist):
        prepared(lambda user: User.objects.filter(major=user.major))(student)

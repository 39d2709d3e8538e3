from datetime import timedelta

import numpy as np
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from resources.selectors.masks import visible_among
from resources.services.trash import purge_resource, trash_resource
from tests import campus


def sees(actor, *resources):
    return visible_among(actor, np.array([resource.pk for resource in resources])).tolist()


def test_unknown_ids_are_hidden(student, teacher):
    shown = campus.resource(teacher)
    assert visible_among(student, np.array([-1, 0, shown.pk, 10**9])).tolist() == [False, False, True, False]


def test_a_mask_follows_new_resources_and_release_times(student, teacher, monkeypatch):
    soon = timezone.now() + timedelta(hours=1)
    first = campus.resource(teacher, visibility="public")
    assert sees(student, first) == sees(AnonymousUser(), first) == [True]
    later = campus.resource(teacher, release_at=soon)
    assert (sees(student, later), sees(teacher, later)) == ([False], [True])
    monkeypatch.setattr(timezone, "now", lambda: soon)
    assert (sees(student, later), sees(AnonymousUser(), later)) == ([True], [False])


def test_a_resource_deleted_for_good_between_two_requests_is_gone(student, teacher):
    gone = campus.resource(teacher)
    assert sees(student, gone) == [True]
    trash_resource(actor=teacher, resource_id=gone.pk)
    purge_resource(actor=teacher, resource_id=gone.pk)
    assert sees(student, gone, campus.resource(teacher)) == [False, True]


def test_it_takes_three_queries_while_nothing_changes(student, teacher, django_assert_num_queries):
    shown = campus.resource(teacher)
    sees(student, shown)
    with django_assert_num_queries(3):
        assert sees(student, shown) == [True]

import numpy as np
import pytest

from accounts.actors import SYSTEM
from accounts.models import User
from portal.core.errors import Forbidden
from recommender.engine.training import train
from recommender.selectors.dataset import portal_dataset
from resources.models import Action, Event
from tests import campus
from tests.recommender.school import studied


def test_events_are_numbered_and_oldest_first_with_untimed_ones_before(untrained):
    student, lessons = untrained.finance.students[1], untrained.finance.lessons
    Event.objects.create(user=student, resource=lessons[-1], action=Action.PLAN, time=None)

    own = portal_dataset(SYSTEM)

    events = own.data.events.of(np.flatnonzero(own.numbering.users == student.pk))
    expected = [lessons[-1].pk, *(lesson.pk for lesson in lessons[1:6] for _ in range(2))]
    assert own.numbering.resources[events.resource].tolist() == expected
    assert np.isnan(events.time[0])
    assert events.time[1] == pytest.approx(student.events.order_by("pk")[0].time.timestamp(), abs=0.01)


def test_majors_keep_their_numbers_from_run_to_run(db):
    campus.person("ann", major="Zoology")
    campus.person("bo", major="art ")
    campus.person("cy", major="Art")
    own = portal_dataset(SYSTEM, majors=["zoology"])
    assert own.data.profiles.major.tolist() == [0, 1, 1]


def test_discounted_accounts_are_there_to_screen_and_count_in_no_model(untrained):
    User.objects.filter(username__startswith="finance").update(is_discounted=True)
    own = portal_dataset(SYSTEM, text=False)
    people = train("popular", own.data, own.settings).people
    assert len(own.data.ratings) == 80
    assert (people[:18].sum(), people[18:].sum()) == (0, 40)


def test_only_the_portal_reads_everyones_activity(admin):
    with pytest.raises(Forbidden):
        portal_dataset(admin)


def test_an_imported_resource_is_as_old_as_its_first_use(teacher, student):
    studied(student, [campus.resource(teacher)], days_ago=400)
    data = portal_dataset(SYSTEM, text=False).data
    assert data.catalogue.published[0] == data.events.time[0]

from datetime import timedelta

import pytest
from django.utils import timezone

from resources.models.files import Playback
from tests import campus
from tests.resources.files import documents


@pytest.fixture
def report(teacher, student):
    """Reports on a recording of 100 seconds, `after` so many seconds on the server's clock."""
    resource = campus.resource(teacher, file=campus.upload("a.wav", documents.silence(100)))
    campus.run_jobs()
    api = campus.api_of(student)

    def send(*played, after=0, duration=100):
        Playback.objects.update(reported_at=timezone.now() - timedelta(seconds=after))
        body = {"position": 100, "duration": duration, "played": played}
        return api.post(f"/api/v1/resources/{resource.pk}/playback/", body, format="json").json()

    send()
    return send


def test_playing_it_through_completes_it(report, student):
    assert not report([0, 50], after=50)["is_finished"]
    assert report([45, 95], after=50)["seconds_played"] == 95
    assert student.shelf.get().completed


def test_dragging_to_the_end_or_replaying_the_start_does_not(report):
    for _ in range(3):
        assert report([0, 40], [99, 100], after=100)["seconds_played"] == 41


def test_a_claim_is_bounded_by_the_servers_clock_and_the_files_own_length(report):
    assert report([0, 100], after=5)["seconds_played"] < 30
    assert not report([0, 1], after=5, duration=1)["is_finished"]

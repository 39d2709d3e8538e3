import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from portal.core.web import turns


def test_quick_requests_never_overlap(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 60)
    running = []

    def application(environ, start_response):
        running.append(environ)
        time.sleep(0.002)
        together = len(running)
        running.pop()
        return together

    served = turns.InTurns(application)
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(lambda _: served({}, None), range(24))) == {1}


def test_a_request_that_waits_lets_the_next_one_pass():
    both_here = threading.Barrier(2, timeout=30)
    served = turns.InTurns(lambda environ, start_response: both_here.wait())
    with ThreadPoolExecutor(2) as threads:
        assert set(threads.map(lambda _: served({}, None), range(2))) == {0, 1}


def test_a_request_that_fails_gives_up_its_turn(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 60)
    served = turns.InTurns(lambda environ, start_response: environ["answer"])
    with pytest.raises(KeyError):
        served({}, None)
    assert ThreadPoolExecutor(1).submit(served, {"answer": 1}, None).result(30) == 1

from benchmarks.campus.coverage import untimed
from benchmarks.campus.mix import MIX
from benchmarks.campus.pages import PHASES

CALLS = [call for calls in PHASES for call in calls]


def test_every_page_and_api_read_is_timed_or_left_out_for_a_reason():
    assert untimed(CALLS) == []


def test_a_read_that_is_not_timed_is_named():
    others = [call for call in CALLS if "notifications" not in call.path]
    assert untimed(others) == ["api:notifications", "resources:notifications"]


def test_no_two_calls_share_a_row():
    assert len({call.name for call in CALLS}) == len(CALLS)


def test_a_tenth_of_the_mixed_load_is_writes():
    writes = sum(share for call, share in MIX if call.method != "GET")
    assert (round(writes, 6), round(sum(share for _, share in MIX), 6)) == (10, 100)

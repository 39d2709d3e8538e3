import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.data import DAY
from recommender.engine.histories import Histories
from tests.recommender.engine.datasets import dataset

EVENT = st.tuples(st.integers(0, 2), st.integers(0, 4), st.integers(0, 3))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(EVENT, max_size=20), st.booleans())
def test_histories_equal_a_literal_reading_of_the_events(events, timed):
    rows = [(*event, number * DAY / 3 if timed else np.nan) for number, event in enumerate(events)]
    histories = Histories.of(dataset(3, 5, events=rows))
    literal = []
    for user in range(3):
        own = [resource for who, resource, _ in events if who == user]
        latest_first = list(dict.fromkeys(reversed(own)))
        for resource in dict.fromkeys(own):
            action = max(event[2] for event in events if event[:2] == (user, resource))
            literal.append([user, resource, latest_first.index(resource), action])
    assert (
        np.transpose([histories.user, histories.resource, histories.back, histories.action]).tolist()
        == literal
    )


def test_a_visit_is_a_day_and_without_times_each_row_is_one():
    events = [(0, 0, 0, DAY + 5), (0, 1, 0, 2 * DAY - 1), (0, 3, 0, 3 * DAY), (1, 0), (1, 1)]
    histories = Histories.of(dataset(2, 4, events=events, ratings=[(0, 2, 4, 2 * DAY)]))
    assert histories.resource.tolist() == [0, 1, 2, 3, 0, 1]
    assert histories.begins_visit.tolist() == [True, False, True, True, True, True]

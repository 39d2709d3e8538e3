import pytest

from tests.fuzz.targets import TARGETS, table_cells, tables

FOUND = [(tables, b"username\tname\nAnn\t" + b"\xff" * 7 + b"\x06"), (table_cells, b"2024- 1-31T14:30+99:00")]
STARTS = [(target, start.encode()) for target, starts in TARGETS.items() for start in starts]


@pytest.mark.parametrize(("target", "data"), STARTS + FOUND)
def test_our_parsers_hold_for_what_fuzzing_starts_from_and_has_found(target, data):
    target(data)

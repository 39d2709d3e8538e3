"""What must hold for each of our parsers, whatever the bytes. Each target has a few inputs to start from."""

import io
import math
import re
from contextlib import suppress
from zoneinfo import ZoneInfo

from portal.core.errors import Invalid, TooLarge
from portal.core.tables import cells, csv_lines, read_table
from resources.web.files.sending import byte_range
from search.engine.query import MOST_WORDS, parse
from search.engine.synonyms import Synonyms, sides, starter_rules

SYNONYMS = Synonyms(map(sides, starter_rules()))


def queries(data):
    """Nothing is an error, and whatever is asked for can be looked up in the index."""
    query = parse(data.decode(errors="ignore"), SYNONYMS).loosened()
    assert len(query.words) <= MOST_WORDS
    assert bool(query.counted) == bool(query.words)
    wordings = [phrase for word in query.words for phrase, _ in word.wordings]
    for phrase in [*wordings, *query.phrases, *query.excluded]:
        assert phrase
        assert all(term.encode() and offset >= 0 for term, offset in phrase)


def ranges(data):
    """A header may be ignored; one that is heeded gives the bytes that RFC 9110 says, and a plain one is heeded."""
    size, header = int.from_bytes(data[:1]), data[1:].decode("latin-1")
    found = byte_range(header, size)
    if found is None:
        plain = re.fullmatch(r"bytes=([0-9]{1,20})-([0-9]{1,20})", header)
        assert not plain or int(plain[1]) > int(plain[2]) or not size
        return
    unit, _, wanted = header.partition("=")
    first, last = wanted.strip(" \t,").split("-")
    assert unit.lower() == "bytes"
    if first:
        expected = [n for n in range(size) if int(first) <= n and (not last or n <= int(last))]
    else:
        expected = [n for n in range(size) if size - n <= int(last)]
    assert list(found) == expected


def tables(data):
    """A file is read or refused, and what was read comes back the same from the CSV that we write."""
    with suppress(Invalid, TooLarge):
        roster = read_table(io.BytesIO(data), {"username": ["学号"], "name": []}, required=["username"])
        roster.without_repeats(["username", "name"]).ids("username", unique=True)
    try:
        table = read_table(io.BytesIO(data))
    except Invalid, TooLarge:
        return
    assert all(len(table.texts(key)) == len(table) for key in table.columns)
    header = ["id", *(f"c{place}" for place in range(min(len(table.columns), 20)))]
    rows = [[str(number), *row.values()][: len(header)] for number, row in table.records()]
    written = io.BytesIO("".join(csv_lines(header, rows)).encode())
    again = read_table(written, dict.fromkeys(header, ()))
    assert [list(row.values()) for _, row in again.records()] == rows


def table_cells(data):
    """Each line is a cell of one column. It is read or refused, and no number is made up."""
    column = [line.strip() for line in data.decode(errors="ignore").split("\n")]
    ids, numbers = cells.id_reader(column), cells.number_reader(column, None)
    times = cells.time_reader(column, ZoneInfo("Europe/London"))
    for text in column:
        with suppress(Invalid):
            assert ids(text) == text
        with suppress(Invalid):
            assert math.isfinite(numbers(text))
        with suppress(Invalid):
            assert not abs(times(text)) > 8e9


TARGETS = {
    queries: [
        'Week 1: TCP/IP "bond price" -yield',
        "机器學習 C语言 「数据结构」",
        "jiqixuexi C++ python3 Ｖue.js café IT",
    ],
    ranges: ["dbytes=0-1", "dbytes=-50", "dBytes=90-", "dbytes=0-1, 5-9"],
    tables: [
        'Class list\n\nusername,name\n00123,"Lee, ""Ann"""\n\'=1+1,\n',
        "\ufeff学号;姓名\r\n00123;张三\r\n",
        "username\tname\nann\tAnn\n```\n",
    ],
    table_cells: [
        "2024-01-31T14:30+08:00\n2026年3月2日 9:05\n2 Mar 2026 5pm UTC\n31/01/24 1:02:03.5\n45000.5\n20240131",
        "1,234.5\n1.234,5\n−３\n1e5\nn/a\n2.02401E+11\n#REF!",
    ],
}

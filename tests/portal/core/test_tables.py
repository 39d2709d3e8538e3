import io
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from portal.core.errors import Invalid, TooLarge
from portal.core.tables import Limits, csv_lines, decode_text, read_table

ROSTER = {"username": ("学号",), "name": ("full name", "姓名")}


def read(content, columns=ROSTER, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(content), columns, name="class.csv", **options)


def rows(table):
    return [cells for _, cells in table.records()]


def one_column(*cells):
    return read("".join(csv_lines(["x"], [[cell] for cell in cells])), {"x": ()})


def saved(workbook):
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "学号,姓名\r\n00123,张三\r\n",
        "username;name\r00123;张三",
        "Full_Name \t USERNAME\n张三\t00123\n",
        'sep=;\n"username"; "name";\n"00123"; "张三";\n;;\n',
        "```csv\nusername,name\n00123,张三\n```\n",
        "Class list, spring\n\nExported,today,by hand\nusername,name\n  \n00123,张三\n,\n",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(text, encoding):
    assert rows(read(text.encode(encoding))) == [{"username": "00123", "name": "张三"}]


def test_a_workbook_keeps_shown_zeros_and_is_read_from_the_sheet_with_the_header():
    workbook = Workbook()
    workbook.active.append(["Notes for the office"])
    sheet = workbook.create_sheet()
    for row in (
        ["Class list"],
        [],
        ["学号", "姓名", "joined"],
        [123, "张三", datetime(2024, 1, 31)],
        [20240001.0],
    ):
        sheet.append(row)
    sheet["A4"].number_format = "00000"
    table = read(saved(workbook), ROSTER | {"joined": ()})
    assert table.texts("username") == ["00123", "20240001"]
    assert table.row_numbers.tolist() == [4, 5]
    assert table.times("joined")[0] == datetime(2024, 1, 31, tzinfo=UTC).timestamp()


def test_unknown_columns_are_listed_and_absent_ones_read_as_empty():
    table = read("username,shoe size\nann,38\n")
    assert (table.ignored, table.texts("name"), "name" in table) == (["shoe size"], [""], False)


def test_without_known_columns_each_is_read_under_its_own_header():
    table = read("Courses\n\n编号;;标题\n1;x;线性代数, 上\n", None)
    assert rows(table) == [{"编号": "1", "#2": "x", "标题": "线性代数, 上"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "class.csv is empty"),
        ("login,name\nann,Ann\n", "no column “username”.*login, name"),
        ("username,name,Name\n", "two columns named"),
        ("username,name\nann,Lee, Ann\n", "row 2: “Ann” stands beyond"),
        ('username,name\nann,Ann\nbo,"Bo\ncy,Cy\n', "row 3: a quotation mark is not closed"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "Save it as CSV"),
        ("username,name\nann,A\0nn\n", "null character in line 2"),
        (b"PK\x03\x04 cut short", "Save it as CSV"),
        (bytes(range(256)), "Save it as CSV"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(content, message):
    with pytest.raises(Invalid, match=message):
        read(content, required=["username"])


@pytest.mark.parametrize(
    ("limits", "message"),
    [(Limits(rows=2), "2 rows"), (Limits(columns=1), "1 columns"), (Limits(megabytes=0), "0 MB")],
)
def test_a_file_past_a_limit_is_refused(limits, message):
    with pytest.raises(TooLarge, match=message):
        read("username,name\na,A\nb,B\nc,C\n", limits=limits)


def test_a_workbook_that_unpacks_too_far_is_refused():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(11 * 2**20))
    with pytest.raises(TooLarge, match="unpacks"):
        read(content.getvalue(), limits=Limits(megabytes=1))


def test_faults_name_the_file_the_spreadsheet_row_and_the_header():
    table = read('List\n\n学号,姓名\n1,"two\nlines"\n\n,Bo\n#REF!,Cy\n')
    with pytest.raises(Invalid) as refusal:
        table.ids("username")
    places = [line.split(":")[0] for line in refusal.value.message.splitlines()]
    assert places == ["class.csv, row 6, column 学号", "class.csv, row 7, column 学号"]


def test_a_repeated_id_names_both_rows():
    with pytest.raises(Invalid, match=r"row 4.*“a” is already in row 2"):
        one_column("a", "b", "a ").ids("x", unique=True)


@pytest.mark.parametrize("cells", [["2.02401E+11"], ["12.0", "13.0"], ["1,003"], ["1\u00a0003"]])
def test_ids_that_were_turned_into_numbers_are_refused(cells):
    with pytest.raises(Invalid, match="saved as a number"):
        one_column(*cells).ids("x")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["3.667", "４", "4e0", "−1"], [3.667, 4, 4, -1]),
        (["3,5", "3,667", "1.234,5"], [3.5, 3.667, 1234.5]),
        (["1,234.5", "1,234,567"], [1234.5, 1234567]),
    ],
)
def test_numbers_are_read_in_their_usual_spellings(cells, numbers):
    assert one_column(*cells).numbers("x").tolist() == numbers


@pytest.mark.parametrize(
    "cells", [["1,234"], ["1.234", "3,5"], ["NaN"], ["1e999"], ["about 3"], ["1_0"], ["n/a"]]
)
def test_doubtful_and_missing_numbers_are_refused(cells):
    with pytest.raises(Invalid, match="row 2, column x"):
        one_column(*cells).numbers("x", default=None)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01"],
        ["2024-02-01T08:00:00+08:00"],
        ["2024/2/1 0:00"],
        ["2024年2月1日"],
        ["1 Feb 2024"],
        ["01.02.2024"],
        ["01/02/2024", "31/01/2024"],
        ["2/1/24 12:00 AM", "1/31/24"],
        ["45323"],
        ["20240201"],
        ["1706745600"],
        ["1706745600000"],
    ],
)
def test_dates_are_read_in_their_usual_spellings(cells):
    assert one_column(*cells).times("x")[0] == datetime(2024, 2, 1, tzinfo=UTC).timestamp()


def test_a_time_without_an_offset_is_in_the_given_zone():
    times = one_column("2024-02-01 08:00", "2024-02-01T00:00Z").times("x", zone=ZoneInfo("Asia/Shanghai"))
    assert times[0] == times[1]


@pytest.mark.parametrize(
    "cell",
    [
        "01/02/2024",
        "March 2024",
        "2月15日",
        "2024-02-30",
        "7",
        "1 Feb 2024 9:00 CST",
        "1 Feb 2024 9:00+99:00",
    ],
)
def test_doubtful_and_incomplete_dates_are_refused(cell):
    with pytest.raises(Invalid, match="Write it like 2024-01-31"):
        one_column(cell).times("x")


def test_a_formula_is_exported_as_text_and_a_negative_number_as_a_number():
    assert list(csv_lines(["title", "change"], [["=1+1", -2]]))[-1] == "'=1+1,-2\r\n"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("=+-@'\",;\n\t a1学", max_size=8).map(str.strip), min_size=1, max_size=5))
def test_an_export_reads_back_unchanged(names):
    export = "".join(csv_lines(["username", "name"], [["u", name] for name in names]))
    assert read(export).texts("name") == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
@pytest.mark.parametrize("name", ["欧阳娜娜", "喆", "Zoë Müller 张伟", "α-β “x” — ±5°"])
def test_a_short_roster_of_unusual_names_is_read_as_it_was_saved(name, encoding):
    text = f"username,name\n00123,{name}\n00124,王芳\n"
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["ÿÿÿÿÿÿÿ\x06", "★★★★★→→→§§§¶¶¶"])
def test_utf_8_is_read_as_such_however_odd_its_text_looks(text):
    assert one_column(text).texts("x") == [text]

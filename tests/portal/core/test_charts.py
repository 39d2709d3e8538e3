import re
from datetime import date

from django.template import engines
from hypothesis import given
from hypothesis import strategies as st

from portal.core.web.charts import bar_chart, line_chart


def drawn(call, **context):
    source = '{% from "charts.html" import bar_chart, line_chart %}{{ ' + call + " }}"
    return engines["jinja2"].from_string(source).render(context)


@given(st.lists(st.integers(-(10**9), 10**9).map(lambda n: n / 1000), min_size=1, max_size=20))
def test_every_point_lies_inside_the_plot(values):
    chart = line_chart(range(len(values)), {"a": values})
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", chart.lines[0].path)]
    assert len(numbers) == 2 * len(values)
    assert all(0 <= number <= 100 for number in numbers)
    assert 2 <= len(chart.levels) <= 8


def test_counts_get_whole_levels_and_shares_get_percentages():
    assert [level.text for level in line_chart("ab", {"n": [0, 2]}).levels] == ["0", "1", "2"]
    assert line_chart("ab", {"n": [0.07, 0.29]}, unit="%").levels[-1].text == "30%"


def test_a_missing_value_breaks_the_line():
    assert line_chart("abcd", {"n": [1, None, float("nan"), 2]}).lines[0].path.count("M") == 2


def test_a_chart_carries_its_numbers_as_a_table_and_names_stay_text():
    html = drawn("line_chart('Views', days, series)", days=[date(2027, 1, 2)], series={"<b>": [1234]})
    assert '<th scope="row">2 Jan 2027</th><td class="number">1,234</td>' in html
    assert "<b>" not in html
    assert "style=" not in html


def test_without_values_a_chart_says_so():
    assert "nothing to chart" in drawn("line_chart('Views', days, series)", days=[], series={"a": []})
    assert "nothing to chart" in drawn("bar_chart('Views', rows)", rows=[])


def test_bars_are_in_proportion():
    bars = bar_chart([("a", 8), ("b", 2, "/b/"), ("c", None)])
    assert [(bar.width, bar.link) for bar in bars] == [("100.00%", ""), ("25.00%", "/b/"), ("0.00%", "")]

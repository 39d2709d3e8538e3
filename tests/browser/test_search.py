import re

import pytest
from playwright.sync_api import expect

from search.models import Choice
from tests import campus
from tests.browser.conftest import PHONE, click_through
from tests.search.indexing import catch_up


@pytest.fixture
def graphics(live_server, teacher):
    campus.resource(teacher, "Graph theory", type="paper")
    made = campus.resource(teacher, "Computer graphics")
    catch_up()
    return made


def typed_into(tab, text):
    tab.goto("/search/")
    box = tab.get_by_role("combobox", name="Search the library")
    box.press_sequentially(text)
    expect(tab.get_by_role("option", name="graphics", exact=True)).to_be_visible()
    return box


def test_enter_searches_for_what_was_typed_while_something_else_is_suggested(graphics, student, tab_of):
    tab = tab_of(student)
    typed_into(tab, "graph").press("Enter")
    expect(tab).to_have_url(re.compile(r"/search/\?q=graph$"))
    expect(tab.locator(".card h3")).to_have_text(["Graph theory"])


def test_suggestions_are_picked_and_dismissed_from_the_keyboard(graphics, student, tab_of):
    tab = tab_of(student)
    box = typed_into(tab, "graph")
    box.press("Escape")
    expect(box).to_have_attribute("aria-expanded", "false")
    expect(box).to_have_value("graph")
    box.press("ArrowDown")
    expect(box).to_have_attribute("aria-expanded", "true")
    box.press("ArrowUp")
    expect(tab.get_by_role("option", selected=True)).to_have_text("Computer graphics")
    box.press("Enter")
    expect(tab).to_have_url(re.compile(f"/resources/{graphics.pk}/$"))


def test_on_a_phone_a_student_narrows_a_search_and_opens_a_result(graphics, student, tab_of):
    tab = tab_of(student, phone=True)
    tab.goto("/search/?q=teacher")
    tab.get_by_text("Filters", exact=True).click()
    click_through(tab.get_by_role("link", name="Course material"))
    expect(tab).to_have_url(re.compile(r"\?q=teacher&type=material$"))
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    tab.get_by_role("link", name="Computer graphics").click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("Computer graphics")
    for _ in range(50):
        if Choice.objects.exists():
            break
        tab.wait_for_timeout(100)
    assert Choice.objects.get().resource == graphics


def test_search_works_without_scripts(graphics, student, tab_of):
    tab = tab_of(student, java_script_enabled=False)
    tab.goto("/search/")
    tab.get_by_role("searchbox").fill("graphics")
    tab.keyboard.press("Enter")
    expect(tab.locator(".card h3")).to_have_text(["Computer graphics"])

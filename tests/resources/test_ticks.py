import re

import pytest

from resources.selectors.audience import audience_of
from resources.web.ticks import OFFERED
from tests import campus


@pytest.fixture
def groups(teacher, student):
    """More than are offered at once."""
    campus.course(teacher, student)
    return [campus.group(student, name=f"Group {number:02}") for number in range(OFFERED + 5)]


def boxes(response, name="groups"):
    """By id, whether it is ticked."""
    found = re.findall(rf'<input type="checkbox" name="{name}" value="(\d+)"([^>]*)>', response.text)
    return {int(pk): "checked" in rest for pk, rest in found}


def test_of_many_groups_the_form_shows_the_ticked_and_the_first_few(teacher, groups):
    made = campus.resource(teacher, visibility="private", groups=groups[-1:])
    page = campus.browser_of(teacher).get(f"/resources/{made.pk}/sharing/")
    assert boxes(page) == {groups[-1].pk: True} | {group.pk: False for group in groups[:OFFERED]}
    assert ('name="groups_like"' in page.text, 'name="courses_like"' in page.text) == (True, False)


def test_searching_keeps_what_is_ticked_and_finds_nothing_out_of_reach(teacher, groups):
    stranger = campus.group(campus.person("stranger"), name="Group 23 of others")
    asked = {"add_groups_like": "group 23", "add_groups": [groups[0].pk, stranger.pk, "x"]}
    found = campus.browser_of(teacher).get("/teach/ticks/add_groups/", asked)
    assert boxes(found, "add_groups") == {groups[0].pk: True, groups[23].pk: False}


def test_searching_keeps_a_share_that_the_owner_could_not_have_made(teacher, groups):
    made, stranger = campus.resource(teacher), campus.group(campus.person("stranger"))
    made.shares.create(group=stranger)
    asked = {"groups_like": "nothing", "groups": stranger.pk, "resource": made.pk}
    assert boxes(campus.browser_of(teacher).get("/teach/ticks/groups/", asked)) == {stranger.pk: True}


def test_without_scripts_sending_the_form_searches_and_then_saves(teacher, groups):
    made, browser = campus.resource(teacher), campus.browser_of(teacher)
    address, typed = f"/resources/{made.pk}/sharing/", {"visibility": "private", "groups_like": "24"}
    assert boxes(browser.post(address, typed)) == {groups[24].pk: False}
    assert browser.post(address, typed | {"groups": groups[24].pk}).status_code == 302
    assert audience_of(made).groups == {groups[24].pk}

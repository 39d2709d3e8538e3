from playwright.sync_api import expect

from resources.selectors.audience import audience_of
from resources.web.ticks import OFFERED
from tests import campus


def test_a_teacher_finds_groups_that_are_not_listed_and_keeps_each_tick(tab_of, teacher, student):
    campus.course(teacher, student)
    groups = [campus.group(student, name=f"Group {number:02}") for number in range(OFFERED + 5)]
    made, page = campus.resource(teacher, visibility="private"), tab_of(teacher)
    page.goto(f"/resources/{made.pk}/sharing/")
    for name in ("Group 22", "Group 24"):
        page.get_by_label("Find other study groups").fill(name)
        page.get_by_label(name).check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Sharing is saved.")).to_be_visible()
    assert audience_of(made).groups == {groups[22].pk, groups[24].pk}

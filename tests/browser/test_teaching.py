from playwright.sync_api import expect

from accounts.services.setup import change_site_settings
from resources.models.review import Decision
from tests import campus
from tests.browser.conftest import PHONE, click_through


def test_a_teacher_builds_a_course_that_a_student_opens_on_a_phone(tab_of, teacher, student):
    for title in ("Slides", "Reading"):
        campus.resource(teacher, title, visibility="private")
    page = tab_of(teacher)
    page.goto("/courses/new/")
    page.get_by_label("Code").fill("FIN201")
    page.get_by_label("Name", exact=True).fill("Corporate finance")
    page.get_by_role("button", name="Create the course").click()
    page.get_by_label("Title of a new section").fill("Week 1")
    page.get_by_role("button", name="Add section").click()
    click_through(page.get_by_role("link", name="Arrange"))
    for title in ("Slides", "Reading"):
        page.get_by_role("button", name=f"Add “{title}”").click()
        expect(page.get_by_role("link", name=title)).to_be_visible()
    page.get_by_role("button", name="Move “Reading” up").click()
    expect(page.locator(".outline a")).to_have_text(["Reading", "Slides"])
    page.get_by_role("link", name="Corporate finance").click()
    page.get_by_role("button", name="Share all").click()
    page.get_by_role("link", name="People").click()
    page.get_by_label("Usernames").fill("student")
    page.get_by_role("button", name="Enrol them").click()
    expect(page.get_by_text("Added: 1.")).to_be_visible()

    phone = tab_of(student, phone=True)
    phone.goto("/courses/")
    click_through(phone.get_by_role("link", name="Corporate finance"))
    expect(phone.locator(".outline a")).to_have_text(["Reading", "Slides"])
    assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_teacher_trashes_many_and_takes_it_back(tab_of, teacher):
    for title in ("Slides", "Reading"):
        campus.resource(teacher, title)
    page = tab_of(teacher)
    page.goto("/teach/")
    page.get_by_label("Select all").check()
    page.get_by_role("button", name="Move to the trash").click()
    expect(page.locator("tbody tr")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("tbody tr")).to_have_count(2)


def test_a_reviewer_returns_a_resource_and_its_author_reads_why(tab_of, teacher, admin):
    change_site_settings(actor=admin, review_required=True)
    campus.resource(teacher, "Bond pricing")
    page = tab_of(admin)
    page.goto("/manage/review/")
    page.get_by_role("link", name="Bond pricing").click()
    for label in Decision.CRITERIA.values():
        page.get_by_role("group", name=str(label)).get_by_label("3").check()
    page.get_by_label("Note to the author").fill("Add an example.")
    page.get_by_role("button", name="Return it").click()
    expect(page.get_by_text("Nothing is waiting for you.")).to_be_visible()

    author = tab_of(teacher)
    author.goto("/notifications/")
    author.get_by_role("link", name="was returned to you").click()
    expect(author.get_by_text("Add an example.")).to_be_visible()

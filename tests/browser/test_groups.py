from playwright.sync_api import expect

from accounts.actors import SYSTEM
from recommender.services.screening import screen_accounts
from tests import campus
from tests.browser.conftest import click_through
from tests.recommender.groups.crowds import honest_campus, push


def test_a_group_goes_from_creation_to_a_shared_plan(tab_of, teacher, student):
    friend = campus.person("friend")
    campus.course(teacher, student, friend)
    for title in ("Bond pricing", "Cash flow"):
        campus.resource(teacher, title)
    mine, theirs = tab_of(student), tab_of(friend, phone=True)

    mine.goto("/groups/trust/")
    mine.get_by_role("button", name="Trust Friend").click()
    expect(mine.get_by_role("button", name="Trust Friend", pressed=True)).to_be_focused()

    mine.goto("/groups/")
    mine.get_by_label("Name of the group").fill("Exam club")
    mine.get_by_role("button", name="Create the group").click()
    mine.get_by_role("button", name="Invite Friend").click()
    expect(mine.get_by_text("Invited", exact=True)).to_be_visible()

    theirs.goto("/groups/")
    click_through(theirs.get_by_role("button", name="Join"))
    card = theirs.locator(".card", has_text="Bond pricing")
    card.get_by_role("button", name="Vote for").click()
    expect(card.get_by_role("button", name="Vote for 1", pressed=True)).to_be_focused()

    mine.get_by_role("link", name="List and plan").click()
    expect(mine.locator(".card h3")).to_have_text(["Bond pricing", "Cash flow"])
    mine.get_by_role("button", name="Add to plan").first.click()
    expect(mine.locator(".card h3")).to_have_text(["Cash flow"])

    theirs.reload()
    expect(theirs.locator("#plan")).to_contain_text("Added by Student")
    theirs.get_by_role("button", name="Remove Bond pricing").click()
    theirs.get_by_role("button", name="Undo").click()
    theirs.get_by_role("button", name="Done together: Bond pricing").click()
    expect(theirs.get_by_role("button", name="Done together: Bond pricing", pressed=True)).to_be_visible()


def test_a_teacher_sets_an_assignment_and_sees_it_done(tab_of, teacher, student, admin):
    course = campus.course(teacher, student)
    campus.resource(teacher, "Bond pricing")
    campus.resource(admin, "Cash flow")
    teaching, studying = tab_of(teacher), tab_of(student, phone=True)

    teaching.goto(f"/assignments/new/?course={course.pk}")
    teaching.get_by_label("Bond pricing").check()
    teaching.get_by_label("Find more by title").fill("cash")
    teaching.keyboard.press("Enter")
    teaching.get_by_label("Cash flow").check()
    teaching.get_by_label("Due date").fill("2100-01-01")
    teaching.get_by_role("button", name="Assign and notify").click()
    expect(teaching.get_by_role("row", name="Student")).to_contain_text("0 / 2")

    studying.goto("/assignments/")
    click_through(studying.get_by_role("link", name="FIN201"))
    studying.get_by_role("button", name="Completed").first.click()
    expect(studying.get_by_role("button", name="Completed", pressed=True)).to_have_count(1)
    teaching.reload()
    expect(teaching.get_by_role("row", name="Student")).to_contain_text("1 / 2")


def test_a_moderator_goes_through_a_ring(tab_of, teacher):
    moderator = campus.person("moderator", role="moderator", permissions=["moderate"])
    poor = honest_campus(teacher).poor
    push(poor)
    screen_accounts(actor=SYSTEM)
    page = tab_of(moderator)

    def stars_are(text):
        ring = page.url
        page.goto(poor.get_absolute_url())
        expect(page.locator("header .stars")).to_contain_text(text)
        page.goto(ring)

    page.goto("/manage/rings/")
    page.get_by_role("link", name="A ring of 12 accounts").click()
    expect(page.get_by_text("Everyone else gives 2.0 on average")).to_be_visible()
    expect(page.get_by_role("figure")).to_contain_text("Ratings each day")
    stars_are("2.0 (15)")

    page.get_by_role("button", name="Clear as honest").click()
    stars_are("3.3 (27)")
    page.get_by_role("button", name="Undo the decision").click()
    page.get_by_role("button", name="Confirm as fake").click()
    stars_are("2.0 (15)")
    page.get_by_role("button", name="Clear this account").first.click()
    stars_are("2.2 (16)")
    page.goto("/manage/rings/")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()

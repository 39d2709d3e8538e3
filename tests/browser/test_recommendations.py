from playwright.sync_api import expect

from tests import campus
from tests.browser.conftest import PHONE, click_through
from tests.recommender.school import build_school, recompute


def test_a_newcomer_steers_their_list_on_a_phone(live_server, student, tab_of):
    build_school()
    recompute()
    tab = tab_of(student, phone=True)
    tab.goto("/")
    tab.get_by_label("Databases").check()
    tab.get_by_label("A learning goal").fill("understand replicas")
    click_through(tab.get_by_role("button", name="Make my list"))
    first = tab.locator(".card").first
    expect(first).to_contain_text("Fits your goal “understand replicas”")

    first.get_by_label("Hide this").click()
    first.get_by_role("button", name="Not interested").click()
    expect(first.get_by_role("link")).to_be_hidden()
    first.get_by_role("button", name="Undo").press("Enter")
    expect(first.get_by_role("link")).to_be_visible()
    expect(first.get_by_role("button", name="Not interested")).to_be_hidden()
    expect(first.get_by_label("Hide this")).to_be_focused()
    assert not student.dismissals.exists()

    tab.get_by_role("link", name="More for you").click()
    expect(tab.locator(".card")).to_have_count(20)
    expect(tab.locator(".card").nth(10).get_by_role("link")).to_be_focused()
    first.get_by_role("link").click()
    expect(tab.get_by_role("heading", name="Similar resources")).to_be_visible()
    click_through(tab.get_by_role("link", name="Today"))
    expect(first).to_contain_text("Opened")
    expect(tab.get_by_role("region", name="Continue learning")).to_contain_text("Databases: replicas")
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_undo_works_in_place_from_the_moment_that_it_appears(student, tab_of):
    build_school()
    recompute()
    tab = tab_of(student)
    tab.goto("/")
    first = tab.locator(".card").first
    first.evaluate(
        """card => new MutationObserver(() => card.querySelector("[name=undo]")?.click())
            .observe(card, { childList: true })"""
    )
    first.get_by_label("Hide this").click()
    with tab.expect_response(
        lambda response: "undo" in response.url + (response.request.post_data or "")
    ) as undone:
        first.get_by_role("button", name="Not interested").click()
    assert not undone.value.request.is_navigation_request()
    assert not student.dismissals.exists()


def test_an_admin_watches_a_run_finish_and_sees_weights_change_as_they_compare(live_server, admin, tab_of):
    build_school()
    tab = tab_of(admin)
    tab.goto("/manage/recommendations/")
    tab.get_by_role("button", name="Start a run").click()
    expect(tab.get_by_text("Reading the data")).to_be_visible()
    campus.run_jobs()
    expect(tab.get_by_role("link", name="What each signal adds")).to_be_visible(timeout=10_000)

    click_through(tab.get_by_role("link", name="Weights"))
    tab.get_by_label("Opening or Completing").select_option("1/9")
    expect(tab.locator("#weights")).to_contain_text("Look again at “Opening or Completing”")

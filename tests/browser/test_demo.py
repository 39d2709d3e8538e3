"""The demo, started as a user starts it, walked through by a student, a teacher and an admin."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE
from tests.processes.portal import portal_in, wait_for

pytestmark = [
    pytest.mark.xdist_group("demo"),
    pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on PATH"),
]

PASSWORD = "a long made-up password"
# Links that download a file or leave the portal's own pages.
NO_PAGE = re.compile(r"/(download|export|file|pages)\b|\.csv|[?&]format=|/api/")
# Pages that no link leads to, with their statuses.
UNLINKED = {"/search/?q=bond": 200, "/search/topics/?q=data": 200, "/search/?q=zzzqq": 200, "/nowhere/": 404}
IS_TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"
# Set but empty, it leaves the check out of a run that repeats these tests on other servers.
AXE = os.environ.get("STUDYSHELF_AXE")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with portal_in(tmp_path_factory.mktemp("demo")) as portal:
        portal.start("demo")
        yield portal
        assert "Traceback" not in portal.log.read_text()


@pytest.fixture
def enter(demo, open_tab):
    def as_account(name, **options):
        page = open_tab(demo.address, **options)
        page.goto("/")
        if name:
            page.locator(f"button[value={name}]").click()
        return page

    return as_account


def todays_titles(page):
    page.goto("/")
    return page.locator("ol.rows h3").all_inner_texts()


def test_a_student_studies_from_an_explained_list_that_holds_still(enter):
    page = enter("student", phone=True)
    titles = todays_titles(page)
    assert len(set(titles)) == page.locator("ol.rows .why").count() == 10

    first = page.locator("ol.rows > li").first
    first.get_by_role("button", name="Favourite").click()
    expect(first.get_by_role("button", name="Favourite")).to_have_attribute("aria-pressed", "true")
    first.locator("h3 a").click()
    page.get_by_role("button", name="4 stars").click()
    expect(page.get_by_role("button", name="Remove my rating")).to_be_visible()

    assert todays_titles(page) == titles
    expect(first).to_contain_text("Opened")
    page.goto("/shelf/favourites/")
    expect(page.locator(".card h3").first).to_have_text(titles[0])


def test_a_teachers_page_is_found_by_a_student_in_chinese_until_it_is_deleted(enter):
    teacher = enter("teacher")
    teacher.get_by_role("link", name="Teach", exact=True).click()
    teacher.get_by_role("link", name="New resource").click()
    teacher.get_by_label("Title").fill("久期与凸性")
    teacher.get_by_text("Write a page").click()
    teacher.get_by_label("Page text").fill("## 麦考利久期\n\n现金流到期时间的**加权平均**。")
    teacher.get_by_role("button", name="Save").click()
    expect(teacher.get_by_role("heading", name="麦考利久期")).to_be_visible()

    student = enter("student", locale="zh-CN")
    expect(student.get_by_role("link", name="我的书架")).to_be_visible()

    def is_found():
        student.locator(".find input").fill("麦考利")
        with student.expect_navigation():
            student.keyboard.press("Enter")
        return student.get_by_role("link", name="久期与凸性").count()

    wait_for(is_found)
    teacher.get_by_role("button", name="Move to the trash").click()
    expect(teacher.get_by_role("button", name="Undo")).to_be_visible()
    assert not is_found()


def test_an_admin_adds_a_student_who_sets_a_password_and_gets_a_list(enter, demo, open_tab):
    admin = enter("admin")
    admin.get_by_role("link", name="Manage").click()
    admin.get_by_role("link", name="Accounts Add people").click()
    admin.get_by_role("link", name="New account").click()
    admin.get_by_label("Username").fill("newcomer")
    admin.get_by_role("button", name="Create the account").click()
    admin.get_by_role("button", name="Link to set a password").click()

    page = open_tab(demo.address)
    page.goto(admin.locator(".secret").inner_text())
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Set my password").click()
    page.get_by_label("Username").fill("newcomer")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in", exact=True).click()
    expect(page.locator("ol.rows .why")).to_have_count(10)


def tab_to(page, target):
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("target => target === document.activeElement"):
            assert target.evaluate("target => getComputedStyle(target).outlineStyle") != "none"
            return
    pytest.fail(f"The keyboard does not reach {target}")


def press(page, target):
    tab_to(page, target)
    page.keyboard.press("Enter")


def follow(page, target):
    with page.expect_navigation():
        press(page, target)


def test_a_student_signs_in_finds_plans_rates_and_signs_out_by_keyboard_alone(demo, open_tab):
    page = open_tab(demo.address)
    page.goto("/")
    follow(page, page.locator("button[value=student]"))
    tab_to(page, page.locator(".find input"))
    page.keyboard.type("光伏")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    press(page, page.get_by_role("link", name="Skip to content"))
    title = page.locator(".card h3").first.inner_text()
    follow(page, page.locator(".card h3 a").first)

    plan = page.locator(".marks.labelled [value=planned]")
    press(page, plan)
    expect(plan).to_have_attribute("aria-pressed", "true")
    expect(plan).to_be_focused()
    press(page, stars := page.get_by_role("button", name="3 stars"))
    expect(stars).to_have_attribute("aria-pressed", "true")
    expect(stars).to_be_focused()

    page.goto("/")
    follow(page, page.get_by_role("link", name="My shelf"))
    expect(page.get_by_role("link", name=title)).to_be_visible()
    press(page, page.locator(".tools summary"))
    follow(page, page.get_by_role("button", name="Sign out"))
    expect(page.get_by_label("Password")).to_be_visible()


def test_a_teacher_adds_a_page_and_takes_back_its_deletion_by_keyboard_alone(enter):
    page = enter("teacher")
    follow(page, page.get_by_role("link", name="Teach", exact=True))
    follow(page, page.get_by_role("link", name="New resource"))
    tab_to(page, page.get_by_label("Title"))
    page.keyboard.type("Typed notes")
    press(page, page.get_by_text("Write a page"))
    tab_to(page, page.get_by_label("Page text"))
    page.keyboard.type("No mouse")
    follow(page, page.get_by_role("button", name="Save"))
    follow(page, page.get_by_role("button", name="Move to the trash"))
    follow(page, page.get_by_role("button", name="Undo"))
    expect(page.get_by_role("heading", name="Typed notes")).to_be_visible()


def violations(page, **options):
    """What axe-core finds wrong with the page as it stands."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Path(AXE).read_text())
    run = "options => axe.run({preload: false, resultTypes: ['violations'], ...options}).then(r => r.violations)"
    return [
        f"{page.url}: {rule['id']} at {rule['nodes'][0]['html'][:120]}"
        for rule in page.evaluate(run, options)
    ]


def violations_light_and_dark(page):
    """On a phone in the light, and with all unfolded on a desktop in the dark, where only colours are new."""
    found = violations(page)
    page.set_viewport_size(DESKTOP)
    page.emulate_media(color_scheme="dark")
    page.evaluate("document.querySelectorAll('details:not(.menu)').forEach(folded => folded.open = true)")
    found += violations(page, runOnly=["color-contrast", "link-in-text-block"])
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="light")
    return found


def test_every_kind_of_linked_page_fits_a_phone_keeps_to_the_policy_and_passes_axe(enter):
    """`open_tab` fails the test on a script error or on anything that the policy blocks."""
    seen, faults = set(), []
    for account in (None, "student", "teacher", "admin"):
        page, waiting = enter(account, phone=True), ["/", *(UNLINKED if account == "student" else [])]
        while waiting:
            status = page.goto(address := waiting.pop()).status
            if status != UNLINKED.get(address, 200) or page.evaluate(IS_TOO_WIDE):
                faults.append(f"{address} as {account}: status {status}, or too wide")
            faults += violations_light_and_dark(page) if AXE else []
            for link in page.eval_on_selector_all("a[href^='/']", "links => links.map(link => link.href)"):
                kind = re.sub(r"\d+", "N", urlsplit(link).path)
                if kind not in seen and not NO_PAGE.search(link):
                    seen.add(kind)
                    waiting.append(link)
        # These have more links for someone signed in, or for their teacher.
        seen -= {"/teach/", "/resources/N/", "/courses/", "/courses/N/"} if account else set(seen)
    assert faults == []
    assert len(seen) > 40
    if AXE is None:
        pytest.skip("The pages fit, but STUDYSHELF_AXE does not name axe.min.js")


def test_the_apis_reference_opens_without_the_internet(enter):
    page = enter("student")
    page.goto("/api/v1/docs/")
    expect(page.get_by_role("button", name="/api/v1/accounts/").first).to_be_visible(timeout=60_000)
    # It has no dark theme.
    assert (violations(page) if AXE else []) == []

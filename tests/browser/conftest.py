import shutil

import pytest
from django.conf import settings
from playwright.sync_api import sync_playwright

from tests import campus

# A pixel narrower than a common phone, since at half scale an odd width would be rounded up.
PHONE, DESKTOP = {"width": 374, "height": 740}, {"width": 1440, "height": 900}
# Drawing its own window and address bar, which nobody sees, was a large part of what Chromium cost these tests.
LESS_DRAWING = [
    "--disable-gpu",
    "--force-device-scale-factor=0.5",
    "--force-prefers-reduced-motion",
    "--disable-features=PaintHolding,PreloadTopChromeWebUI,RenderDocument,WebUIOmniboxAimPopup,WebUIOmniboxPopup",
]


def click_through(target):
    """A click returns before the next page has its styles and scripts. This waits for them."""
    with target.page.expect_navigation():
        target.click()


@pytest.fixture(scope="package")
def chromium():
    path = shutil.which("chromium")
    if not path:
        pytest.skip("Chromium is not on PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django mistakes for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        browser = playwright.chromium.launch(executable_path=path, args=LESS_DRAWING)
        yield browser
        browser.close()


@pytest.fixture
def open_tab(chromium):
    """`open_tab(address)` gives a page in a fresh profile. A script error or a blocked asset fails the test."""
    faults = []

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def opened(address, *, phone=False, **options):
        context = chromium.new_context(base_url=address, viewport=PHONE if phone else DESKTOP, **options)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", on_console)
        return page

    yield opened
    for context in chromium.contexts:
        context.close()
    assert faults == []


@pytest.fixture
def tab_of(live_server, open_tab):
    """`tab_of(user)` gives a page on the test's own database, signed in as the user."""

    def signed_in(user, **options):
        page = open_tab(live_server.url, **options)
        session = campus.browser_of(user).cookies[settings.SESSION_COOKIE_NAME].value
        page.context.add_cookies(
            [{"name": settings.SESSION_COOKIE_NAME, "value": session, "url": live_server.url}]
        )
        return page

    return signed_in

"""The tests run in Chromium, or with BROWSER_TO_TEST=firefox in the machine's own Firefox."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import program
from tests.web.deadlines import NO_DEADLINES
from tests.web.pixels import IS_FIREFOX

# Playwright loses track of a page that Firefox brings back from memory.
NO_PAGE_CACHE = {"browser.sessionhistory.max_total_viewers": 0}
NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# These tests do not time a page. Beside other tests, one can need more than the usual 5 seconds.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")  # Playwright's event loop must be gone before any asyncio test.
def browser():
    with sync_playwright() as playwright:
        if IS_FIREFOX:  # This channel speaks WebDriver BiDi.
            path = program("firefox-esr", "firefox")
            browser = playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=NO_PAGE_CACHE
            )
        else:
            path = program("chromium", "chromium-browser", "google-chrome")
            browser = playwright.chromium.launch(executable_path=path, args=NO_NETWORK)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it logs an error, or loads anything from elsewhere."""
    pages, problems = [], []

    def visit(url, *, may_log=(), **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.add_init_script(NO_DEADLINES)
        home = "/".join(url.split("/")[:3])

        def is_ours(address):
            return address.removeprefix("blob:").startswith(home)

        def on_console(line):
            if line.type == "error" and not any(text in line.text for text in may_log):
                problems.append(line.text)

        page.on("console", on_console)
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", lambda sent: is_ours(sent.url) or problems.append(sent.url))
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert problems == []

import pytest
from playwright.sync_api import sync_playwright

from tests.support.processes import program

NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")  # Playwright's event loop must be gone before any asyncio test.
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=NO_NETWORK)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it logs an error, or loads anything from elsewhere."""
    pages, problems = [], []

    def visit(url, *, may_log=(), **options):
        page = browser.new_page(**options)
        pages.append(page)
        home = "/".join(url.split("/")[:3])

        def is_ours(address):
            return address.removeprefix("blob:").startswith(home)

        def on_console(line):
            if line.type == "error" and not any(text in line.text for text in may_log):
                problems.append(line.text)

        page.on("console", on_console)
        page.on("pageerror", problems.append)
        page.on("request", lambda sent: is_ours(sent.url) or problems.append(sent.url))
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert problems == []

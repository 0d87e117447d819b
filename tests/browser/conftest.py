"""A real server and a real browser. A console error or a request elsewhere fails the test."""

from pathlib import Path

import pytest
from minded import serving
from playwright.sync_api import expect, sync_playwright
from served import served

from benchmarks.browser import LAPTOP, launch

PATIENCE_MS = 20_000


def pytest_itemcollected(item):
    if Path(__file__).parent in item.path.parents:
        item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def model_server():
    """While it is there, the environment names no provider."""
    with serving() as server:
        yield server


@pytest.fixture
def workspace(tmp_path):
    (root := tmp_path / "workspace").mkdir()
    return root


@pytest.fixture
def web(workspace, model_server):
    """A client of the server, which is at `web.url`."""
    with served(workspace) as client:
        yield client


@pytest.fixture
def refusals():
    """The browser logs each refused request as an error. A test adds the statuses that it means."""
    return set()


@pytest.fixture
def page(browser, web, refusals):
    """`page.goto("/#/watch")` opens the studio."""
    faults = []

    def on_console(message):
        meant = message.text.startswith("Failed to load resource") and any(
            str(status) in message.text for status in refusals
        )
        if message.type == "error" and not meant:
            faults.append(f"{message.text} at {message.location['url']}")

    def on_request(request):
        if not request.url.startswith((f"{web.url}/", "data:", "blob:")):
            faults.append(f"a request to {request.url}")

    with browser.new_context(base_url=web.url, viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", on_request)
        yield page
    assert not faults

"""One server for the whole run. A console error, a traceback or an outside request fails a test."""

import os
from urllib.parse import urlencode

import pytest

from irt_explorer.ui.settings import written
from tests.browser.driver import Dashboard, chromium, find_chromium, serving


@pytest.fixture(scope="session")
def server():
    with serving() as running:
        yield running


# Playwright keeps an event loop running in this thread, so it must end before tests that run their own.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser tests need chromium on the PATH.")
    with chromium() as launched:
        yield launched


@pytest.fixture
def dashboard(browser, server):
    """Open a page with some settings, or any `url`, and wait for its results."""
    opened = []

    def open_page(page="missing", size=(1366, 768), url=None, context=None, **settings):
        query = urlencode({"page": page, **{name: written(value) for name, value in settings.items()}})
        opened.append(Dashboard(browser, url or f"{server.url}?{query}", size, **context or {}))
        return opened[-1].wait()

    yield open_page
    problems = [problem for visitor in opened for problem in visitor.problems] + server.new_errors()
    for visitor in opened:
        visitor.close()
    assert not problems

import os
import sys

import pytest

from tests.browser import driver


@pytest.fixture(scope="session")
def browser():
    if not driver.chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH, and CHROMIUM names none")
    with driver.chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A page that must end with no script error, no error message and no request to another address."""
    page = browser.new_page(viewport={"width": 1440, "height": 1000})
    problems = []
    page.on("pageerror", lambda error: problems.append(error.stack))
    local = ("http://127.0.0.1:", "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield page
    assert page.get_by_test_id("stException").count() == 0
    page.close()
    assert problems == []


@pytest.fixture(scope="session")
def site(browser):
    with driver.server(sys.executable, "-m", "firemap", "serve") as address:
        yield address

"""One server and one browser for all browser tests."""

from contextlib import ExitStack

import pytest

from tests.browser import driver


@pytest.fixture(scope="session")
def browser(program):
    with driver.chromium(program("chromium")) as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with driver.serving(tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """`visit("folds?model=msi")` gives a new session's drawn page.

    The test fails if the page shows a crash, or asks any other host for anything.
    """
    with ExitStack() as stack:
        yield lambda path="", server=server, **options: stack.enter_context(
            driver.visiting(browser, server.url + path, **options)
        )

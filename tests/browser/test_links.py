"""Every page opens by a link of its own."""

import pytest
from playwright.sync_api import expect

from genomil.dashboard.page import PAGES
from tests.browser import driver


def test_a_link_into_a_fresh_server_gets_the_whole_frame(visit, tmp_path):
    with driver.serving(tmp_path) as fresh:
        page = visit("models?model=msi", server=fresh)
        expect(page.get_by_role("heading", name="Models", exact=True)).to_be_visible()
        expect(page.get_by_test_id("stTopNavLink")).to_contain_text([name.title() for name in PAGES])
        assert page.url.endswith("/models?model=msi")


@pytest.mark.parametrize("name", PAGES)
def test_a_link_opens_its_page(visit, name):
    page = visit(name)
    expect(page).to_have_title(f"{name.title()} · genomil")
    expect(page.get_by_text("Page not found")).to_have_count(0)
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)

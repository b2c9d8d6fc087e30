"""Every page opens by a link of its own, also as a server's very first request."""

import pytest
from playwright.sync_api import expect

from genomil.dashboard.page import PAGES
from tests.browser import driver


@pytest.mark.parametrize("name", list(PAGES)[1:])
def test_a_link_opens_its_page_on_a_fresh_server(browser, tmp_path, name):
    with driver.serving(tmp_path) as server, browser.new_page() as page:
        page.goto(server.url + name)
        expect(page).to_have_title(f"{PAGES[name]} · genomil")
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.get_by_text("For researchers").first).to_be_visible()
        expect(page.get_by_test_id("stException")).to_have_count(0)


def test_the_first_page_has_an_address_too(visit):
    page = visit("sample?view=What+was+read")
    expect(page.get_by_text("SHA-256 of unknown-primary.maf")).to_be_visible()
    expect(page.get_by_text("Page not found")).to_have_count(0)

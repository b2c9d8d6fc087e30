"""Every page opens by a link of its own. test_privacy.py does so on a fresh server."""

import pytest
from playwright.sync_api import expect

from genomil.dashboard.page import PAGES
from tests.browser import wire


@pytest.mark.parametrize("name", PAGES[1:])
def test_a_link_opens_its_page(server, name):
    with wire.session(server) as session:
        assert session.run(name).of("heading")[0].body == name.title()
        assert not [alert.body for alert in session.of("alert") if alert.format == alert.ERROR]


def test_the_first_page_has_an_address_too(visit):
    page = visit("sample?view=What+was+read")
    expect(page.get_by_text("SHA-256 of lung.maf")).to_be_visible()
    expect(page.get_by_text("Page not found")).to_have_count(0)

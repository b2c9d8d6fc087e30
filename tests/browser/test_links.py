"""Every page opens by a link of its own."""

import pytest
from playwright.sync_api import expect

from genomil.dashboard.page import PAGES


@pytest.mark.parametrize("name", PAGES)
def test_a_link_opens_its_page(visit, name):
    page = visit(name)
    expect(page).to_have_title(f"{name.title()} · genomil")
    expect(page.get_by_text("Page not found")).to_have_count(0)
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)

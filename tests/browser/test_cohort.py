"""The Cohort page."""

import pytest
from playwright.sync_api import expect

from tests import tumors
from tests.browser.driver import click_first_row, go_to, open_tab, settle, table_under, upload

STEMS = ["lung", "melanoma", "glioma"]
LUNG, MELANOMA, GLIOMA = (tumors.NAMES[stem] for stem in STEMS)


def test_calls_oncoplot_map_and_labels_lead_to_a_sample(visit):
    page = visit("cohort")
    expect(page.get_by_text("Simulated tumors")).to_be_visible()
    upload(page, *map(tumors.maf, STEMS))
    expect(page.get_by_test_id("stMetric").first).to_have_text("Tumors3")
    settle(page)
    assert table_under(page, "predictions")["call"].tolist() == ["LUAD", "SKCM", "LGG"]

    open_tab(page, "Oncoplot")
    genes = table_under(page, "oncoplot").set_index("gene")
    assert genes.loc["IDH1", GLIOMA] > 0 and genes.loc["IDH1", "frequency"] == pytest.approx(1 / 3, abs=1e-3)

    labels = f"sample,diagnosis\n{LUNG},lung adenocarcinoma\n{MELANOMA},Myeloma\n{GLIOMA},BRCA\n"
    upload(page, ("labels.csv", labels.encode()), label="Label table")
    expect(page.get_by_text("Open: labels.csv")).to_be_visible()
    open_tab(page, "Against your labels")
    expect(page.get_by_text("does not know (Myeloma)")).to_be_visible()
    expect(page.get_by_text("0.500").first).to_be_visible()
    disputes = table_under(page, "against-labels")
    assert disputes["sample"][disputes["disputed"]].tolist() == [GLIOMA]

    click_first_row(page, 100)
    expect(page.get_by_role("heading", name=GLIOMA)).to_be_visible()
    expect(page.locator(".st-key-call")).to_contain_text("Lower-grade glioma")

    go_to(page, "cohort")
    open_tab(page, "Map")
    assert table_under(page, "map")["neighbors"].tolist() == ["LUAD", "SKCM", "LGG"]
    diamond = page.locator(".scatterlayer .trace").last.locator(".point").nth(1)
    diamond.scroll_into_view_if_needed()
    diamond.click(force=True)
    expect(page.get_by_role("heading", name=MELANOMA)).to_be_visible()

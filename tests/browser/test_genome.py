from playwright.sync_api import expect

from tests import tumors
from tests.browser.driver import choose, settle, table_under, upload


def find(page, gene):
    page.get_by_label("Find a gene").fill(gene)
    page.keyboard.press("Enter")
    settle(page)


def test_a_search_or_a_click_zooms_to_a_bin(visit):
    page = visit("genome?model=bins&gene=her2")
    expect(page.get_by_text("her2 is now called ERBB2")).to_be_visible()
    expect(page.locator(".st-key-figure-track")).to_contain_text("ERBB2")
    track = table_under(page, "track")
    assert track["chrom"].nunique() >= 23 and (track["low"] <= track["high"]).all()
    find(page, " idh1")
    expect(page.get_by_text("Chromosome 2, 208–209 Mb")).to_be_visible()
    assert table_under(page, "bin-genes").set_index("name")["z"].idxmax() == "IDH1"

    smad4 = track.index[track["gene"] == "SMAD4"][0]
    page.locator(".st-key-figure-track .points .point").nth(smad4).click(force=True)
    expect(page.get_by_text("Chromosome 18, 51–52 Mb")).to_be_visible()
    assert "bin=18%3A51" in page.url
    find(page, "<b>none</b>")
    expect(page.get_by_text("There is no protein-coding gene named <b>none</b>")).to_be_visible()


def test_a_head_has_its_own_genes_and_every_view_draws(visit):
    page = visit("genome?model=genes")
    choose(page, "Attention head", "Clear cell renal")
    assert "VHL" in table_under(page, "top-genes")["name"][:5].tolist()
    views = {
        "Embeddings": "embeddings",
        "Attention and mutation count": "attention-and-mutations",
        "Bins and genes": "bins-and-genes",
    }
    for view, name in views.items():
        page.get_by_role("tab", name=view).click()
        settle(page)
        assert len(table_under(page, name)) >= 60


def test_an_uploaded_tumor_is_laid_over_the_track_or_has_its_own(visit):
    page = visit("genome?model=tumor-type")
    upload(page, tumors.maf("glioma"))
    expect(page.get_by_text("The sample's mutations")).to_be_visible()
    stored = len(table_under(page, "track"))
    page.get_by_text("Your files", exact=True).click()
    settle(page)
    assert 0 < len(table_under(page, "track")) < stored / 10
    assert "IDH1" in table_under(page, "top-genes")["name"].tolist()

from playwright.sync_api import expect

from tests import tumors
from tests.browser.driver import choose, download, go_to, settle, table_under, upload


def test_a_link_opens_the_clusters_and_logos_of_a_class(visit):
    page = visit("clusters?model=sequence&class=LUAD&fold=2&k=4")
    expect(page.get_by_test_id("stImage").locator("img")).to_be_visible()
    clusters = table_under(page, "clusters")
    assert clusters["cluster"].tolist() == [1, 2, 3, 4]
    assert clusters["attention"].is_monotonic_decreasing
    assert clusters["changes"].str.startswith("C>A").any()

    choose(page, "Class", "Melanoma, cutaneous")
    assert table_under(page, "clusters")["changes"][0].startswith(("C>T", "CC>TT"))
    page.get_by_text("Bits", exact=True).click()
    settle(page)
    assert 1.5 < table_under(page, "cluster-logos")["T"].max() <= 2

    page.get_by_role("tab", name="Each head's top 5%").click()
    settle(page)
    assert set(table_under(page, "head-logos")["title"]) == {"SKCM"}
    pdf = download(page, page.locator(".st-key-download-head-logos-pdf").get_by_role("button").first)
    assert pdf.startswith(b"%PDF")


def test_the_msi_model_attends_to_indels_in_repeats(visit):
    attention = table_under(visit("clusters?model=msi&view=Repeats"), "repeats").groupby(
        ["kind", "in_repeat"]
    )["attention"]
    assert attention.median().idxmax() == ("indel", "yes")


def test_uploaded_tumors_are_clustered_by_their_call(visit):
    page = visit("clusters?model=sequence")
    upload(page, tumors.maf("melanoma"), tumors.maf("lung"))
    expect(page.get_by_role("combobox", name="Tumors called")).to_be_visible()
    settle(page)
    assert "C>T" in table_under(page, "clusters")["changes"][0]

    link = page.url
    go_to(page, "folds")
    go_to(page, "clusters")
    assert "model=sequence" in page.url
    expect(page.get_by_text("your files (2 tumors)").first).to_be_visible()
    page.goto(link)
    expect(page.get_by_text("A link or a reload carries no files")).to_be_visible()
    expect(page.get_by_text("its training data, out of fold").first).to_be_visible()

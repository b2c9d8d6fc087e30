"""The Sample page, as a pathologist uses it."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import genomil
from genomil import examples
from genomil.scoring.tumor_types import full_name
from tests.browser.driver import (
    NO_FIGURES,
    choose,
    click_first_row,
    download,
    open_tab,
    settle,
    table_under,
    upload,
)


def call(page):
    return page.locator(".st-key-call")


def test_it_opens_on_a_simulated_example_and_each_tab_draws(visit):
    page = visit(theme="dark")
    expect(page.get_by_text("Simulated: no patient's data")).to_be_visible()
    expect(call(page)).to_contain_text("Lung adenocarcinoma")
    expect(page.locator(".st-key-figure-strongest-mutations")).to_contain_text("KRAS G12C")
    assert download(page, page.get_by_role("button", name="Example MAF")) == examples.maf("lung").read_bytes()
    for tab, words in {
        "Why not another": "times as likely as",
        "Is it typical": "nearest neighbors",
        "MSI": "stable · Evidence · MSI-high",
        "What was read": "SHA-256 of lung.maf",
    }.items():
        open_tab(page, tab)
        expect(page.get_by_text(words).first).to_be_visible()
    choose(page, "Simulated example", examples.NAMES["unclear"])
    expect(call(page).get_by_role("heading")).to_have_text("No confident call")
    choose(page, "Simulated example", examples.NAMES["msi"])
    expect(page.locator(".st-key-msi").get_by_role("heading")).to_have_text("MSI-high")


def test_a_real_maf_gets_its_call_after_a_bad_file(visit, data):
    page = visit()
    upload(page, ("scan.pdf", b"%PDF-1.7\n\x00\x01"))
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("PDF")
    expect(call(page)).to_have_count(0)

    maf = data / "files" / "gdc_aliquot_luad.maf"
    upload(page, maf)
    predicted = genomil.predict(maf).iloc[0]
    expect(page.get_by_role("heading", name="TCGA-49-6745")).to_be_visible()
    expect(call(page)).to_contain_text(full_name(predicted["call"]))
    ranking = table_under(page, "ranking")
    assert ranking["probability"].tolist() == pytest.approx(
        predicted["p_" + ranking["class"]].tolist(), abs=1e-6
    )
    expect(page.get_by_text("which left them out")).to_be_visible()
    expect(page.get_by_text(re.compile(r"Device: [CG]PU"))).to_be_visible()
    assert len(table_under(page, "spectrum")) == 96
    assert {"gene", "protein_change", "vaf", "evidence", "attention"} <= set(table_under(page, "mutations"))
    assert b"TCGA-49-6745" in download(page, page.get_by_role("button", name="Report"))
    assert "TCGA" not in page.url


def test_what_if_equals_the_edited_file(visit):
    page = visit("?view=What+if")
    click_first_row(page, 47)
    expect(page.get_by_text("left out: 1 unticked")).to_be_visible()
    page.get_by_role("slider").press("PageUp")
    expect(page.get_by_text("allele fractions under")).to_be_visible()
    settle(page)
    floor = int(re.search(r"under (\d+)%", page.locator(".st-key-intake").inner_text())[1]) / 100
    what_if = table_under(page, "what-if").set_index("name")

    strongest = genomil.score(examples.maf("lung")).explain()
    start = strongest.mutations["start"][strongest.verdict.evidence["LUAD"].idxmax()]
    maf = pd.read_csv(examples.maf("lung"), sep="\t", comment="#")
    fraction = maf["t_alt_count"] / (maf["t_alt_count"] + maf["t_ref_count"])
    edited = maf[(maf["Start_Position"] != start) & (fraction >= floor)].assign(Tumor_Sample_Barcode="edited")
    upload(page, ("edited.maf", edited.to_csv(sep="\t", index=False).encode()))
    expect(page.get_by_role("heading", name="edited")).to_be_visible()
    open_tab(page, "Why this call")
    scored = table_under(page, "ranking").set_index("name")["probability"]
    assert (what_if["after"] - scored).abs().max() < 1e-6 < (what_if["before"] - scored).abs().max()


def test_what_is_known_holds_for_one_sample_and_a_link_reopens_the_question(visit):
    page = visit("?view=Why+not+another")
    choose(page, "Sex", "male")
    expect(page.get_by_text(re.compile("Ruled out:.*Ovarian serous"))).to_be_visible()
    choose(page, "and not", "Breast carcinoma")
    expect(page).to_have_url(re.compile("against=BRCA"))
    assert "male" not in page.url
    expect(visit(page.url.rpartition("/")[2]).get_by_text("as likely as Breast carcinoma")).to_be_visible()
    choose(page, "Simulated example", examples.NAMES["glioma"])
    expect(page.get_by_text("Ruled out:")).to_have_count(0)


def test_a_labs_own_sheet_is_mapped_on_the_page_and_its_names_stay_text(visit):
    name = "=SUM(1) ![x](http://pictures.invalid/x.png) <b>b</b> :red[r] $x$"
    maf = pd.read_csv(examples.maf("glioma"), sep="\t", comment="#").assign(Tumor_Sample_Barcode=name)
    sheet = maf.rename(columns={"Tumor_Seq_Allele2": "Seen"})
    page = visit(NO_FIGURES)
    upload(page, ("lab.csv", sheet.to_csv(index=False).encode()))
    expect(page.get_by_text("Which column holds what?")).to_be_visible()
    choose(page, "Tumor allele", "Seen")
    page.get_by_role("button", name="Read with these columns").click()
    expect(call(page)).to_contain_text("Lower-grade glioma")
    heading = page.get_by_role("heading", name="SUM")
    assert heading.inner_text().replace("\u2060", "").strip() == name
    assert not heading.locator("a, img, b").count()
    open_tab(page, "What was read")
    saved = download(page, page.get_by_role("button", name="The prediction"))
    assert pd.read_csv(io.BytesIO(saved), sep="\t")["sample"][0] == f"'{name}"

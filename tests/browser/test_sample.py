"""The Sample page, as a pathologist uses it."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import genomil
from genomil.genome.tumor_types import full_name
from tests import tumors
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


def report(page):
    return download(page, page.get_by_role("button", name="Report")).decode()


def test_it_opens_on_a_simulated_case_and_each_tab_draws(visit):
    page = visit(theme="dark")
    expect(page.get_by_text("Simulated: no patient's data")).to_be_visible()
    expect(call(page).get_by_role("heading", level=2)).to_have_text("Biliary tract carcinoma")
    expect(page.get_by_role("row", name="FGFR2::BICC1")).to_contain_text("biliary tract")
    choose(page, "Simulated example", "Simulated exome")
    for tab, words in {
        "Why not another": "times as likely as",
        "Is it typical": "nearest neighbors",
        "MSI": "stable · Evidence · MSI-high",
        "What was read": "SHA-256 of exome.seg",
    }.items():
        open_tab(page, tab)
        expect(page.get_by_text(words).first).to_be_visible()


def test_a_real_maf_gets_its_call_after_a_bad_file_and_a_reload_says_that_it_is_gone(visit, data):
    page = visit()
    upload(page, ("scan.pdf", b"%PDF-1.7\n\x00\x01"))
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("PDF")
    expect(call(page)).to_have_count(0)

    maf = data / "files" / "gdc_aliquot_luad.maf"
    upload(page, maf)
    predicted = genomil.predict(maf).iloc[0]
    expect(page.get_by_role("heading", name="TCGA-49-6745")).to_be_visible()
    expect(call(page)).to_contain_text(full_name(predicted["call"]))
    expect(call(page)).to_contain_text("in the training data")
    ranking = table_under(page, "ranking")
    assert ranking["probability"].tolist() == pytest.approx(
        predicted["p_" + ranking["class"]].tolist(), abs=1e-6
    )
    assert {"name", "vaf", "evidence", "attention", "reason"} <= set(table_under(page, "alterations"))

    # With no pause and no Enter between the two.
    page.get_by_role("spinbutton", name="Age").fill("61")
    assert "Age: 61." in report(page)
    assert "TCGA" not in page.url and "61" not in page.url.partition("?")[2]
    page.reload()
    expect(page.get_by_text("Your case is no longer open")).to_be_visible()


def test_what_if_holds_still_and_equals_the_edited_file(visit):
    page = visit("?view=What+if", height=1100)
    upload(page, tumors.maf("lung"))
    expect(page.get_by_role("heading", name=tumors.NAMES["lung"])).to_be_visible()
    settle(page)
    place = page.locator(".dvn-scroller").bounding_box()
    click_first_row(page, 47)
    expect(call(page)).to_contain_text("Left out: ")
    page.get_by_role("slider").press("PageUp")
    expect(call(page)).to_contain_text("allele fraction under")
    settle(page)
    assert page.locator(".dvn-scroller").bounding_box() == place
    what_if = table_under(page, "what-if").set_index("class")
    left_out, floor = re.search(r"Left out: (.*?)\. .* under (\d+)%", what_if["edits"].iloc[0]).groups()
    assert f"Left out: {left_out}." in report(page)

    maf = pd.read_csv(tumors.maf("lung"), sep="\t", comment="#")
    names = maf["Hugo_Symbol"] + maf["HGVSp_Short"].str.replace("p.", " ")
    fraction = maf["t_alt_count"] / (maf["t_alt_count"] + maf["t_ref_count"])
    edited = maf[(names != left_out) & (fraction >= int(floor) / 100)].assign(Tumor_Sample_Barcode="edited")
    upload(page, ("edited.maf", edited.to_csv(sep="\t", index=False).encode()))
    expect(page.get_by_role("heading", name="edited")).to_be_visible()
    open_tab(page, "Why this call")
    scored = table_under(page, "ranking").set_index("class")["probability"]
    assert (what_if["after"] - scored).abs().max() < 1e-6 < (what_if["before"] - scored).abs().max()


def test_a_click_puts_a_set_aside_variant_back_and_another_takes_it_out(visit):
    page = visit("?view=What+if", height=1100)
    choose(page, "Simulated example", "Simulated tumor-only")
    page.get_by_role("textbox", name="Find a gene").fill("HSD3B1")
    page.keyboard.press("Enter")
    settle(page)
    click_first_row(page, 47)
    expect(call(page)).to_contain_text("Put back: HSD3B1")
    settle(page)
    click_first_row(page, 47)
    expect(call(page)).not_to_contain_text("Put back")


def test_what_is_known_holds_for_one_sample_and_a_link_reopens_the_question(visit):
    page = visit("?view=Why+not+another")
    choose(page, "Microscope", "squamous")
    expect(call(page)).to_contain_text("Before ruling out")
    choose(page, "and not", "Breast carcinoma")
    expect(page).to_have_url(re.compile("against=BRCA"))
    assert "squamous" not in page.url
    expect(visit(page.url.rpartition("/")[2]).get_by_text("as likely as breast carcinoma")).to_be_visible()
    choose(page, "Simulated example", "Simulated typed list")
    expect(call(page)).not_to_contain_text("Before ruling out")


def test_a_labs_own_sheet_is_mapped_on_the_page_and_its_names_stay_text(visit):
    name = "=SUM(1) ![x](http://pictures.invalid/x.png) <b>b</b> :red[r] $x$"
    maf = pd.read_csv(tumors.maf("glioma"), sep="\t", comment="#").assign(Tumor_Sample_Barcode=name)
    sheet = maf.rename(columns={"Reference_Allele": "Was", "Tumor_Seq_Allele2": "Seen"})
    page = visit(NO_FIGURES)
    upload(page, ("lab.csv", sheet.to_csv(index=False).encode()))
    expect(page.get_by_text("Which column holds what?")).to_be_visible()
    choose(page, "Reference allele", "Was")
    choose(page, "Tumor allele", "Seen")
    page.get_by_role("button", name="Read with these columns").click()
    expect(call(page)).to_contain_text("glioma")
    heading = page.get_by_role("heading", name="SUM")
    assert heading.inner_text().replace("\u2060", "").strip() == name
    assert not heading.locator("a, img, b").count()
    saved = download(page, page.get_by_role("button", name="The prediction"))
    assert pd.read_csv(io.BytesIO(saved), sep="\t")["sample"][0] == f"'{name}"

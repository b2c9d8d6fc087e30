import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from genomil.core.paths import MODELS
from tests import tumors
from tests.browser.driver import open_tab, settle, table_under, upload


def test_metrics_match_the_card_and_models_are_paired_on_the_same_patients(visit):
    page = visit("folds?model=sequence&class=BRCA")
    card = json.loads((MODELS / "sequence/metrics.json").read_text())["tumor_type"]
    accuracy = table_under(page, "fold-metrics").query("metric == 'accuracy'")["value"]
    expected = [part["accuracy"] for part in (card["situations"]["full"], *card["folds"].values())]
    assert accuracy.tolist() == pytest.approx(expected, abs=1e-4)
    calls = pd.read_parquet(MODELS / "sequence/predictions.parquet").query("label == 'BRCA'")["call"]
    words = f"“Breast carcinoma” alone: {(calls == 'BRCA').sum()} of {len(calls):,} found"
    expect(page.get_by_text(words)).to_be_visible()
    open_tab(page, "Models side by side")
    names = table_under(page, "models")["name"].unique()
    assert len(names) == 4 and all(name.startswith("11 types") for name in names)


def test_a_cell_of_the_confusion_matrix_lists_its_samples(visit):
    page = visit("folds?model=sequence&view=Confusion")
    counts = table_under(page, "confusion").set_index("label").stack()
    counts = counts[counts > 0]
    cell = counts.index.get_loc(("LUSC", "LUAD"))
    page.locator(".st-key-figure-confusion .points .point").nth(cell).click(force=True)
    expect(
        page.get_by_text("labelled “Lung squamous carcinoma” and called “Lung adenocarcinoma”")
    ).to_be_visible()
    samples = table_under(page, "samples")
    assert len(samples) == counts.iloc[cell] and set(samples["label"] + samples["call"]) == {"LUSCLUAD"}


@pytest.mark.parametrize(
    ("model", "views"), [("tumor-type", 8), ("msi", 9), ("pcawg-forest", 5), ("caller", 5)]
)
def test_every_view_of_every_kind_of_model_draws(visit, model, views):
    page = visit(f"folds?model={model}")
    names = page.get_by_role("tab").all_inner_texts()
    assert len(names) == views
    for name in names:
        open_tab(page, name)
        assert not page.get_by_test_id("stException").count(), name
        assert not page.get_by_test_id("stAlertContentError").count(), name


def test_the_callers_stand_side_by_side(visit):
    table = table_under(visit("folds?model=caller&view=Models+side+by+side"), "callers")
    assert table.groupby("Candidates")["Caller"].nunique()["All"] == 2


def test_msi_stands_beside_mantis_and_msisensor(visit):
    tools = table_under(visit("folds?model=msi&view=Other+tools"), "tools")
    assert tools["tool"].tolist() == ["This model", "MANTIS", "MSIsensor"]
    assert tools["average_precision"].is_monotonic_decreasing


def test_uploaded_tumors_are_measured_against_a_label_table(visit):
    page = visit("folds")
    upload(page, *map(tumors.maf, ["lung", "melanoma", "glioma"]))
    expect(page.get_by_text("Add a label table in the sidebar")).to_be_visible()
    rows = [f"{tumors.NAMES[stem]}\t{label}" for stem, label in [("melanoma", "SKCM"), ("glioma", "OV")]]
    upload(page, ("labels.tsv", "\n".join(["sample\tdiagnosis", *rows]).encode()), label="Label table")
    expect(page.get_by_text("Left out: 1 of 3 tumors")).to_be_visible()
    settle(page)
    assert table_under(page, "fold-metrics").query("metric == 'accuracy'")["value"].tolist() == [0.5] * 6
    open_tab(page, "Do the folds agree?")
    expect(page.get_by_text("of the 3 tumors that several folds scored")).to_be_visible()

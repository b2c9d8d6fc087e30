"""The Models page."""

import shutil

import pandas as pd
from playwright.sync_api import expect

from genomil import examples
from genomil.paths import MODELS
from tests.browser.driver import PATIENCE, choose, open_tab, settle, upload


def two_kinds_of_tumor():
    """Twelve tumors of each kind with no mutation in common, and their labels; one more has no label."""
    mafs = [pd.read_csv(examples.maf(stem), sep="\t", comment="#") for stem in ("lung", "melanoma")]
    mafs = [
        maf.assign(Tumor_Sample_Barcode=[f"{kind}{row % 13}" for row in range(len(maf))])
        for kind, maf in zip(("smoke", "sun"), mafs, strict=True)
    ]
    rows = [f"{kind}{number},{kind},{number % 2}" for kind in ("smoke", "sun") for number in range(12)]
    labels = "\n".join(["sample,cause,fold", *rows, "sun12,rare,0"])
    return pd.concat(mafs).to_csv(sep="\t", index=False).encode(), labels.encode()


def test_training_warns_first_survives_a_closed_tab_and_its_model_scores(visit, server):
    mutations, labels = two_kinds_of_tumor()
    page = visit("models?view=Train+your+own")
    upload(page, ("cohort.maf", mutations))
    expect(page.get_by_text("Open: cohort.maf")).to_be_visible()
    settle(page)
    upload(page, ("labels.csv", labels), label="Label table")
    expect(page.get_by_text("match no row in use of the label table (smoke12)")).to_be_visible()
    expect(page.get_by_text("(rare: 1)")).to_be_visible()
    choose(page, "Design it like", "Microsatellite")
    page.get_by_role("button", name="Train", exact=True).click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Training cause was cancelled.")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.close()

    page = visit("models")
    expect(page.get_by_text("Training cause has finished.")).to_be_visible(timeout=3 * PATIENCE)
    assert (server.data_dir / "models" / "cause" / "model.json").is_file()
    choose(page, "Model", "cause")
    expect(page.get_by_text("smoke (12), sun (12)")).to_be_visible()
    page.get_by_role("link", name="Score a tumor").click()
    expect(page.locator(".st-key-call")).to_contain_text("smoke")
    for tab in "Why not another", "What if", "Is it typical":
        open_tab(page, tab)


def test_a_folder_is_added_only_when_whole_and_can_be_removed(visit, server, tmp_path):
    folder = shutil.copytree(MODELS / "msi", tmp_path / "borrowed")
    card = (folder / "card.md").read_bytes()
    (folder / "card.md").write_bytes(b"changed")
    page = visit("models")
    expect(page.get_by_role("heading", name="Limits")).to_be_visible()
    open_tab(page, "Add a model")
    page.locator("input[type=file]").set_input_files(folder)
    expect(page.get_by_text("Model borrowed is damaged")).to_be_visible()
    assert not (server.data_dir / "models" / "borrowed").exists()

    (folder / "card.md").write_bytes(card)
    settle(page)
    page.locator("input[type=file]").set_input_files(folder)
    expect(page.get_by_text("Added borrowed.")).to_be_visible()
    open_tab(page, "Cards")
    choose(page, "Model", "Microsatellite instability (own")
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_text("with weights; shipped")).to_be_visible()
    assert not (server.data_dir / "models" / "borrowed").exists()

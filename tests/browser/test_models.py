"""The Models page."""

import re
import shutil

import pandas as pd
import psutil
from playwright.sync_api import expect

from genomil.core.paths import MODELS
from tests import tumors
from tests.browser import wire
from tests.browser.driver import choose, go_to, open_tab, settle, upload
from tests.dashboard.test_processes import until

VIEWS = {
    "": ["Why not another", "What if", "Is it typical"],
    "cohort": ["Calls", "Map", "Oncoplot"],
    "clusters": ["Clusters", "Repeats"],
    "genome": ["Track"],
    "folds": ["Models side by side", "Learning curves", "Is the explanation real?", "Do the folds agree?"],
}


def two_kinds_of_tumor():
    """Thirteen tumors of each kind with no flanks and no mutation in common; labels with gaps."""
    mafs = [pd.read_csv(tumors.maf(stem), sep="\t", comment="#") for stem in ("lung", "melanoma")]
    mafs = [
        maf.assign(Tumor_Sample_Barcode=[f"{kind}{row % 13}" for row in range(len(maf))])
        for kind, maf in zip(("smoke", "sun"), mafs, strict=True)
    ]
    doses = {"smoke": 100, "sun": 900}
    rows = [f"{kind}{n},{kind},{n},{dose + n},{n % 2}" for kind, dose in doses.items() for n in range(12)]
    labels = "\n".join(["sample,cause,visits,dose,fold", *rows, "sun12,rare,1,,0"])
    return pd.concat(mafs).drop(columns="CONTEXT").to_csv(sep="\t", index=False).encode(), labels.encode()


def train(page):
    settle(page)
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_in_viewport()


def add_folder(page, folder):
    box = page.get_by_test_id("stFileUploader").filter(has_text="Model folder")
    box.locator("input[type=file]").set_input_files(folder)


def job_of(server):
    (job,) = (
        child
        for child in psutil.Process(server.process.pid).children()
        if "genomil-job-" in child.cmdline()[-1]
    )
    return job


def test_training_warns_first_outlasts_mishaps_and_its_model_gets_every_page(visit, server, tmp_path):
    mutations, labels = two_kinds_of_tumor()
    page = visit("models?view=Train+your+own")
    upload(page, ("cohort.maf", mutations))
    expect(page.get_by_text("Open: cohort.maf")).to_be_visible()
    settle(page)
    upload(page, ("labels.csv", labels), label="Label table")
    expect(page.get_by_text("match no row in use of the label table (smoke12)")).to_be_visible()
    expect(page.get_by_text("(rare: 1)")).to_be_visible()
    expect(page.get_by_role("combobox", name="Positive class")).to_be_visible()
    choose(page, "Design", "Like Microsatellite")
    choose(page, "Column to predict", "dose")
    expect(page.get_by_text("1 of 25 samples have no label")).to_be_visible()
    expect(page.get_by_label("It is a number, not a class")).to_be_checked()
    train(page)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Training dose was cancelled.")).to_be_visible()

    # As on a full disk, it can write nothing more.
    train(page)
    job_of(server).rlimit(psutil.RLIMIT_FSIZE, (100, 100))
    expect(page.get_by_text("File too large")).to_be_visible()

    train(page)
    job, models = job_of(server), server.data_dir / "models"
    until(lambda: list(models.glob("dose.partial/*/fold0/weights.npz")))
    job.kill()
    expect(page.get_by_text("stopped before it finished")).to_be_in_viewport()
    expect(page.get_by_text("The training of dose is unfinished.")).to_be_visible()
    assert not (models / "dose").exists()

    train(page)
    expect(page.get_by_role("button", name="Train", exact=True)).to_be_disabled()
    upload(page, ("later.csv", labels), label="Label table")
    expect(page.get_by_text("Open: later.csv")).to_be_visible()
    upload(page, ("later.maf", mutations))
    expect(page.get_by_text("Open: later.maf")).to_be_visible()
    open_tab(page, "Add a model")
    add_folder(page, shutil.copytree(MODELS / "msi", tmp_path / "meanwhile"))
    expect(page.get_by_text("Added meanwhile.")).to_be_visible()
    shutil.rmtree(models / "meanwhile")
    page.close()
    page = visit("models")
    expect(page.get_by_text("Training dose has finished.")).to_be_visible()
    assert [path.name for path in models.glob("dose*")] == ["dose"]
    choose(page, "Model", "dose")
    expect(page.get_by_text("24 samples of 24 patients")).to_be_visible()
    page.get_by_role("link", name="Score a tumor").click()
    expect(page.locator(".st-key-call")).to_contain_text(re.compile(r"dose: -?\d"))
    with wire.session(server) as session:
        for name, views in VIEWS.items():
            session.run(link := f"{name}?model=own/dose")
            for view in views:
                session.run(link, "Tabs", view)
                assert not [alert.body for alert in session.of("alert") if alert.format == alert.ERROR]
        assert float(session.run(link, "Tabs", "Metrics").of("metric")[1].body) > 0.5, "R²"

    upload(page, ("cohort.maf", mutations))
    expect(page.get_by_text("Open: cohort.maf")).to_be_visible()
    go_to(page, "folds")
    upload(page, ("labels.csv", labels), label="Label table")
    expect(page.get_by_text("Left out: 2 of 26 tumors, with no label")).to_be_visible()
    settle(page)
    measured = page.get_by_test_id("stMetricValue").all_inner_texts()
    assert float(measured[1]) > 0.5, "R², against the model's own column"
    open_tab(page, "Do the folds agree?")
    go_to(page, "cohort")
    open_tab(page, "Against your labels")
    assert page.get_by_test_id("stMetricValue").all_inner_texts()[-2:] == measured


def test_a_folder_is_added_only_when_whole_and_can_be_removed(visit, server, tmp_path):
    folder = shutil.copytree(MODELS / "msi", tmp_path / "borrowed")
    card = (folder / "card.md").read_bytes()
    (folder / "card.md").write_bytes(b"changed")
    page = visit("models")
    expect(page.get_by_role("heading", name="Limits")).to_be_visible()
    open_tab(page, "Add a model")
    add_folder(page, folder)
    expect(page.get_by_text("Model borrowed is damaged")).to_be_visible()
    assert not (server.data_dir / "models" / "borrowed").exists()

    (folder / "card.md").write_bytes(card)
    settle(page)
    add_folder(page, folder)
    expect(page.get_by_text("Added borrowed.")).to_be_visible()
    open_tab(page, "Cards")
    choose(page, "Model", "Microsatellite instability (own")
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_text("with weights; shipped")).to_be_visible()
    assert not (server.data_dir / "models" / "borrowed").exists()

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import genomil
from genomil import InputError
from genomil.cli import cli
from genomil.evaluation.card import OutsideSet
from genomil.training.outside import outside_metrics
from tests import tumors

FORMAT_1 = Path(__file__).parent / "mil" / "formats" / "1"
MODEL, TUMORS = FORMAT_1 / "model", FORMAT_1 / "tumors.maf"
EXPECTED = pd.read_csv(FORMAT_1 / "expected.tsv", sep="\t")
# The first column fits the classes too, and is wrong throughout. Of the model's own, the last is wrong.
LABELS = pd.DataFrame(
    {
        "sample": EXPECTED["sample"],
        "guess": ["skin", "colon", "lung"],
        "Tissue": ["LUNG", "skin", "lung"],
        "load": EXPECTED["load_value"] + [30, -60, None],
    }
)


def test_the_command_writes_metrics_tables_and_figures(tmp_path):
    LABELS.to_csv(labels := tmp_path / "labels.csv", index=False)
    command = ["evaluate", TUMORS, "--labels", labels, "--model", MODEL, "--out", out := tmp_path / "out"]
    assert "0.667" in CliRunner().invoke(cli, list(map(str, command)), catch_exceptions=False).stdout
    metrics = json.loads((out / "metrics.json").read_bytes())
    assert metrics["accuracy"] == pytest.approx(2 / 3)
    assert metrics["intervals"]["accuracy"] == [0, 1]
    assert [own["recall"] for own in metrics["per_class"].values()] == [None, 0.5, 1]
    assert sum(part["tumors"] for part in metrics["calibration"]) == 3
    assert pd.read_csv(out / "confusion.tsv", sep="\t", index_col=0).loc["lung"].tolist() == [1, 1, 0]
    folds = pd.read_csv(out / "fold_predictions.tsv", sep="\t")
    assert folds[["sample", "fold"]].to_numpy().tolist() == [[s, f] for s in LABELS["sample"] for f in (1, 2)]
    assert "lung" in (out / "figures" / "confusion.svg").read_text(encoding="utf-8")

    found = genomil.evaluate(TUMORS, LABELS, model=MODEL, target="load", out=out)
    assert found.summary()["mean_absolute_error"] == pytest.approx(45, abs=0.5)
    assert {path.stem for path in out.rglob("*.*")} == {
        *("metrics", "labelled_predictions", "fold_predictions", "folds", "predicted")
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label_column": "organ"}, "no column organ"),
        ({"target": "organ"}, "no target organ"),
        ({"positive": "lung"}, "cannot be the positive class"),
        ({"out": MODEL}, "a model's folder"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=message) as error:
        genomil.evaluate(TUMORS, LABELS, model=MODEL, **options)
    assert [error.value.option] == list(options)


def test_the_labels_are_never_an_input_and_unused_inputs_are_named():
    labels = pd.DataFrame({"sample": [tumors.NAMES["lung"]], "histology": ["melanoma"], "sex": ["F"]})
    found = genomil.evaluate(tumors.maf("lung"), labels, label_column="histology", samples=labels)
    assert found.table[["label", "call"]].to_numpy().tolist() == [["SKCM", "LUAD"]]
    (note,) = genomil.evaluate(TUMORS, LABELS.assign(age=50), model=MODEL).notes[1:]
    assert "the label table's age" in note


def test_an_outside_set_leaves_out_the_training_patients(tmp_path):
    draft = shutil.copytree(MODEL, tmp_path / "draft")
    (draft / "model.json").unlink()
    renamed = {"sample": {"S1-2": "S0-2"}, "Tumor_Sample_Barcode": {"S1-2": "S0-2"}}
    LABELS.replace(renamed).to_csv(tmp_path / "labels.csv", index=False)
    pd.read_csv(TUMORS, sep="\t").replace(renamed).to_csv(tmp_path / "other.maf", sep="\t", index=False)
    sets = [OutsideSet(name="Other", mutations=["other.maf"], labels="labels.csv")]
    found = outside_metrics(draft, sets, tmp_path)["Other"]
    assert (found["tumors"], found["accuracy"]) == (2, 1)

import copy
import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil import InputError
from genomil.core.progress import silent
from genomil.folders import seal, verify
from genomil.mil.ensemble import Ensemble, Fold
from genomil.mil.trainable import Trainable
from genomil.mutations.covariates import read_covariates
from genomil.training.cross_validation import prepare
from genomil.training.fine_tuning import inherited_weights
from tests.mil.simulated import RECIPE, write_cohort


class Stop(Exception):
    pass


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model whose first run stopped in its second fold, and the stages of the second run."""
    folder, stages = tmp_path_factory.mktemp("cohort"), set()
    write_cohort(folder)

    def interrupt(stage, done, total):
        if stage == "Fold 2":
            raise Stop

    with pytest.raises(Stop):
        genomil.train(RECIPE, folder / "model", data=folder, progress=interrupt)
    assert not (folder / "model").exists()
    genomil.train(RECIPE, folder / "model", data=folder, progress=lambda stage, *_: stages.add(stage))
    return folder, stages


@pytest.mark.backend
def test_every_kind_of_target_is_learned(trained):
    metrics = json.loads((trained[0] / "model/metrics.json").read_text())
    assert metrics["tissue"]["situations"]["full"]["accuracy"] > 0.9
    assert metrics["smoker"]["situations"]["full"]["auc"] > 0.9
    assert metrics["load"]["situations"]["full"]["r2"] > 0.6


def test_an_interrupted_run_resumes_from_its_finished_folds(trained):
    folder, stages = trained
    assert "Fold 2" in stages and "Fold 1" not in stages
    assert not (folder / "model.partial").exists()
    expected = {"recipe.toml", "card.md", "predictions.parquet", "fold0/weights.npz", "fold1/weights.npz"}
    assert expected <= verify(folder / "model").files.keys()


def test_an_existing_model_is_never_overwritten(trained):
    model = trained[0] / "model"
    before = verify(model)
    with pytest.raises(InputError, match="already exists"):
        genomil.train(RECIPE, model, data=trained[0])
    assert verify(model) == before


def test_a_training_patient_gets_their_out_of_fold_prediction(trained):
    folder = trained[0]
    stored = pd.read_parquet(folder / "model/predictions.parquet").set_index("sample")
    scored = genomil.predict(folder / "cohort.maf", model=folder / "model", panel=False).set_index("sample")
    for name in "p_lung", "smoker_p_yes", "load_value":
        np.testing.assert_allclose(scored.loc[stored.index, name], stored[name], rtol=1e-3)
    assert scored["scored_by"][stored.index].tolist() == [
        f"fold {k + 1}, which left this patient out" for k in stored["fold"]
    ]


def test_fine_tuning_starts_from_the_same_fold_also_where_a_batch_must_be_split(trained, monkeypatch):
    folder, step, sizes = trained[0], Trainable.train_on_batch, []

    def small_device(network, batch, truth):
        if len(truth) > 4:
            raise RuntimeError("RESOURCE_EXHAUSTED: out of memory")
        sizes.append(len(truth))
        return step(network, batch, truth)

    monkeypatch.setattr(Trainable, "train_on_batch", small_device)
    recipe = {"start_from": "model", "cohort": RECIPE["cohort"], "seed": 5, "targets": RECIPE["targets"]}
    recipe |= {"covariates": RECIPE["covariates"], "fit": {"steps": 2, "batch": 8, "learning_rate": 1e-4}}
    tuned = pd.read_parquet(genomil.train(recipe, folder / "tuned", data=folder) / "predictions.parquet")
    first = pd.read_parquet(folder / "model/predictions.parquet")
    assert tuned["fold"].tolist() == first["fold"].tolist()
    assert sum(sizes) == 2 * 2 * 8
    assert (tuned["call"] == tuned["label"]).mean() > 0.9


def test_fine_tuning_with_other_covariates_starts_from_the_same_answers(trained):
    folder = trained[0]
    covariates = [
        {"column": "load", "optional": True},
        {"column": "sex", "kind": "category", "optional": True},
    ]
    recipe = {"start_from": "model", "cohort": RECIPE["cohort"], "targets": RECIPE["targets"]}
    run = prepare(recipe | {"covariates": covariates}, folder, silent)
    old, tumors = run.start.folds[0], run.study.tumors
    encoding = replace(old.encoding, recipe=run.recipe, scales=old.encoding.scales | {"load": (0, 1000)})
    new = Ensemble(run.recipe, [Fold(encoding, inherited_weights(run.start, run.recipe, 0))])
    folds = np.zeros(len(tumors), int)
    np.testing.assert_allclose(
        new.out_of_fold(tumors, folds), run.start.out_of_fold(tumors, folds), atol=0.01
    )


def test_a_run_is_not_resumed_once_its_starting_model_or_its_reference_has_changed(trained, tmp_path):
    folder = shutil.copytree(trained[0], tmp_path / "copy")
    recipe = {"start_from": "model", "cohort": RECIPE["cohort"], "targets": RECIPE["targets"]}
    before = prepare(recipe, folder, silent).key
    assert prepare(recipe | {"title": "Other words"}, folder, silent).key == before
    for name, other in ("fold0", "spare"), ("fold1", "fold0"), ("spare", "fold1"):
        (folder / "model" / name).rename(folder / "model" / other)
    seal(folder / "model", kind="mil", title="Simulated")
    assert prepare(recipe, folder, silent).key != before

    # A reference shapes a run only through the flanks that it gives.
    cohort = genomil.read(folder / "cohort.maf", keep=["score"])
    other = replace(cohort, table=cohort.table.assign(three=cohort.table["five"]))
    assert len({prepare(RECIPE, folder, silent, {"cohort.maf": it}).key for it in (cohort, other)}) == 2


def test_the_design_follows_the_inputs_that_the_cohort_has(tmp_path):
    write_cohort(tmp_path, 30)
    table = pd.read_csv(tmp_path / "cohort.maf", sep="\t").drop(columns="CONTEXT")
    table.to_csv(tmp_path / "cohort.maf", sep="\t", index=False)
    recipe = {"start_from": "tumor-type", "cohort": RECIPE["cohort"], "targets": [{"column": "tissue"}]}
    run = prepare(recipe, tmp_path, silent)
    assert [bag.name for bag in run.recipe.bags] == ["panel", "exome"]
    assert "context (no flanking bases)" in run.study.notes[-1]


def test_a_model_reads_its_own_sample_table_however_that_is_spelled(tmp_path):
    labels = write_cohort(tmp_path, 30).rename(columns={"age": "Age"})
    labels.to_csv(tmp_path / "labels.csv", index=False)
    run = prepare(RECIPE, tmp_path, silent)
    assert run.recipe.covariates[1].values == ["female", "male"]
    scored = read_covariates(tmp_path / "labels.csv", run.recipe.covariates).inputs(labels["sample"].tolist())
    pd.testing.assert_frame_equal(scored, run.study.tumors.covariates)


def test_what_looks_wrong_is_listed_and_folds_keep_patients_and_twins_together(tmp_path):
    labels = write_cohort(tmp_path, 60)
    table = pd.read_csv(tmp_path / "cohort.maf", sep="\t")
    twin = table[table["Tumor_Sample_Barcode"] == "S0-2"].assign(Tumor_Sample_Barcode="twin")
    pd.concat([table, twin]).to_csv(tmp_path / "cohort.maf", sep="\t", index=False)
    labels.loc[0, "sample"], labels.loc[1, "tissue"], labels.loc[60] = (
        "typo",
        "rare",
        ["twin", "colon", "no", 1, 1, "M"],
    )
    labels.assign(patient=labels.index // 2).to_csv(tmp_path / "labels.csv", index=False)
    study = prepare(RECIPE, tmp_path, silent).study
    for expected in (
        "(S0-0)",
        "have no mutations (typo)",
        "fewer than 5 samples (rare: 1)",
        "share most of their",
    ):
        assert expected in " ".join(study.notes)
    assert study.cases.groupby("patient")["fold"].nunique().max() == 1
    assert study.cases.set_index("sample")["fold"][["S0-2", "twin"]].nunique() == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r["fit"].update(stepz=3), "fit.stepz: no such setting"),
        (lambda r: r["bags"][0].update(pooling="max"), "bags.1.pooling: Input should be 'sum'"),
        (lambda r: r["targets"][0].update(column="site"), "no column 'site'"),
        (lambda r: r["targets"][0].update(kind="binary"), "tissue has 3 classes"),
        (lambda r: r["targets"][0].update(kind="number"), "must hold numbers"),
        (lambda r: r.update(kind="forest"), "must be one of mil"),
    ],
)
def test_a_bad_recipe_is_refused_by_name(tmp_path, change, message):
    write_cohort(tmp_path, 30)
    recipe = copy.deepcopy(RECIPE)
    change(recipe)
    with pytest.raises(InputError, match=message):
        genomil.train(recipe, tmp_path / "model", data=tmp_path)

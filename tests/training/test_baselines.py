import json

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil import InputError
from genomil.evaluation.outcomes import Outcomes
from genomil.folders import verify
from tests.mil.simulated import write_cohort

RECIPE = {
    "kind": "baseline",
    "cohort": {"mutations": ["cohort.maf"], "labels": "labels.csv", "folds": 3},
    "targets": [{"column": "tissue"}],
    "features": [
        {"columns": ["gene"], "min_patients": 4, "scale": "damped"},
        {"columns": ["sbs96"], "scale": "share", "weight": 0.05},
    ],
}


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    labels = write_cohort(folder)
    labels["noise"] = np.random.default_rng(0).choice(["a", "b"], len(labels))
    labels.assign(lung=labels["tissue"].where(labels["tissue"] == "lung", "else")).to_csv(
        folder / "labels.csv", index=False
    )
    return folder


def train(cohort, out, **changes):
    folder = genomil.train(RECIPE | changes, out / "model", data=cohort)
    (metrics,) = json.loads((folder / "metrics.json").read_text()).values()
    return folder, metrics["situations"]["full"], metrics["chosen"]


@pytest.mark.parametrize(
    "method",
    [{"logistic": [{}]}, {"forest": [{"trees": 30}]}, {"net": [{"epochs": 40, "learning_rate": 0.02}]}],
)
def test_each_method_learns_and_ships_results_alone(cohort, tmp_path, method):
    folder, metrics, _ = train(cohort, tmp_path, **method)
    predictions = pd.read_parquet(folder / "predictions.parquet")
    assert metrics["accuracy"] == (predictions["call"] == predictions["label"]).mean() > 0.9
    assert verify(folder).files.keys() == {"card.md", "metrics.json", "predictions.parquet", "recipe.toml"}


def test_the_search_takes_the_better_candidate_for_a_binary_target(cohort, tmp_path):
    candidates = {"logistic": [{"c": 1e-9, "iterations": 1}], "forest": [{"trees": 30}]}
    _, metrics, chosen = train(
        cohort, tmp_path, targets=[{"column": "lung", "kind": "binary"}], balance=0.5, **candidates
    )
    assert {one["method"] for one in chosen} == {"forest"}
    assert metrics["average_precision"] > 0.95


def test_stored_probabilities_keep_their_average_precision(cohort, tmp_path):
    folder, metrics, _ = train(cohort, tmp_path, targets=[{"column": "noise"}], logistic=[{"c": 0.01}])
    stored = Outcomes.of(pd.read_parquet(folder / "predictions.parquet")).estimates
    assert stored["average_precision"].value == pytest.approx(metrics["average_precision"], abs=0.002)


def test_random_labels_are_not_learned_even_with_features_chosen_by_label(cohort, tmp_path):
    features = [{"columns": ["gene"], "keep": 40}]
    _, metrics, _ = train(
        cohort, tmp_path, targets=[{"column": "noise"}], features=features, logistic=[{"c": 10}]
    )
    assert metrics["accuracy"] < 0.65


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, r"add a \[\[logistic\]\]"),
        ({"logistic": [{}], "targets": [{"column": "load", "kind": "number"}]}, "not a number"),
        ({"logistic": [{}], "features": [{"columns": ["gene"], "min_patients": 1000}]}, "No category"),
    ],
)
def test_a_bad_recipe_is_refused(cohort, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        train(cohort, tmp_path, **changes)

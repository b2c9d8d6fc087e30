"""From the session's files to a study."""

import pandas as pd
import pytest

from genomil.dashboard.models import training_job
from genomil.mutations import read_labels
from tests import tumors

LABELS = read_labels(
    pd.DataFrame(
        {
            "sample": list(tumors.NAMES.values()),
            "score": [*"12345", ""],
            "Gender": [*"MFMFMF"],
            "fold": [0, 1] * 3,
        }
    )
)


def test_the_check_counts_each_fold_and_the_blank_labels():
    target = {"column": "score", "kind": "number"}
    settings = training_job.recipe(None, None, target=target, inputs=[], steps=10)
    notes, sizes, *_ = training_job.check(training_job.TrainingPlan(tumors.cohort(), LABELS, settings))
    assert any("score: 1 of 6 samples have no label" in note for note in notes)
    assert sizes.to_dict("records") == [{"Label": "score", "Fold 1": 3, "Fold 2": 2, "All": 5}]


def test_the_sex_is_spelled_as_scoring_will_and_never_predicts_itself():
    assert training_job.clinical_inputs(LABELS, "score").to_dict("list") == {"sex": ["male", "female"] * 3}
    assert training_job.clinical_inputs(LABELS, "Gender").columns.empty


@pytest.mark.parametrize(("column", "expected"), [("score", 5), ("Gender", 0)])
def test_a_column_of_numbers_is_recognized(column, expected):
    assert training_job.distinct_numbers(LABELS[column]) == expected

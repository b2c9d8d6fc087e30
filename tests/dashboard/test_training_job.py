"""From the session's files to a study."""

import pandas as pd

from genomil import examples
from genomil.dashboard import catalog
from genomil.dashboard.models import training_job
from genomil.mutations import annotate, read, read_labels


def plan(**options):
    names = list(examples.NAMES.values())
    labels = pd.DataFrame({"sample": names, "score": range(6), "Sex": [*"MFMFMF"], "fold": [0, 1] * 3})
    options = {"title": "T", "column": "score", "number": True, "inputs": ["Sex"], "steps": 10} | options
    settings = training_job.recipe(catalog.models()[0].recipe, None, **options)
    return training_job.TrainingPlan(examples.cohort(), read_labels(labels), settings)


def test_training_reads_the_mutations_and_the_sex_as_scoring_will(tmp_path):
    plan().write(tmp_path)
    pd.testing.assert_frame_equal(
        annotate(read(tmp_path / training_job.MUTATIONS)).table, examples.cohort().table
    )
    assert set(read_labels(tmp_path / training_job.LABELS)["sex"]) == {"male", "female"}


def test_the_check_counts_each_fold():
    notes, sizes = training_job.check(plan())
    assert not notes
    assert sizes.to_dict("records") == [{"Label": "score", "Fold 1": 3, "Fold 2": 3, "All": 6}]

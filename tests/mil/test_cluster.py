import pandas as pd

import genomil
from tests.mil.simulated import RECIPE, write_cohort

SMALL = {
    "cohort": RECIPE["cohort"],
    "targets": [{"column": "tissue"}],
    "bags": [{"name": "genes", "width": 4, "features": [{"columns": ["gene"], "min_patients": 4}]}],
    "head": {"hidden": []},
    "fit": {"steps": 10, "batch": 16, "learning_rate": 0.05, "validation": 0},
}


def test_folds_and_tumors_on_a_cluster_equal_local_ones(cluster, tmp_path, monkeypatch):
    address, _ = cluster
    write_cohort(tmp_path, 48)
    here = genomil.train(SMALL, tmp_path / "here", data=tmp_path)
    there = genomil.train(SMALL, tmp_path / "there", data=tmp_path, scheduler=address)
    pd.testing.assert_frame_equal(
        *(pd.read_parquet(m / "predictions.parquet") for m in (here, there)), rtol=1e-3
    )

    monkeypatch.setattr("genomil.scoring.prediction.MUTATIONS_AT_ONCE", 500)
    local = genomil.predict(tmp_path / "cohort.maf", model=there)
    shared_out = genomil.predict(
        tmp_path / "cohort.maf", model=there, scheduler=address, out=tmp_path / "out"
    )
    pd.testing.assert_frame_equal(shared_out, local, atol=1e-5)

"""What training stores for a user's own small model, and the same tables for another cohort."""

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil.explain import deletion, tracks
from genomil.explain.results import EVERY_TUMOR, cohort_results, load_results
from genomil.explain.typical import load_atlas
from genomil.mil.features.columns import Columns
from genomil.mutations import annotate, read
from tests.mil.simulated import DRIVERS, write_cohort

RECIPE = {
    "cohort": {"mutations": ["cohort.maf"], "labels": "labels.csv", "folds": 2},
    "targets": [{"column": "tissue"}],
    "bags": [
        {"name": "genes", "width": 12, "attention_focus": 1, "features": [{"columns": ["gene"], "l2": 1e-3}]}
    ],
    "head": {"hidden": [8], "dropout": 0},
    "fit": {"steps": 120, "batch": 24, "learning_rate": 0.03, "validation": 0},
}


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    write_cohort(folder, 120)
    return folder


@pytest.fixture(scope="module")
def model(cohort):
    return genomil.train(RECIPE, cohort / "model", data=cohort)


def test_no_table_names_a_sample_or_a_position(model, cohort):
    positions = set(pd.read_csv(cohort / "cohort.maf", sep="\t")["Start_Position"].astype(str)) - {"0"}
    for name, table in load_results(model).items():
        cells = {str(cell) for cell in table.drop(columns="features", errors="ignore").to_numpy().ravel()}
        assert not cells & positions and not any(cell.startswith("S0-") for cell in cells), name


def test_the_planted_drivers_get_the_most_attention(model):
    genes = load_results(model)["genes"]
    assert {head: tracks.leaders(genes, head, count=1)["name"][0] for head in DRIVERS} == DRIVERS


def test_deleting_by_evidence_costs_more_than_by_chance(model):
    curves = deletion.pooled(load_results(model)["deletion"]).set_index(["order", "deleted"])
    assert curves["lost"]["evidence", 0] == 0
    assert curves["lost"]["evidence", 1] > 3 * curves["lost"]["chance", 1]
    assert curves["changed"]["evidence", 3] > 0.5 > curves["changed"]["chance", 3]


def test_the_training_cohort_uploaded_gives_the_stored_attention(model, cohort):
    found = cohort_results(genomil.score(cohort / "cohort.maf", model=model, panel=False).calls)
    pd.testing.assert_frame_equal(found["genes"], load_results(model)["genes"])


def test_every_fold_scores_a_new_cohort(model, tmp_path):
    write_cohort(tmp_path, 6, seed=1)
    found = cohort_results(genomil.score(tmp_path / "cohort.maf", model=model, panel=False).calls)
    assert found["instances"].groupby("fold")["label"].nunique().to_dict() == {0: 3, 1: 3}
    assert deletion.pooled(found["deletion"])["tumors"].iloc[0] == 6


def test_a_tumor_is_placed_among_its_own_class_and_ranked_by_burden(model, cohort):
    atlas = load_atlas(model)
    placed = atlas.place(np.eye(3) * 0.97 + 0.01)
    assert placed["neighbors"].tolist() == atlas.classes
    nearest = np.linalg.norm(
        atlas.points[["x", "y"]].to_numpy() - placed[["x", "y"]].to_numpy()[:, None], axis=2
    )
    assert atlas.points["label"][nearest.argmin(axis=1)].tolist() == atlas.classes
    columns = Columns(annotate(read(cohort / "cohort.maf")).table)
    mutations = columns.table.assign(
        kind="mutation", substitution=columns["substitution"], sbs96=columns["sbs96"]
    )
    assert atlas.burden(mutations)["percentile"].tolist() == [100] * 3
    assert atlas.burden(mutations[:0])["percentile"].max() < 5
    assert atlas.likeness(atlas.spectrum(mutations))["cosine"].min() > 0.95
    assert atlas.spectrum(mutations[:0]).empty


def test_a_number_from_mean_pooled_windows_of_6_and_20_bases_of_a_reference(tmp_path):
    """The number is the share of mutations with a G 15 bases away: which only the reference tells."""
    rng = np.random.default_rng(0)
    genome = "".join(rng.choice(list("ACGT"), 40_000))
    (tmp_path / "ref.fa").write_text(f">1\n{genome}\n")
    sites = np.array([at for at in range(30, len(genome) - 30) if genome[at] == "C"])
    marked = np.array([genome[at + 15] == "G" for at in sites])
    shares, rows = rng.integers(0, 11, 500), []
    for sample, share in enumerate(shares):
        chosen = [*rng.choice(sites[marked], share, False), *rng.choice(sites[~marked], 10 - share, False)]
        rows += [(f"S{sample}", "1", at + 1, "C", "T") for at in chosen]
    columns = [
        "Tumor_Sample_Barcode",
        "Chromosome",
        "Start_Position",
        "Reference_Allele",
        "Tumor_Seq_Allele2",
    ]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "cohort.maf", sep="\t", index=False)
    pd.DataFrame({"sample": [f"S{n}" for n in range(500)], "share": shares}).to_csv(
        tmp_path / "labels.csv", index=False
    )
    bag = {"width": 24, "pooling": "mean", "dropout": 0, "instance_dropout": 0}
    recipe = RECIPE | {
        "cohort": RECIPE["cohort"] | {"reference": "ref.fa", "build": "GRCh38", "coding_only": False},
        "targets": [{"column": "share", "kind": "number"}],
        "bags": [
            bag | {"name": f"window{size}", "features": [{"kind": "sequence", "window": size, "kernels": 4}]}
            for size in (6, 20)
        ],
        "fit": RECIPE["fit"] | {"steps": 350, "learning_rate": 0.008},
        "head": {"hidden": [], "dropout": 0},
    }
    folder = genomil.train(recipe, tmp_path / "model", data=tmp_path)
    found, results = pd.read_parquet(folder / "predictions.parquet"), load_results(folder)
    assert np.mean((found["value"] - found["label"]) ** 2) < 0.5 * shares.var()
    assert results["instances"].groupby("bag")["label"].first().to_dict() == dict.fromkeys(
        ["window6", "window20"], EVERY_TUMOR
    )
    assert set(results["instances"]["five"].str.len()) == {6}
    assert "changed" not in results["deletion"] and load_atlas(folder) is None

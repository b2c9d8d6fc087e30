"""What a tumor's files hold must never name its class. The classes here differ in nothing else."""

import numpy as np
import pandas as pd
import pytest

import genomil
from genomil.genome import coding_positions, genes
from genomil.genome.panels import cancer_genes, panels
from genomil.genome.variant_names import recurrent_sites
from genomil.mil.model import load_model

HABITS = ["flanks", "ages", "consequences", "fractions", "panels", "fusions", "plain"]
RECIPE = {
    "cohort": {
        "mutations": ["cohort.maf"],
        "events": ["fusions.tsv", "tumors.seg"],
        "labels": "labels.csv",
        "folds": 2,
    },
    "targets": [{"column": "lab"}, {"column": "gained"}],
    "covariates": [{"column": "age", "optional": True}],
    "bags": [
        {"name": "context", "width": 8, "features": [{"columns": ["context"]}]},
        {
            "name": "changes",
            "width": 8,
            "features": [{"columns": ["impact"]}, {"kind": "number", "columns": ["vaf"], "kernels": 2}],
        },
        {"name": "events", "instances": "events", "width": 4, "features": [{"columns": ["event"]}]},
        {"name": "segments", "instances": "segments", "width": 4, "features": [{"columns": ["chrom"]}]},
    ],
    "head": {"hidden": [8]},
    "fit": {"steps": 200, "batch": 64, "learning_rate": 0.01, "validation": 0},
}


def write_labs(folder, size, seed):
    """`size` like tumors from each of several labs, each of which gives one thing that the others do not."""
    rng, known = np.random.default_rng(seed), genes().set_index("gene")
    long = known.index[known["coding_length"] > 1500]
    on_panel, elsewhere = long[long.isin(panels()["IMPACT341"].genes)], long[~long.isin(cancer_genes())]
    labels = pd.DataFrame({"lab": np.repeat(HABITS, size)})
    labels.insert(0, "sample", f"S{seed}-" + labels.index.astype(str))
    labels["age"] = np.where(labels["lab"] == "ages", rng.integers(30, 80, len(labels)), np.nan)
    parts = [(labels.loc[labels.index.repeat(6)], on_panel)]
    parts.append((labels.loc[labels.index[labels["lab"] != "panels"].repeat(30)], elsewhere))
    rows = pd.concat(
        [part.assign(gene=rng.choice(pool, len(part))) for part, pool in parts], ignore_index=True
    )
    table = {
        "Tumor_Sample_Barcode": rows["sample"],
        "NCBI_Build": "GRCh38",
        "Chromosome": known["chrom"][rows["gene"]].to_numpy(),
        "Start_Position": coding_positions(rows["gene"], rng.integers(10, 1400, len(rows)), build="GRCh38"),
        "Reference_Allele": "C",
        "Tumor_Seq_Allele2": "T",
        "CONTEXT": np.where(rows["lab"] == "flanks", "AAAATCGATCA", ""),
        # From its flanks a file would get a mix of consequences, and so really differ.
        "Variant_Classification": np.where(
            rows["lab"].isin(["consequences", "flanks"]), "Missense_Mutation", ""
        ),
        "tumor_f": np.where(rows["lab"] == "fractions", rng.uniform(0.15, 0.35, len(rows)), np.nan),
    }
    table = pd.DataFrame(table)
    table[~table["Start_Position"].isin(recurrent_sites("GRCh38")["start"])].to_csv(
        folder / "cohort.maf", sep="\t", index=False
    )
    fused = labels.loc[labels["lab"] == "fusions", ["sample"]].assign(gene_a="ALK", gene_b="EML4")
    fused.to_csv(folder / "fusions.tsv", sep="\t", index=False)
    labels["gained"] = rng.choice(["chr7", "chr8"], len(labels))
    segments = labels[["sample", "gained"]].merge(
        pd.Series(["chr6", "chr7", "chr8"], name="chrom"), how="cross"
    )
    log2 = 0.5 * (segments.pop("gained") == segments["chrom"])
    segments.assign(start=1, end=40_000_000, log2=log2).to_csv(folder / "tumors.seg", sep="\t", index=False)
    labels.to_csv(folder / "labels.csv", index=False)
    return labels


@pytest.fixture(scope="module", params=["one expert", "an expert for each bag"])
def model(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labs")
    write_labs(folder, 40, seed=0)
    bags = [bag | {"expert": "" if request.param == "one expert" else bag["name"]} for bag in RECIPE["bags"]]
    return genomil.train(RECIPE | {"bags": bags}, folder / "model", data=folder)


@pytest.fixture(scope="module")
def scored(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    labels = write_labs(folder, 20, seed=1)
    files = [folder / name for name in ("cohort.maf", "fusions.tsv", "tumors.seg")]
    return genomil.predict(files, model=model, samples=folder / "labels.csv").merge(labels, on="sample")


def test_what_segments_do_say_is_learned(scored):
    assert (scored["gained_call"] == scored["gained"]).mean() > 0.95


def test_no_labs_habit_names_its_class(scored):
    own = {lab: part[f"p_{lab}"].mean() for lab, part in scored.groupby("lab")}
    assert max(own.values()) < 1.6 / len(HABITS), own
    assert not scored["confident"].any()


def test_a_track_record_counts_only_the_tumors_that_had_the_input(model):
    profiles = load_model(model).calibrations["lab"]
    counted = {name: sum(band.tumors for band in profile.record) for name, profile in profiles.items()}
    assert counted["full+segments"] == 40
    assert counted["no_annotation+segments+events"] == 40

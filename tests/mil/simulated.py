"""A small simulated cohort, and a recipe that uses every kind of input and target."""

import numpy as np
import pandas as pd

from genomil.genome import coding_positions, genes
from genomil.genome.variant_names import recurrent_sites

DRIVERS = {"lung": "KRAS", "skin": "BRAF", "colon": "APC"}
RECIPE = {
    "title": "Simulated",
    "cohort": {"mutations": ["cohort.maf"], "labels": "labels.csv", "folds": 2},
    "targets": [
        {"column": "tissue"},
        {"column": "smoker", "kind": "binary"},
        {"column": "load", "kind": "number"},
    ],
    "covariates": [
        {"column": "age", "optional": True},
        {"column": "sex", "kind": "category", "optional": True},
    ],
    "bags": [
        {
            "name": "all",
            "width": 12,
            "instance_dropout": 0.1,
            "features": [
                {"columns": ["gene"], "min_patients": 4},
                {"columns": ["gene"], "min_patients": 4, "linear": True},
                {"kind": "number", "columns": ["score"], "kernels": 4},
                {"kind": "sequence", "window": 2, "kernels": 2, "frame": True, "gaps": True},
            ],
        }
    ],
    "head": {"hidden": [8], "dropout": 0},
    "fit": {"steps": 280, "batch": 24, "learning_rate": 0.03, "patience": 20},
    "trust": {"min_mutations": 3},
}


def write_cohort(folder, patients=90, seed=0):
    """Each tissue has its driver, smokers' mutations have high scores, and `load` follows their number."""
    rng, known = np.random.default_rng(seed), genes().set_index("gene")
    passengers = known.index[known["coding_length"] > 1500][::40]
    labels, mutations = [], []
    for number in range(patients):
        sample, tissue, smoker = f"S{seed}-{number}", list(DRIVERS)[number % 3], rng.random() < 0.5
        hit = [DRIVERS[tissue]] * 2 + list(rng.choice(passengers, rng.integers(4, 25)))
        labels.append(
            (
                sample,
                tissue,
                "yes" if smoker else "no",
                1000 + 50 * len(hit),
                rng.integers(30, 80),
                "MF"[number % 2],
            )
        )
        mutations += [(sample, gene, rng.normal(2 * smoker)) for gene in hit]
    table = pd.DataFrame(mutations, columns=["Tumor_Sample_Barcode", "Hugo_Symbol", "score"])
    table = table.assign(
        NCBI_Build="GRCh38",
        Chromosome=known["chrom"][table["Hugo_Symbol"]].to_numpy(),
        Start_Position=coding_positions(
            table["Hugo_Symbol"], rng.integers(10, 500, len(table)), build="GRCh38"
        ),
        Reference_Allele="C",
        Tumor_Seq_Allele2="T",
        CONTEXT=["".join(rng.choice(list("ACGT"), 5)) + "CGATCA" for _ in range(len(table))],
    )
    # At these the genome's own base is known, and it need not be C.
    table = table[~table["Start_Position"].isin(recurrent_sites("GRCh38")["start"])]
    table.to_csv(folder / "cohort.maf", sep="\t", index=False)
    labels = pd.DataFrame(labels, columns=["sample", "tissue", "smoker", "load", "age", "sex"])
    labels.assign(sex=labels["sex"].map({"M": "male", "F": "female"})).to_csv(
        folder / "labels.csv", index=False
    )
    return labels

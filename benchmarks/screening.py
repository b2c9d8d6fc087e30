"""How often screening is right, on real and simulated faults: `python benchmarks/screening.py DATA`."""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.mutations import Cohort, annotate, read
from genomil.mutations.screening import screen
from genomil.mutations.simulated_germline import with_simulated_germline
from genomil.mutations.tumor_rows import TumorRows

FLAGS = ["tumor_only", "germline", "unfiltered", "formalin"]
MIXTURES: dict[str, dict] = {
    "common and private variants": {},
    "the same, with no fractions": {"fractions": False},
    "private variants alone": {"common": 0},
}


def as_published(name: str, cohort: Cohort) -> pd.DataFrame:
    start = time.process_time()
    found = screen(cohort)
    seconds, tumors = time.process_time() - start, found.tumors[found.tumors.tmb > 0]
    counts = tumors.assay.value_counts().to_dict() | found.tumors[FLAGS].sum().to_dict()
    aside = (found.excluded != "").mean()
    print(f"{name}: {len(cohort.samples):,} tumors in {seconds:.1f} s, {counts}, {aside:.1%} set aside")
    return found.tumors


def with_germline(cohort: Cohort) -> None:
    for name, options in MIXTURES.items():
        mixed = with_simulated_germline(cohort, **options)
        found = screen(mixed)
        aside, simulated = found.excluded != "", mixed.table.simulated
        tumors, flags = len(cohort.samples), found.tumors[FLAGS[:2]].mean().round(3).to_dict()
        print(
            f"Simulated {name}, {tumors:,} panels: {flags}, {(simulated & ~aside).sum() / tumors:.1f} of "
            f"{simulated.sum() / tumors:.0f} left in each, {aside[~simulated].mean():.0%} of the rest lost"
        )


def with_formalin(cohort: Cohort, changes: int) -> None:
    """Other tumors' C>T changes, at fractions of 0.02 to 0.1."""
    table, rng = cohort.table, np.random.default_rng(0)
    sites = table[TumorRows(cohort).changes("C>T")].drop_duplicates(["gene", "codon"])
    sample = pd.Categorical(np.repeat(cohort.samples, changes), dtype=table["sample"].dtype)
    added = sites.sample(len(sample), replace=True, random_state=0)
    added = added.assign(sample=sample, vaf=rng.uniform(0.02, 0.1, len(sample)))
    damaged = replace(cohort, table=pd.concat([table, added]).sort_values("sample", ignore_index=True))
    print(f"Simulated formalin, {changes} changes: {screen(damaged).tumors.formalin.mean():.0%} recognized")


def main(data: Path) -> None:
    panels = annotate(read(data / "panels/mutations.parquet"))
    as_published("Matched panels", panels)
    as_published("TCGA MC3", annotate(read(data / "tcga/mc3.parquet")))
    outside = as_published("Other labs", annotate(read(data / "external/mutations.parquet")))
    truth = pd.read_csv(data / "external/samples.tsv", sep="\t", index_col=0, encoding="utf-8")
    print(pd.crosstab(truth.assay, outside.assay))
    some = panels.select(panels.samples[::10])
    with_germline(some)
    for changes in 10, 30:
        with_formalin(some, changes)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

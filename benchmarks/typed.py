"""Whether typed mutations get the features that their positions give, and how fast events are read."""

import time

import numpy as np
import pandas as pd

from benchmarks.common import DATA, print_table
from genomil.genome.panels import panel_genes
from genomil.mutations import annotate, read

FEATURES = ["gene", "codon", "consequence"]


def both_ways(mutations: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each named mutation by position, and by its file's gene and protein change alone."""
    table = annotate(read(mutations, keep=["Hugo_Symbol"])).table
    table = table[(table.protein_change != "") | (table.consequence == "promoter")]
    table = table.assign(sample=np.arange(len(table)).astype(str))
    typed = annotate(read(table[["sample", "Hugo_Symbol", "protein_change"]])).table
    table = table.set_index("sample")
    return table, typed.set_index(typed["sample"].astype(str)).reindex(table.index)


def agreement(name: str, mutations: pd.DataFrame) -> list[list[str]]:
    placed, typed = both_ways(mutations)
    same = placed[FEATURES].astype(str) == typed[FEATURES].fillna({"codon": -1}).astype(
        {"codon": int}
    ).astype(str)
    single = placed.consequence.isin(["missense", "nonsense"])
    groups = {
        "all": same,
        "missense and nonsense": same[single],
        "not in the shipped table": same[~(typed.start > 0)],
    }
    return [
        [name, group, f"{len(rows):,}", *(f"{share:.3f}" for share in rows.mean())]
        for group, rows in groups.items()
    ]


def cpu_seconds(*files: str) -> list[str]:
    start = time.process_time()
    cohort = annotate(read([DATA / file for file in files]))
    return [", ".join(files), f"{len(cohort.samples):,}", f"{time.process_time() - start:.1f}"]


def main() -> None:
    panels = pd.read_parquet(DATA / "panels/mutations.parquet").dropna(subset="Variant_Classification")
    exomes = pd.read_parquet(DATA / "tcga/gdc.parquet")
    exomes = exomes[exomes.Hugo_Symbol.isin(panel_genes("IMPACT468").genes)]
    rows = agreement("impact2017", panels) + agreement("GDC, in panel genes", exomes)
    print_table(["Names", "Mutations", "Count", *FEATURES], rows)
    panel_files = [f"panels/{name}" for name in ("mutations.parquet", "copy_number.tsv", "fusions.tsv")]
    timed = panel_files[:1], panel_files, ["tcga/segments.parquet"]
    print_table(["Read and annotate", "Tumors", "CPU seconds"], (cpu_seconds(*files) for files in timed))


if __name__ == "__main__":
    main()

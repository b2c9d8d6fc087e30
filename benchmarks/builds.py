"""Do the same mutations of real patients get the same features and calls on GRCh37 and GRCh38?"""

import pandas as pd

import genomil
from benchmarks.common import DATA, print_table
from genomil.mutations import annotate, read

KEY = ["sample", "chrom", "named", "named_change", "ref", "alt"]
FEATURES = ["coding", "gene", "codon", "bin", "consequence"]


def paired() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The SNVs in both GDC (GRCh38) and MC3 (GRCh37), by the files' own gene and protein change."""
    sides = []
    for name in "gdc", "mc3":
        cohort = read(DATA / "tcga" / f"{name}.parquet")
        own = cohort.table
        table = annotate(cohort).table.assign(named=own.gene, named_change=own.protein_change)
        table = table[
            table.ref.isin(list("ACGT")) & table.alt.isin(list("ACGT")) & (table.named_change != "")
        ]
        table = table.astype({"sample": str, "named": str}).drop_duplicates(KEY, keep=False)
        sides.append(table.set_index(KEY))
    new, old = sides[0].align(sides[1], join="inner", axis=0)
    return new.reset_index(), old.reset_index()


def main() -> None:
    new, old = paired()
    same = (new[FEATURES] == old[FEATURES]).all(axis=1)
    first, second = (
        genomil.predict(side[["sample", "chrom", "start", "ref", "alt", "consequence"]], build=build)
        for side, build in ((new, "GRCh38"), (old, "GRCh37"))
    )
    gaps = (first.filter(regex="^p_") - second.filter(regex="^p_")).abs().max(axis=1)
    rows = [
        ("SNVs", f"{len(new):,}"),
        (f"With the same {', '.join(FEATURES)}", f"{same.mean():.3%}"),
        ("Tumors", f"{len(first):,}"),
        ("With the same call", f"{(first['call'] == second['call']).mean():.2%}"),
        ("With the same MSI call", f"{(first['msi_call'] == second['msi_call']).mean():.2%}"),
        ("With all probabilities within 0.001", f"{(gaps < 0.001).mean():.2%}"),
    ]
    print_table(["TCGA mutations called on both builds", ""], rows)


if __name__ == "__main__":
    main()

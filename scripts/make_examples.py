"""Draw the simulated example tumors: `python -m scripts.make_examples ../shared/data`.

Drivers are well-known ones. Passengers get their gene and their sequence context independently, from totals
over a TCGA type, and a random place in the gene. Their bases therefore match no reference genome.
"""

import argparse
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil import examples
from genomil.genome import coding_positions, genes, reverse_complement
from genomil.mil.features.channels import read_counts
from genomil.mil.features.tumors import panel_genes
from genomil.mutations import annotate, read


class Plan(NamedTuple):
    tumor_type: str
    passengers: int
    drivers: list[str]
    """The gene, the coding base's number, and the change between its flanks on the coding strand."""
    msi: bool = False
    panel: bool = False


BRAF = "BRAF 1799 TACAG[T>A]GAAAT"
PLANS = {
    "lung": Plan(
        "LUAD", 240, ["KRAS 34 GAGCT[G>T]GTGGC", "STK11 109 TCTAC[C>T]AGCCG", "KEAP1 997 CCGCG[G>T]GCGGC"]
    ),
    "melanoma": Plan("SKCM", 320, [BRAF, "CDKN2A 238 TCACC[C>T]GACCC", "RAC1 85 CATTT[C>T]CTGGA"]),
    "glioma": Plan(
        "LGG", 28, ["IDH1 395 AGGTC[G>A]TCATG", "TP53 817 AGGTG[C>T]GTGTT", "ATRX 4276 AAAGG[C>T]GACGT"]
    ),
    "msi": Plan("COAD", 850, [BRAF, "RNF43 1976 GGGGG[G>-]TCCCT", "ACVR2A 1310 AAAAA[A>-]GAGGC"], msi=True),
    "panel": Plan(
        "COAD",
        4,
        [
            *("APC 2626 CAAAG[C>T]GAGGT", "APC 4348 CCAAG[C>T]GAGAA"),
            *("KRAS 35 AGCTG[G>A]TGGCG", "TP53 524 GAGGC[G>A]CTGCC"),
        ],
        panel=True,
    ),
    "unclear": Plan("ESCA", 55, ["TP53 743 GAACC[G>A]GAGGC"]),
}
WORDS = {
    "missense": "Missense_Mutation",
    "nonsense": "Nonsense_Mutation",
    "silent": "Silent",
    "splice": "Splice_Site",
    "frameshift": "Frame_Shift_",
    "inframe": "In_Frame_",
}
NOTICE = (
    "# SIMULATED: no patient's data. Drawn from TCGA totals; the bases do not match a reference genome.\n"
)


class Totals:
    """How often each gene and each sequence context is mutated in a tumor type."""

    def __init__(self, tcga: Path) -> None:
        self.patients = pd.read_csv(tcga / "patients.tsv", sep="\t", index_col="patient")
        self.contexts = read_counts(
            [tcga / f"mc3_counts_{kind}.parquet" for kind in ("sbs1536", "id83", "dbs78")]
        )
        columns = ["Tumor_Sample_Barcode", "Hugo_Symbol"]
        tables = [pd.read_parquet(tcga / f"{name}.parquet", columns=columns) for name in ("gdc", "firehose")]
        self.genes = pd.concat(tables, ignore_index=True)

    def _of(self, plan: Plan, samples: pd.Series) -> pd.Series:
        table, samples = self.patients, samples.astype("category")
        wanted = table.index[
            (table["tumor_type"] == plan.tumor_type) & ((table["msi"] == "MSI-H") == plan.msi)
        ]
        return samples.isin([name for name in samples.cat.categories if name[:12] in wanted])

    def draw(self, plan: Plan, rng: np.random.Generator) -> pd.DataFrame:
        rows = self.contexts[self._of(plan, self.contexts["sample"])]
        # Each tumor weighs the same, or a few hypermutated ones would set the spectrum.
        shares = rows["count"] / rows.groupby("sample")["count"].transform("sum")
        contexts = shares.groupby([rows[part] for part in ("five", "ref", "alt", "three")]).sum()
        known = genes().set_index("gene").query("chrom != 'Y'")
        known = known[known.index.isin(panel_genes()) == plan.panel]
        hits = self.genes["Hugo_Symbol"][self._of(plan, self.genes["Tumor_Sample_Barcode"])].value_counts()
        size = known["coding_length"] / known["coding_length"].sum()
        weights = hits.reindex(known.index, fill_value=0) * (not plan.panel) + 5_000 * size

        def some(totals: pd.Series) -> pd.Index:
            odds = totals.to_numpy(float)
            return totals.index[rng.choice(len(totals), plan.passengers, p=odds / odds.sum())]

        table = some(contexts).to_frame(index=False).astype("str").assign(gene=some(weights))
        pads = ["".join(bases) for bases in rng.choice([*"ACGT"], (len(table), 8))]
        return table.assign(
            five=[(pad[:4] + five)[-5:] for pad, five in zip(pads, table["five"], strict=True)],
            three=[(three + pad[4:])[:5] for pad, three in zip(pads, table["three"], strict=True)],
            offset=rng.integers(3, known["coding_length"][table["gene"]] - 9),
            flip=rng.random(len(table)) < 0.5,
            fraction=rng.beta(5, 14, len(table)),
        )


def mutations(plan: Plan, totals: Totals, rng: np.random.Generator) -> pd.DataFrame:
    parts = [re.split(r"[ \[>\]]", driver) for driver in plan.drivers]
    drivers = pd.DataFrame(parts, columns=["gene", "offset", "five", "ref", "alt", "three"])
    known = genes().set_index("gene")
    drivers = drivers.assign(
        offset=drivers["offset"].astype(int) - 1,
        flip=known["strand"][drivers["gene"]].to_numpy() < 0,
        fraction=rng.uniform(0.3, 0.45, len(drivers)),
    )
    table = pd.concat([drivers, totals.draw(plan, rng)], ignore_index=True)
    flipped = table.loc[table["flip"], ["three", "ref", "alt", "five"]]
    flipped = flipped.map(lambda bases: bases if bases == "-" else reverse_complement(bases))
    table.loc[table["flip"], ["five", "ref", "alt", "three"]] = flipped.to_numpy()
    depth = rng.poisson(500 if plan.panel else 110, len(table))
    reads = rng.binomial(depth, table["fraction"]).clip(4)
    table = table.assign(
        chrom=known["chrom"][table["gene"]].to_numpy(),
        start=coding_positions(table["gene"], table["offset"]),
        alt_count=reads,
        ref_count=depth - reads,
        build="GRCh38",
    )
    return annotate(read(table[table["start"] > 0].drop(columns="gene"))).table


def as_maf(table: pd.DataFrame, sample: str, *, panel: bool) -> pd.DataFrame:
    table = table[table["consequence"].isin([word for word in WORDS if word != "silent" or not panel])]
    deleted, inserted = table["alt"] == "-", table["ref"] == "-"
    words = table["consequence"].astype("str").map(WORDS)
    maf = {
        "Hugo_Symbol": table["gene"],
        "NCBI_Build": "GRCh38",
        "Chromosome": table["chrom"],
        "Start_Position": table["start"],
        "End_Position": table["start"] + table["ref"].str.len() - ~inserted,
        "Variant_Classification": words
        + np.where(words.str.endswith("_"), np.where(deleted, "Del", "Ins"), ""),
        "Reference_Allele": table["ref"],
        "Tumor_Seq_Allele2": table["alt"],
        "Tumor_Sample_Barcode": sample,
        "HGVSp_Short": table["protein_change"],
        "t_ref_count": table["ref_count"].astype(int),
        "t_alt_count": table["alt_count"].astype(int),
    }
    # An indel's CONTEXT has one more base in front.
    around = (
        np.where(deleted | inserted, "A", "") + table["five"] + table["ref"].str.strip("-") + table["three"]
    )
    return pd.DataFrame(maf if panel else maf | {"CONTEXT": around})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="The data folder.")
    totals = Totals(parser.parse_args().data / "tcga")
    for seed, (stem, plan) in enumerate(PLANS.items()):
        table = mutations(plan, totals, np.random.default_rng(seed))
        maf = as_maf(table, examples.NAMES[stem], panel=plan.panel)
        examples.maf(stem).write_text(NOTICE + maf.to_csv(sep="\t", index=False), encoding="utf-8")


if __name__ == "__main__":
    main()

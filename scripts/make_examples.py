"""Write the simulated example cases: `python -m scripts.make_examples ../shared/data`.

Drivers are well-known ones. Passengers get their gene and their sequence context independently, from totals
over a TCGA type, and a random place in the gene. Their bases therefore match no reference genome.
"""

import argparse
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil import examples
from genomil.core.paths import ASSETS
from genomil.genome import coding_positions, genes, reverse_complement
from genomil.genome.panels import cancer_genes, panels
from genomil.mil.features.channels import read_counts
from genomil.mutations import Cohort, annotate, read
from genomil.mutations.simulated_germline import with_simulated_germline


class Plan(NamedTuple):
    tumor_type: str
    passengers: int
    drivers: list[str]
    """The gene, the coding base's number, and the change between its flanks on the coding strand."""
    msi: bool = False
    panel: str = ""
    """Its name; none for an exome."""


BUILD = "GRCh37"
BRAF = "BRAF 1799 TACAG[T>A]GAAAT"
BILIARY = Plan("LIHC", 4, ["BAP1 178 CGGTC[C>T]GGCGA", "ARID1A 3826 GACCA[C>T]GACAG"], panel="IMPACT468")
COLON = Plan(
    "COAD",
    38,
    [BRAF, "RNF43 1976 GGGGG[G>-]TCCCT", "APC 4348 CCAAG[C>T]GAGAA", "PIK3CA 3140 TGCAC[A>G]TCATG"],
    msi=True,
    panel="TSO500",
)
MELANOMA = Plan("SKCM", 320, [BRAF, "CDKN2A 238 TCACC[C>T]GACCC", "RAC1 85 CATTT[C>T]CTGGA"])
FEW_CLUES = Plan("ESCA", 1, ["TP53 743 GAACC[G>A]GAGGC", "PIK3CA 1633 TCACT[G>A]AGCAG"], panel="IMPACT468")
TYPED = "KRAS p.Gly12Cys, STK11 Q37*, KEAP1 G333C\nCDKN2A homozygous deletion\n"
# Chromosome, megabases from and to, and log2 ratio: the gains and losses that are usual in melanoma.
CHANGES = [
    *(("1", 145, 248, 0.35), ("6", 0, 58, 0.55), ("6", 62, 170, -0.45), ("7", 0, 159, 0.35)),
    *(("8", 47, 145, 0.35), ("9", 0, 40, -0.55), ("10", 0, 133, -0.45), ("20", 0, 64, 0.3)),
]
WORDS = {
    "missense": "Missense_Mutation",
    "nonsense": "Nonsense_Mutation",
    "silent": "Silent",
    "splice": "Splice_Site",
    "frameshift": "Frame_Shift_",
    "inframe": "In_Frame_",
}
NOTICE = "SIMULATED: no patient's data. The bases do not match a reference genome."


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
        # Tumors weigh by their mutations up to a point, or hypermutated ones would set the spectrum.
        shares = rows["count"] / rows.groupby("sample")["count"].transform("sum").clip(lower=1000)
        contexts = shares.groupby([rows[part] for part in ("five", "ref", "alt", "three")]).sum()
        known = genes().set_index("gene").query("chrom != 'Y'")
        on_panel = known.index.isin(panels()[plan.panel].genes if plan.panel else cancer_genes())
        known = known[on_panel == bool(plan.panel)]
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


def mutations(plan: Plan, totals: Totals, rng: np.random.Generator) -> Cohort:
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
        start=coding_positions(table["gene"], table["offset"], build=BUILD),
        alt_count=reads,
        ref_count=depth - reads,
        build=BUILD,
    )
    return annotate(read(table[table["start"] > 0].drop(columns="gene")))


def as_maf(table: pd.DataFrame, sample: str, *, panel: bool) -> str:
    table = table[table["consequence"].isin([word for word in WORDS if word != "silent" or not panel])]
    deleted, inserted = table["alt"] == "-", table["ref"] == "-"
    words = table["consequence"].astype("str").map(WORDS)
    maf = {
        "Hugo_Symbol": table["gene"],
        "NCBI_Build": BUILD,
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
    return f"# {NOTICE}\n" + tsv(pd.DataFrame(maf if panel else maf | {"CONTEXT": around}))


def tsv(table: pd.DataFrame) -> str:
    return table.to_csv(sep="\t", index=False, float_format="%.3f")


def as_records(table: pd.DataFrame) -> pd.DataFrame:
    """As a VCF has them: an indel starts with the base before it."""
    deleted, indel = table["alt"] == "-", (table["alt"] == "-") | (table["ref"] == "-")
    anchor = table["five"].str[-1:].where(indel, "")
    alleles = {name: anchor + table[name].str.strip("-") for name in ("ref", "alt")}
    return table.assign(
        **alleles, start=table["start"] - deleted, depth=table["ref_count"] + table["alt_count"]
    )


def as_vcf(table: pd.DataFrame, sample: str) -> str:
    header = [
        *("##fileformat=VCFv4.2", f"##source={NOTICE}", f"##reference={BUILD}"),
        '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads of each allele">',
        f"#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\t{sample}",
    ]
    records = [
        f"{row.chrom}\t{row.start}\t.\t{row.ref}\t{row.alt}\t.\tPASS\t.\tAD\t{row.ref_count:.0f},{row.alt_count:.0f}"
        for row in as_records(table).itertuples()
    ]
    return "\n".join([*header, *records, ""])


def as_tso500(table: pd.DataFrame, sample: str) -> str:
    rows = as_records(table)
    terms = {"nonsense": "stop_gained", "silent": "synonymous_variant", "inframe": "inframe_deletion"}
    terms |= {word: f"{word}_variant" for word in ("missense", "frameshift")}
    variants = {
        "Gene": rows["gene"],
        "Chromosome": "chr" + rows["chrom"].astype("str"),
        "Genomic Position": rows["start"],
        "Reference Call": rows["ref"],
        "Alternative Call": rows["alt"],
        "Allele Frequency": rows["vaf"],
        "Depth": rows["depth"].astype(int),
        "P-Dot Notation": rows["protein_change"],
        "Consequence(s)": rows["consequence"].astype("str").map(terms),
    }
    somatic = (~rows["simulated"] & (rows["consequence"] != "silent")).sum()
    sections = {
        "Analysis Details": f"Pair ID\t{sample}\nDNA Sample ID\t{sample}\nNote\t{NOTICE}\n",
        "TMB": f"Total TMB\t{somatic / 1.27:.1f}\nCoding Region Size in Megabases\t1.27\n",
        "MSI": "Usable MSI Sites\t120\nTotal MSI Sites Unstable\t54\nPercent Unstable MSI Sites\t45.00\n",
        "Gene Amplifications": "Gene\tFold Change\nNA\t\n",
        "Small Variants": tsv(pd.DataFrame(variants)),
    }
    parts = (f"[{name}]\n{text}" for name, text in sections.items())
    return "\n".join(["TruSight Oncology 500 - Combined Variant Output\n", *parts])


def as_seg(sample: str, rng: np.random.Generator) -> str:
    sizes = pd.read_csv(ASSETS / "annotation" / "chromosomes.tsv", sep="\t", index_col="chrom")[BUILD][:22]
    rows = []
    for chrom, size in sizes.items():
        changes = {(start * 10**6, end * 10**6): log2 for name, start, end, log2 in CHANGES if name == chrom}
        for start, end in pairwise(sorted({0, size, *(edge for span in changes for edge in span)})):
            rows.append((sample, chrom, start + 1, end, changes.get((start, end), 0) + rng.normal(0, 0.03)))
    return tsv(pd.DataFrame(rows, columns=["ID", "chrom", "loc.start", "loc.end", "seg.mean"]))


def contents(totals: Totals) -> list[list[str]]:
    """The text of each example's files."""
    primary, tumor_only, _, exome, few_clues = examples.CASES
    biliary, colon, melanoma, unclear = (
        mutations(plan, totals, np.random.default_rng(seed))
        for seed, plan in enumerate([BILIARY, COLON, MELANOMA, FEW_CLUES])
    )
    colon = with_simulated_germline(colon, common=0.05, private=4, covered=panels()["TSO500"].genes)
    deleted = pd.DataFrame({"sample": primary, "gene": ["CDKN2A", "CDKN2B"], "call": "deep deletion"})
    fused = pd.DataFrame({"sample": [primary], "gene_a": "FGFR2", "gene_b": "BICC1"})
    return [
        [as_maf(biliary.table, primary, panel=True), tsv(deleted), tsv(fused)],
        [as_tso500(colon.table, tumor_only)],
        [TYPED],
        [as_maf(melanoma.table, exome, panel=False), as_seg(exome, np.random.default_rng(0))],
        [as_vcf(unclear.table, few_clues)],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="The data folder.")
    totals = Totals(parser.parse_args().data / "tcga")
    for example, texts in zip(examples.CASES.values(), contents(totals), strict=True):
        for path, text in zip(example.paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()

"""The CombinedVariantOutput of Illumina's TruSight Oncology 500: one tumor, in `[sections]`."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.spelling import key
from genomil.genome.symbols import current_symbol
from genomil.io.containers import table_of_rows
from genomil.io.event_rows import AMPLIFICATION, COPY_NUMBER, DELETION, FUSION, FUSIONS, EventRows
from genomil.io.fusions import split_pair
from genomil.io.gene_calls import AMPLIFIED_RATIO, DELETED_RATIO
from genomil.io.strings import BLANKS
from genomil.io.variant_rows import VariantRows, stated_number
from genomil.io.variants import read_variants

Rows = list[list[str]]
SIGN = re.compile(r"Combined Variant Output|\[Analysis Details\][\s\S]*\[(TMB|MSI|Small Variants)\]")
_PAIRED = "analysisdetails", "tmb", "msi"


def _sections(rows: Rows) -> dict[str, Rows]:
    sections: dict[str, Rows] = {}
    section: Rows = []
    for row in filter(any, rows):
        if re.fullmatch(r"\[.+\]", row[0]):
            section = sections.setdefault(key(row[0]), [])
        elif any(cell.casefold() not in BLANKS for cell in row):
            section.append(row)
    return sections


def _records(sections: dict[str, Rows], *names: str) -> list[dict[str, str]]:
    found = [sections[name] for name in names if sections.get(name)]
    return [dict(zip(map(key, header), row, strict=False)) for header, *rows in found for row in rows]


def _genes(pair: str) -> tuple[str, str]:
    """A break in genes that overlap names them all: `CD74-ROS1;GOPC`, `PPARG/AC016683.6;PAX8`."""
    names = [name for name in re.split("[;/]", pair) if "-" in name and not current_symbol(name)]
    if "/" not in pair and names:
        return split_pair(names[0])
    sides = [side.split(";") for side in pair.split("/", 1)] + [[""]]
    first, second = (next(filter(current_symbol, side), side[0]) for side in sides[:2])
    return first, second


def _events(variants: VariantRows, sections: dict[str, Rows], assayed: tuple[str, ...]) -> EventRows:
    rows, slight = [], []
    for row in _records(sections, "geneamplifications", "copynumbervariants"):
        gene, fold = row.get("gene", ""), stated_number(row.get("foldchange", ""))
        if fold >= AMPLIFIED_RATIO or fold <= DELETED_RATIO:
            rows.append((AMPLIFICATION if fold > 1 else DELETION, gene, "", np.log2(max(fold, 0.01))))
        else:
            slight.append(f"{gene} ({row.get('foldchange', '')})")
    for row in _records(sections, "fusions", "dnafusions"):
        rows.append((FUSION, *_genes(row.get("genepair", "")), np.nan))
    within = [row.get("gene", "") for row in _records(sections, "splicevariants")]
    for row in _records(sections, "exonlevelcnvs", "largerearrangements"):
        gene, *said = row.values()
        within += [gene] if any(cell.casefold() not in BLANKS for cell in said) else []
    rows += [(FUSION, gene, "", np.nan) for gene in within]
    if slight:
        text = f"These fold changes in {variants.file} are too slight for an amplification or a deep deletion"
        variants.note("slight_copy_number", f"{text}: {listing(slight)}.")
    if within:
        text = f"The splice variants and exon-level changes of {listing(within)} in {variants.file}"
        variants.note("within_gene", f"{text} are read as rearrangements within the gene.")
    table = pd.DataFrame(rows, columns=["kind", "gene", "partner", "log2"])
    return EventRows(variants.file, table, assayed, skipped=+Counter({"slight gain or loss": len(slight)}))


def read_tso500(file: str, rows: Rows) -> VariantRows:
    """`rows` are the file's cells, trimmed."""
    if sum(row[:1] == ["[Analysis Details]"] for row in rows) > 1:
        raise InputError(f"{file} joins several CombinedVariantOutput files. Give them separately.")
    sections = _sections(rows)
    if not (small := sections.get("smallvariants")):
        raise InputError(f"{file} is cut off before its small variants. Copy it again.")
    said = {
        key(name): value
        for name, value, *_ in ([*row, ""] for section in _PAIRED for row in sections.get(section, ()))
        if value.casefold() not in BLANKS
    }
    width = len(small[0])
    table = table_of_rows(file, [(row + [""] * width)[:width] for row in small], [])
    (variants,) = read_variants(table, columns={"sample": "", "vaf": "Allele Frequency"})
    name = next((said[label] for label in ("pairid", "dnasampleid", "sampleid") if label in said), "")
    variants.rows["sample"], variants.samples, variants.tumor_only = name, [name], {name}
    variants.stated_build = "GRCh37"
    unstable = stated_number(said.get("percentunstablemsisites") or said.get("percentunstablesites", ""))
    variants.facts |= {
        "assay": "TSO500",
        "lab_tmb": stated_number(said.get("totaltmb", "")),
        "lab_msi": "" if np.isnan(unstable) else f"{unstable:g}% of sites unstable",
    }
    rna_only = "rnasampleid" in said and "dnasampleid" not in said
    fusions = "rnasampleid" in said or "dnafusions" in sections or bool(_records(sections, "fusions"))
    looked_for = {COPY_NUMBER: not rna_only, FUSIONS: fusions}
    variants.events = _events(variants, sections, tuple(kind for kind in looked_for if looked_for[kind]))
    return variants

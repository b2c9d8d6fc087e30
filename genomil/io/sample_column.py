"""Which column tells the tumors apart, in a table where none has a known name."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil.io.strings import BLANKS
from genomil.io.table import RawTable

_MOST_CANDIDATES = 40
_OF_TUMORS = re.compile(
    r"sample|specimen|patient|pacient|accession|subject|donor|participant|individual|proband|barcode|biops|"
    r"aliquot|muestra|chantillon|campione|(?<![a-z])(case|mrn|lab|block|order|pat|pt|pid|probe|fall)(?![a-z])"
)
_OF_VARIANTS = re.compile(
    r"exon|intron|tier|type|class|zyg|transcr|refseq|feature|cosmic|snp|clinv|sift|polyphen|score|qual|depth|"
    r"count|read|freq|impact|strand|band|caller|func|domain|pathog|signif|comment|note|hgvs|codon|protein|"
    r"cdna|allele|info|gene(?!tic)|effect|conseq|level|source|method|filter|status|date|pred|vaf|cover|format|length|"
    r"oncog|categ|interpret|evidence|amplicon|pool|region|acmg|role|pathway|therap|drug|hgnc|uniprot|hotspot|"
    r"(?<![a-z])a?[df]p?(?![a-z])"
)
# Who looked at a variant, and what they made of it.
_OF_REVIEW = re.compile(
    r"review|analyst|curat|signed|sign.?off|pathologist|scientist|technician|technologist|operator|author|"
    r"approv|verif|validat|confirm|checked|decision|assess|remark|actionab|reportable|(?<![a-z])(by|igv|qc)$"
)
_ANNOTATION = re.compile(
    r"(?i)(N[MPRC]_|ENS[GTP]|rs\d|COS[MV]|[VRS]CV\d|[cpg]\.|chr[\dXYM]|exon|intron|tier).*|[\dXY]+[pq][\d.]+|"
    r"[ACGT]*[>/][ACGT]+|[ACGT]{3,}|-?\d*[.,]\d*[1-9]\d*(e-?\d+)?%?|yes|no|true|false|[yn]|"
    r"snv|snp|mnv|indel|ins|del|(het(ero)?|homo?)(zygous)?|high|moderate|low|modifier|"
    r"(likely )?(pathogenic|benign)|vus"
)
# An exon of so many, or a band without its chromosome. Lab numbers and patients are written alike.
_UNLESS_HINTED = re.compile(r"\d{1,3}/\d{1,3}|[pq]\d\d[\d.]*")
_OF_ROWS = re.compile(r"var|mut|row|index|key")


class SampleColumns(NamedTuple):
    """Columns that are `sure` to name the tumors, `likely` to, or that `may`."""

    sure: list[int]
    likely: list[int]
    may: list[int]


def describes_variants(column: str) -> bool:
    name = column.casefold()
    return bool(_OF_VARIANTS.search(name) or (_OF_REVIEW.search(name) and not _OF_TUMORS.search(name)))


def by_name(table: RawTable, used: Collection[int]) -> list[int]:
    """The columns whose name does not describe variants."""
    unused = (place for place in range(len(table.columns)) if place not in used)
    return [place for place in unused if not describes_variants(table.columns[place])]


def candidates(table: RawTable, used: Collection[int]) -> list[int]:
    """The columns whose name and first values do not describe variants."""
    found = []
    for place in by_name(table, used):
        values = {row[place][:100] for row in table.head if row[place].casefold() not in BLANKS}
        shapes = [_ANNOTATION] if _is_hinted(table, place) else [_ANNOTATION, _UNLESS_HINTED]
        if 2 * sum(any(it.fullmatch(value) for it in shapes) for value in values) < len(values):
            found.append(place)
    return sorted(found, key=lambda place: not _is_hinted(table, place))[:_MOST_CANDIDATES]


def _is_hinted(table: RawTable, place: int) -> bool:
    return bool(_OF_TUMORS.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", table.columns[place]).casefold()))


def _pairs(first: np.ndarray, second: np.ndarray) -> int:
    return len(pd.unique(first.astype(np.int64) * (second.max() + 1) + second))


def judge(table: RawTable, cells: Mapping[int, pd.Series], rows: pd.DataFrame) -> SampleColumns:
    """`rows` has each row's chrom, position, ref, alt and any gene, and `cells` the candidates' values."""
    real = np.flatnonzero(rows.ref != "")
    found, groupings = SampleColumns([], [], []), set()
    if len(real) < 2:
        return found
    rows = rows.take(real)
    chrom, site = rows.chrom.factorize()[0], (rows.chrom + ":" + rows.position + rows.alt).factorize()[0]
    gene = rows.gene.factorize()[0] if "gene" in rows else None
    for place, column in cells.items():
        codes, values = column.take(real).factorize()
        # What is the same wherever a gene recurs describes the gene.
        if len(values) < 2 or (
            gene is not None and site.max() - gene.max() > 3 and _pairs(gene, codes) == gene.max() + 1
        ):
            continue
        spans_chromosomes, filled = (
            _pairs(codes, chrom) > len(values),
            not values.str.lower().isin(BLANKS).any(),
        )
        if _is_hinted(table, place):
            if spans_chromosomes and filled and codes.tobytes() not in groupings:
                found.sure.append(place)
            groupings.add(codes.tobytes())
            # People name each patient in the first of their rows.
            (found.may if values[0].casefold() in BLANKS else found.likely).append(place)
        elif filled:
            in_runs = np.count_nonzero(np.diff(codes)) + 1 == len(values)
            numbered = values.str.fullmatch(r"\S*[A-Za-z]\S*\d\S*|\d+[-_/]\S+|\d{5,}").all()
            shares_mutations = _pairs(codes, site) > site.max() + 1
            # A sheet starts with whose the row is, also where each patient has one mutation.
            leads = place == 0 and not _OF_ROWS.search(table.columns[0].casefold())
            leads &= bool(
                values.str.fullmatch(r"\d+" if spans_chromosomes else r"[A-Za-z]{1,4}[-_ ]?\d[\d/_-]*").all()
            )
            if shares_mutations or (spans_chromosomes and (in_runs or numbered)) or leads:
                found.likely.append(place)
            elif spans_chromosomes and not values.str.fullmatch(r"[\d.,-]+").all():
                found.may.append(place)
    return found

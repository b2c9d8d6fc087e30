"""Known variants from a VCF, in the form that calls have, and how well calls match them."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from genomil.caller.reads.regions import inside, read_bed
from genomil.core.errors import InputError
from genomil.genome.names import chromosome_name
from genomil.genome.reference import Reference
from genomil.io.vcf.raw import Record, open_vcf

SITE = ["contig", "position", "ref", "alt"]
"""The columns that name a variant, as in a VCF."""


def normalized(
    position: int, ref: str, alt: str, sequence: Callable[[int, int], str]
) -> list[tuple[int, str, str]]:
    """Alleles trimmed and left-aligned. A run of substitutions becomes one record for each base."""
    if len(ref) == len(alt):
        return [
            (position + at, old, new)
            for at, (old, new) in enumerate(zip(ref, alt, strict=True))
            if old != new
        ]
    while ref[-1] == alt[-1]:
        before = "" if min(len(ref), len(alt)) > 1 else sequence(position - 2, position - 1)
        if min(len(ref), len(alt)) == 1 and before in ("", "N"):
            break
        position, ref, alt = position - len(before), before + ref[:-1], before + alt[:-1]
    while min(len(ref), len(alt)) > 1 and ref[0] == alt[0]:
        position, ref, alt = position + 1, ref[1:], alt[1:]
    return [(position, ref, alt)]


def variants(path: Path, reference: Path | None) -> Iterator[tuple[tuple[str, int, str, str], int, Record]]:
    """Each allele's SITE, its number in its record, and the record."""
    with Reference(reference) if reference else nullcontext() as genome, open_vcf(path) as (_, records):
        for record in records:
            contig, position, ref = record["CHROM"], int(record["POS"]), record["REF"].upper()
            sequence: Callable[[int, int], str] = lambda start, end: ""  # noqa: E731
            if genome:
                contig = genome.name(contig) or contig
                if contig not in genome.contigs:
                    continue
                sequence = partial(genome.fetch, contig)
                if (
                    found := sequence(position - 1, position - 1 + len(ref))
                ) != ref and "N" not in found + ref:
                    raise InputError(
                        f"{path.name} has {ref[:20]} at {contig}:{position}, where the reference has "
                        f"{found[:20] or 'nothing'}. They may be for different builds."
                    )
            for number, alt in enumerate(record["ALT"].upper().split(","), 1):
                if ref and alt and not set(ref + alt) - set("ACGTN"):
                    for site in normalized(position, ref, alt, sequence):
                        yield (contig, *site), number, record


def genotype(record: Record, sample: str) -> dict[str, str]:
    return dict(zip(record["FORMAT"].split(":"), record[sample].split(":"), strict=False))


def reads_with(genotype: dict[str, str], allele: int) -> int | None:
    """An allele's count in AD, if it is given."""
    counts = genotype.get("AD", "").split(",")
    return int(counts[allele]) if allele < len(counts) and counts[allele].isdecimal() else None


def read_truth(path: Path, reference: Path | None = None) -> pd.DataFrame:
    """The variants of a VCF that no filter rejects, as a table of SITE."""
    passing = [
        site for site, _, row in variants(path, reference) if row.get("FILTER", ".") in ("PASS", ".", "")
    ]
    return (
        pd.DataFrame(passing, columns=SITE).astype({"position": "int64"}).drop_duplicates(ignore_index=True)
    )


def _common(contig: str) -> str:
    return chromosome_name(contig) or contig


def within(sites: pd.DataFrame, bed: Path) -> pd.DataFrame:
    """The sites in a BED file's regions, with or without `chr` in either."""
    return sites[inside(sites.assign(contig=common_names(sites)), read_bed(bed, name=_common))]


def common_names(sites: pd.DataFrame) -> pd.Series:
    """The sites' contigs, named alike whichever naming they came in."""
    return sites["contig"].map({name: _common(name) for name in sites["contig"].unique()})


def among(sites: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Which sites are also in `others`, with or without `chr` in either."""

    def keys(table: pd.DataFrame) -> list[tuple[object, ...]]:
        return list(zip(common_names(table), *(table[name] for name in SITE[1:]), strict=True))

    known = set(keys(others))
    return np.array([key in known for key in keys(sites)], bool)


def is_indel(sites: pd.DataFrame) -> np.ndarray:
    return np.array([len(ref) != len(alt) for ref, alt in zip(sites["ref"], sites["alt"], strict=True)], bool)


def scores(right: int, called: int, true: int) -> dict[str, float]:
    """Precision, recall and F1, each 0 where it is undefined."""
    return {
        "true calls": right,
        "false calls": called - right,
        "missed": true - right,
        "precision": right / max(called, 1),
        "recall": right / max(true, 1),
        "f1": 2 * right / max(called + true, 1),
    }


def accuracy(calls: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """`scores` of the calls, with a row each for all variants, SNVs and indels."""
    right, indel, true_indel = among(calls, truth), is_indel(calls), is_indel(truth)
    rows = {"All": scores(int(right.sum()), len(calls), len(truth))}
    for kind, wanted in ("SNVs", False), ("Indels", True):
        called = indel == wanted
        rows[kind] = scores(int(right[called].sum()), int(called.sum()), int((true_indel == wanted).sum()))
    return pd.DataFrame.from_dict(rows, orient="index")


def curve(candidates: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    """Precision and recall at each `probability`. A true variant that is no candidate is never recalled."""
    ranked = candidates.sort_values("probability", ascending=False)
    right = np.cumsum(among(ranked, truth))
    points = {"precision": right / np.arange(1, len(right) + 1), "recall": right / max(len(truth), 1)}
    return ranked[["probability"]].assign(**points).drop_duplicates("probability", keep="last")

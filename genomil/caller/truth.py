"""Known variants from a VCF, in the form that calls have, and how well calls match them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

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
            if genome and (name := genome.name(contig)):
                contig, sequence = name, partial(genome.fetch, name)
                found = sequence(position - 1, position - 1 + len(ref))
                if found != ref and "N" not in found + ref:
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


def left_aligned(sites: pd.DataFrame, calls: pd.DataFrame) -> pd.DataFrame:
    """The sites, with each indel that is one of `calls` spelled as that is. It needs no reference."""
    repeats = calls[calls["slide"] > 0]
    spellings: dict[tuple[Any, ...], tuple[int, str, str]] = {}
    for (contig, position, ref, alt), slide in zip(_keys(repeats), repeats["slide"], strict=True):
        moved = max(ref, alt, key=len)[1:]
        for shift in range(1, slide + 1):
            anchor, moved = moved[0], moved[1:] + moved[0]
            alleles = (anchor + moved, anchor) if len(ref) > len(alt) else (anchor, anchor + moved)
            spellings[contig, position + shift, *alleles] = position, ref, alt
    keys = zip(sites["contig"], _keys(sites), strict=True)
    rows = [(contig, *spellings.get(key, key[1:])) for contig, key in keys]
    return pd.DataFrame(rows, columns=SITE).astype({"position": "int64"}).drop_duplicates(ignore_index=True)


def off_contigs(sites: pd.DataFrame, contigs: Iterable[str]) -> pd.DataFrame:
    """The sites on none of these contigs."""
    return sites[~common_names(sites).isin(set(map(common_name, contigs)))]


def common_name(contig: str) -> str:
    return chromosome_name(contig) or contig


def within(sites: pd.DataFrame, bed: Path) -> pd.DataFrame:
    """The sites in a BED file's regions, with or without `chr` in either."""
    return sites[inside(sites.assign(contig=common_names(sites)), read_bed(bed, name=common_name))]


def common_names(sites: pd.DataFrame) -> pd.Series:
    """The sites' contigs, named alike whichever naming they came in."""
    return sites["contig"].map({name: common_name(name) for name in sites["contig"].unique()})


def _keys(sites: pd.DataFrame) -> list[tuple[Any, ...]]:
    return list(zip(common_names(sites), *(sites[name] for name in SITE[1:]), strict=True))


def among(sites: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Which sites are also in `others`, with or without `chr` in either."""
    known = set(_keys(others))
    return np.array([key in known for key in _keys(sites)], bool)


def is_indel(sites: pd.DataFrame) -> np.ndarray:
    ref, alt = (sites[name].astype(str).str.len().to_numpy() for name in ("ref", "alt"))
    return ref != alt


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

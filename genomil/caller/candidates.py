"""The tumor's alleles at each position, and the rules that make one a candidate."""

import numpy as np

from genomil.caller.error_counts import CLASSES, base_class
from genomil.caller.reads.jit import jit
from genomil.caller.reads.observations import (
    BASES,
    DELETION,
    REVERSE,
    UNKNOWN,
    PileupColumns,
    Window,
    indel_length,
)
from genomil.caller.recipe import Rules

INDEL_QUALITY = 35
"""An indel has no base quality of its own."""
MAX_USEFUL_QUALITY = 41
"""Summed qualities of overlapping mates overstate: both read the same molecule, errors included."""
_MAX_ALLELES = 64
_MAX_SLIDE = 64  # with the indel itself, within a window's margin

COUNTS = ["tumor_depth", "tumor_ref", "tumor_alt", "normal_depth", "normal_ref", "normal_alt"]
ALT_CLASSES, DEPTH_CLASSES = ([f"{what}{index}" for index in range(CLASSES)] for what in ("alt", "depth"))
"""The tumor's reads by `base_class`."""
ALLELE = np.dtype(
    [(name, "i8") for name in ("position", "base", "allele", "source", "reverse", *COUNTS)]
    + [("evidence", "f8"), ("classes", "i4", (2 * CLASSES,))]
)


@jit(inline="always")
def column(columns: PileupColumns, index: int, max_reads: int) -> np.ndarray:
    start = columns.starts[index]
    return columns.observations[start : min(columns.ends[index], start + max_reads)]


@jit()
def evidence(reads: np.ndarray, allele: int) -> float:
    """log10 likelihood ratio of `allele` at the fraction seen, against errors at the stated qualities."""
    count, errors = 0, 0.0
    for read in reads:
        if read.allele == allele:
            count += 1
            errors += (
                INDEL_QUALITY if allele > UNKNOWN else min(read.quality, MAX_USEFUL_QUALITY)
            ) / 10 + 0.477
    if count == 0:
        return 0.0
    fraction = count / len(reads)
    return max(
        0.0, errors + count * np.log10(fraction) + (len(reads) - count) * np.log10(1 - fraction + 1e-12)
    )


@jit()
def count_variants(reads: np.ndarray, base: int, found: np.ndarray) -> int:
    """Write each allele but the reference and its count into the rows of `found`. Returns how many."""
    size = 0
    for read in reads:
        if read.allele == base or read.allele == UNKNOWN:
            continue
        index = 0
        while index < size and found[index, 0] != read.allele:
            index += 1
        if index < size:
            found[index, 1] += 1
        elif size < len(found):
            found[size, 0], found[size, 1] = read.allele, 1
            size += 1
    return size


@jit()
def allele_scratch() -> np.ndarray:
    return np.empty((_MAX_ALLELES, 2), np.int64)


@jit(nogil=True)
def _tally(
    tumor: PileupColumns,
    normal: PileupColumns,
    positions: np.ndarray,
    bases: np.ndarray,
    least: int,
    most: int,
    into: np.ndarray,
) -> int:
    found, size = allele_scratch(), 0
    for index, position in enumerate(positions):
        base, reads, others = bases[position], column(tumor, index, most), column(normal, index, most)
        for variant in range(count_variants(reads, base, found)):
            allele, count = found[variant]
            if count < least:
                continue
            row = into[size]
            size += 1
            row.position, row.base, row.allele, row.evidence = position, base, allele, evidence(reads, allele)
            row.tumor_depth, row.tumor_alt, row.normal_depth = len(reads), count, len(others)
            for read in reads:
                row.tumor_ref += read.allele == base
                row.classes[CLASSES + base_class(read)] += 1
                if read.allele == allele:
                    row.classes[base_class(read)] += 1
                    row.source = read.source
                    row.reverse += read.flags & REVERSE
            for read in others:
                row.normal_ref += read.allele == base
                row.normal_alt += read.allele == allele
    return size


def alleles(
    window: Window, positions: np.ndarray, tumor: PileupColumns, normal: PileupColumns, rules: Rules
) -> np.ndarray:
    """Every allele that enough of the tumor's reads show at `positions`, as rows of ALLELE."""
    room = np.minimum(window.tumor.differences.take(positions, axis=0) // rules.min_reads, _MAX_ALLELES).sum()
    # Where the reference is N, each of the four bases is a variant that `differences` leaves out.
    rows = np.zeros(room + 4 * (window.bases[positions] == UNKNOWN).sum(), ALLELE)
    return rows[: _tally(tumor, normal, positions, window.bases, rules.min_reads, rules.max_reads, rows)]


def failures(rows: np.ndarray, rules: Rules) -> dict[str, np.ndarray]:
    """For each rule, in words that say what is wrong, the rows that break it."""
    count, depth, others = rows["tumor_alt"], rows["tumor_depth"], rows["normal_depth"]
    rarer_strand = np.minimum(rows["reverse"], count - rows["reverse"])
    unlike = others - rows["normal_ref"]
    return {
        "The reference base is not A, C, G or T": rows["base"] == UNKNOWN,
        f"The tumor has fewer than {rules.min_depth} usable reads": depth < rules.min_depth,
        f"The normal has fewer than {rules.min_depth} usable reads": others < rules.min_depth,
        f"Fewer than {rules.min_reads} of the tumor's reads show it": count < rules.min_reads,
        f"Less than {rules.min_fraction:.0%} of the tumor's reads show it": count / depth
        < rules.min_fraction,
        "Sequencing errors explain its reads about as well": rows["evidence"] < rules.min_evidence,
        f"Less than {rules.min_strand_fraction:.0%} of its reads are on one of the strands": (
            rarer_strand / count < rules.min_strand_fraction
        ),
        f"It is longer than {rules.max_indel} bases": indel_length(rows["allele"]) > rules.max_indel,
        "The normal's reads show it too": rows["normal_alt"] * depth
        > rules.max_normal_share * count * others,
        "Too many of the normal's reads differ from the reference": (
            (unlike > rules.max_normal_reads) | (unlike > rules.max_normal_fraction * others)
        ),
    }


def to_vcf_allele(window: Window, position: int, allele: int, source: int) -> tuple[int, str, str, int]:
    """Its 1-based position on the contig, REF, ALT, and how far right an indel could lie just as well."""
    base, start, length = BASES[window.bases[position]], window.start + position, indel_length(allele)
    if allele <= UNKNOWN:
        return start + 1, base, BASES[allele], 0
    deleted = allele & 7 == DELETION
    if deleted:
        moved = window.sequence(start + 1, start + 1 + length).ljust(length, "N")
    else:
        moved = window.tumor.inserted(source, length)
    after = start + 1 + (length if deleted else 0)
    last = start + slide(moved, window.sequence(after, after + _MAX_SLIDE))
    while start > 0 and base == moved[-1] != "N":
        start, moved = start - 1, base + moved[:-1]
        base = window.sequence(start, start + 1) or "N"
    longer = "".join(letter if letter in BASES else "N" for letter in base + moved)
    ref, alt = (longer, longer[0]) if deleted else (longer[0], longer)
    return start + 1, ref, alt, last - start


def slide(moved: str, after: str) -> int:
    """By how many of the bases that follow it an indel of these bases could move right."""
    unlike = (at for at, (a, b) in enumerate(zip(after, moved + after, strict=False)) if a != b or a == "N")
    return next(unlike, len(after))

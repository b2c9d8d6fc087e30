"""What the network sees of a candidate: a matrix of the positions around it, and a few facts of its own.

The matrix's first 52 rows are the paper's. Everything here can be had from `samtools mpileup -s` text as
well as from alignments, so that both give the same calls.
"""

from typing import NamedTuple

import numpy as np

from genomil.caller.candidates import MAX_USEFUL_QUALITY, allele_scratch, column, count_variants, evidence
from genomil.caller.reads.jit import jit
from genomil.caller.reads.observations import (
    DELETION,
    INDELS,
    INSERTION,
    MAX_QUALITY,
    READ_END,
    REVERSE,
    UNKNOWN,
    PileupColumns,
    Window,
    as_int,
    indel_length,
)

ALLELE_TYPES = "normal variant", "normal reference", "tumor variant", "tumor reference"
STATISTICS = "maximum", "minimum", "mean", "median", "upper quartile", "lower quartile"
PAPER_ROWS = 52
_SAMPLE_ROWS = "depth", "variant reads", "other alleles", "reads that end here", "strand share"
ROWS = (
    *(f"{kind}: share of reads" for kind in ALLELE_TYPES),
    *(
        f"{kind}: {what} quality, {how}"
        for what in ("mapping", "base")
        for kind in ALLELE_TYPES
        for how in STATISTICS
    ),
    *(f"{sample}: {what}" for sample in ("normal", "tumor") for what in _SAMPLE_ROWS),
)
FACTS = {
    "Variant reads in the tumor": ("evidence in the tumor", "allele fraction", "tumor against normal"),
    "Reads in the normal": ("evidence in the normal", "evidence against a germline allele"),
    "Strands and read ends": (
        "reads on the rarer strand",
        "strand bias",
        "reference on that strand",
        "at read ends",
    ),
    "Base quality": ("base quality less the reference's",),
    "Mapping quality": ("mapping quality less the reference's",),
    "Kind of variant": ("insertion", "deletion", "length", "transition", "neighbors like the variant"),
    "Repeats in the reference": ("homopolymer", "tandem repeat", "room to slide"),
    "Other differences nearby": tuple(
        f"{sample} {what} within {reach}"
        for reach in (12, 60)
        for sample in ("normal", "tumor")
        for what in ("mismatches", "minor alleles", "indels")
    ),
}
"""The candidate's own facts in order, under the headings by which a call is explained."""
FACT_COUNT = sum(map(len, FACTS.values()))
_REACH = 60


class Features(NamedTuple):
    """Qualities are on the Phred scale here: see `paper_matrix`."""

    matrix: np.ndarray  # (candidates, 2 × flank + 1, len(ROWS)), float16
    facts: np.ndarray  # (candidates, FACT_COUNT), float16

    def take(self, rows: np.ndarray | slice) -> "Features":
        return Features(self.matrix[rows], self.facts[rows])

    def narrow(self, flank: int) -> "Features":
        center = self.matrix.shape[1] // 2
        return Features(self.matrix[:, center - flank : center + flank + 1], self.facts)


def join(parts: list[Features], flank: int) -> Features:
    none = np.empty((0, 2 * flank + 1, len(ROWS)), np.float16), np.empty((0, FACT_COUNT), np.float16)
    return Features(*(np.concatenate(arrays) for arrays in zip(none, *parts, strict=True)))


def paper_matrix(matrix: np.ndarray) -> np.ndarray:
    """The paper's L × 52 input: shares of the depth, and qualities as error probabilities (0 if no reads)."""
    counts, phred = matrix[..., :4].astype(np.float32), matrix[..., 4:PAPER_ROWS].astype(np.float32)
    return np.concatenate([counts, np.where(phred > 0, 10 ** (-phred / 10), 0)], axis=-1)


@jit()
def _summarize(histogram: np.ndarray, count: int, into: np.ndarray) -> None:
    """STATISTICS of the counted qualities, interpolated as NumPy does. Leaves the histogram empty."""
    ranks = 0.5 * (count - 1), 0.75 * (count - 1), 0.25 * (count - 1)
    seen = total = 0
    for quality in range(len(histogram)):
        here = histogram[quality]
        if here == 0:
            continue
        if seen == 0:
            into[1] = quality
        for index in range(3):
            # The share of the unit interval from the rank on that this quality's reads take up.
            into[3 + index] += quality * max(
                0.0, min(ranks[index] + 1, seen + here) - max(ranks[index], seen)
            )
        histogram[quality], seen, total = 0, seen + here, total + here * quality
        if seen == count:
            into[0], into[2] = quality, total / count
            break


@jit()
def _describe(
    reads: np.ndarray,
    base: int,
    variant: int,
    strand: int,
    sample: int,
    scratch: np.ndarray,
    into: np.ndarray,
) -> None:
    """One sample's rows at one position. `sample` is 0 for the normal and 1 for the tumor."""
    variants = references = ends = stranded = 0
    for read in reads:
        ends += read.flags & READ_END > 0
        stranded += read.flags & REVERSE == strand
        if read.allele == base or read.allele == variant:
            kind = as_int(read.allele == base)
            variants, references = variants + 1 - kind, references + kind
            scratch[kind, 0, read.mapping] += 1
            scratch[kind, 1, read.quality] += 1
    depth = max(len(reads), 1)
    for kind, count in enumerate((variants, references)):
        row = 2 * sample + kind
        into[row] = count / depth
        for which in range(2 if count else 0):
            _summarize(scratch[kind, which], count, into[4 + 24 * which + 6 * row :])
    more = into[PAPER_ROWS + len(_SAMPLE_ROWS) * sample :]
    more[0], more[1] = np.log1p(len(reads)), np.log1p(variants)
    more[2] = (len(reads) - variants - references) / depth
    more[3], more[4] = ends / depth, stranded / depth


@jit()
def _commonest(reads: np.ndarray, base: int, found: np.ndarray) -> int:
    size = count_variants(reads, base, found)
    variant, most = -1, 0
    for index in range(size):
        if found[index, 1] > most:
            variant, most = found[index, 0], found[index, 1]
    return variant


@jit()
def _log_likelihood(count: float, total: float, fraction: float) -> float:
    return count * np.log(fraction + 1e-9) + (total - count) * np.log(1 - fraction + 1e-9)


@jit()
def _contrast(count: float, total: float, other: float, other_total: float) -> float:
    """Log-likelihood gained by giving two sets of reads a fraction each instead of one in common."""
    apart = _log_likelihood(count, total, count / max(total, 1))
    apart += _log_likelihood(other, other_total, other / max(other_total, 1))
    both = total + other_total
    return max(0.0, apart - _log_likelihood(count + other, both, (count + other) / max(both, 1)))


@jit()
def _periodic(bases: np.ndarray, at: int, period: int) -> int:
    """How many bases around `at` are the same as the base `period` further on."""
    left = right = 0
    while right < _REACH and bases[at + right] == bases[at + right + period] != UNKNOWN:
        right += 1
    while left < _REACH and bases[at - left - 1] == bases[at - left - 1 + period] != UNKNOWN:
        left += 1
    return left + right


@jit()
def _sequence_facts(bases: np.ndarray, at: int, allele: int, into: np.ndarray) -> None:
    length = indel_length(allele)
    into[0], into[1], into[2] = allele & 7 == INSERTION, allele & 7 == DELETION, np.log1p(length)
    if allele < UNKNOWN:
        into[3] = allele ^ bases[at] == 2
        into[4] = (bases[at - 1] == allele) + (bases[at + 1] == allele)
    for period in range(1, 7):
        span = max(_periodic(bases, at - period, period), _periodic(bases, at + 1, period))
        into[5 + (period > 1)] = max(into[5 + (period > 1)], np.log1p(span))
    if 0 < length <= _REACH:
        into[7] = np.log1p(_periodic(bases, at + 1, length))


@jit()
def _nearby_facts(differences: np.ndarray, at: int, reach: int, depth: int, into: np.ndarray) -> None:
    """Stray mismatches, positions with an allele too rare to be inherited, and indels."""
    mismatches = minor = indels = 0
    for position in range(at - reach, at + reach + 1):
        indels += differences[position, INDELS] * (position != at)
        # The next bases may be the rest of a doublet or a triplet, which the matrix shows.
        for base in range(4 if abs(position - at) > 2 else 0):
            count = differences[position, base]
            if count < 0.3 * depth:
                mismatches += count
                minor += count >= max(2, 0.03 * depth)
    depth = max(depth, 1)
    into[0], into[1], into[2] = (
        np.log1p(40 * mismatches / depth),
        np.log1p(minor),
        np.log1p(40 * indels / depth),
    )


@jit()
def _read_facts(tumor: np.ndarray, normal: np.ndarray, row: np.record, strand: int, into: np.ndarray) -> None:
    count, allele = row.tumor_alt, row.allele
    sums = np.zeros((2, 5))  # variant and other reads: all, on the strand, at an end, and both qualities
    for read in tumor:
        kind = as_int(read.allele != allele)
        sums[kind, 0] += 1
        sums[kind, 1] += read.flags & REVERSE == strand
        sums[kind, 2] += read.flags & READ_END > 0
        sums[kind, 3] += min(read.quality, MAX_USEFUL_QUALITY)
        sums[kind, 4] += min(read.mapping, 60)
    into[0], into[1] = np.log1p(row.evidence), np.log(count / len(tumor))
    into[2] = np.log1p(_contrast(count, len(tumor), row.normal_alt, len(normal)))
    into[3] = np.log1p(evidence(normal, allele))
    unlike_germline = _log_likelihood(row.normal_alt, len(normal), 0.02) + len(normal) * np.log(2)
    into[4] = min(max(unlike_germline, -10), 25)
    into[5] = np.log1p(count - sums[0, 1])
    into[6] = np.log1p(_contrast(sums[0, 1], count, sums[1, 1], sums[1, 0]))
    into[7], into[8] = (sums[1, 1] + 1) / (sums[1, 0] + 2), sums[0, 2] / count
    if sums[1, 0]:
        into[9] = sums[0, 3] / count - sums[1, 3] / sums[1, 0]
        into[10] = sums[0, 4] / count - sums[1, 4] / sums[1, 0]


@jit(nogil=True)
def _fill(
    rows: np.ndarray,
    firsts: np.ndarray,
    samples: tuple[PileupColumns, PileupColumns],
    differences: tuple[np.ndarray, np.ndarray],
    bases: np.ndarray,
    max_reads: int,
    matrix: np.ndarray,
    facts: np.ndarray,
) -> None:
    flank = matrix.shape[1] // 2
    found, scratch = allele_scratch(), np.zeros((2, 2, MAX_QUALITY + 1), np.int32)
    for index, row in enumerate(rows):
        # Strands are told apart as the variant's commoner one and the other, never as forward and reverse.
        strand = REVERSE * as_int(2 * row.reverse > row.tumor_alt)
        for site in range(2 * flank + 1):
            base, variant = as_int(bases[row.position + site - flank]), row.allele
            normal = column(samples[0], firsts[index] + site, max_reads)
            tumor = column(samples[1], firsts[index] + site, max_reads)
            if site == flank:
                _read_facts(tumor, normal, row, strand, facts[index])
            else:
                variant = _commonest(tumor, base, found)
                variant = _commonest(normal, base, found) if variant < 0 else variant
            for sample, reads in enumerate((normal, tumor)):
                _describe(reads, base, variant, strand, sample, scratch, matrix[index, site])
        _sequence_facts(bases, row.position, row.allele, facts[index, 11:])
        for part in range(4):
            depth = row.tumor_depth if part % 2 else row.normal_depth
            reach = 12 if part < 2 else _REACH
            _nearby_facts(differences[part % 2], row.position, reach, depth, facts[index, 19 + 3 * part :])


def extract(window: Window, rows: np.ndarray, *, flank: int, max_reads: int) -> Features:
    """The features of alleles from `candidates.alleles`."""
    near = np.zeros(len(window.bases), bool)
    near[rows["position"][:, None] + np.arange(-flank, flank + 1)] = True
    positions = np.flatnonzero(near)
    matrix = np.zeros((len(rows), 2 * flank + 1, len(ROWS)), np.float32)
    facts = np.zeros((len(rows), FACT_COUNT), np.float32)
    _fill(
        rows,
        np.searchsorted(positions, rows["position"] - flank),
        (window.normal.columns(positions), window.tumor.columns(positions)),
        (window.normal.differences, window.tumor.differences),
        window.bases,
        max_reads,
        matrix,
        facts,
    )
    return Features(matrix.astype(np.float16), facts.astype(np.float16))

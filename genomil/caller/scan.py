"""From windows of reads to candidates and their features. This is the work that runs in parallel."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil.caller import candidates, error_counts, features, pair_check
from genomil.caller.candidates import ALT_CLASSES, COUNTS, DEPTH_CLASSES
from genomil.caller.error_counts import ErrorCounts
from genomil.caller.features import Features
from genomil.caller.reads.observations import UNKNOWN, Window
from genomil.caller.recipe import Rules

STRIDE = 128
"""One position in this many is looked at to tell how much of the genome the pair covers."""
_OBSERVATIONS_AT_ONCE = 2**22


class Candidates(NamedTuple):
    table: pd.DataFrame  # SITE, as in a VCF; an indel's `slide`; COUNTS, ALT_CLASSES and DEPTH_CLASSES
    features: Features
    counts: Counter[str]  # see `pair_check`
    errors: ErrorCounts
    contigs: list[str]

    @property
    def megabases(self) -> float:
        return megabases(self.counts)


def megabases(counts: Counter[str]) -> float:
    """How much of the genome had enough reads in both samples to yield candidates."""
    return counts["covered"] * STRIDE / 1e6


def scan(windows: Iterable[Window], *, rules: Rules, flank: int) -> Candidates:
    """The candidates among the wanted positions of some windows."""
    sites: list[tuple[str, int, str, str, int]] = []
    kept, parts = [np.empty(0, candidates.ALLELE)], []
    counts: Counter[str] = Counter()
    errors, contigs = ErrorCounts.empty(), []
    for window in windows:
        rows = _candidates(window, rules, counts, errors)
        for batch in _batches(window, rows["position"], 2 * flank + 1):
            parts.append(features.extract(window, rows[batch], flank=flank, max_reads=rules.max_reads))
        sites += vcf_alleles(window, rows)
        kept.append(rows)
        contigs.append(window.contig)
    return Candidates(
        table(sites, np.concatenate(kept)), features.join(parts, flank), counts, errors, contigs
    )


def vcf_alleles(window: Window, rows: np.ndarray) -> list[tuple[str, int, str, str, int]]:
    return [
        (window.contig, *candidates.to_vcf_allele(window, *row))
        for row in rows[["position", "allele", "source"]].tolist()
    ]


def table(sites: list[tuple[str, int, str, str, int]], rows: np.ndarray) -> pd.DataFrame:
    kinds = {"contig": str, "position": "int64", "ref": str, "alt": str, "slide": "int64"}
    counts = {column: rows[column] for column in COUNTS}
    classes = pd.DataFrame(rows["classes"], columns=[*ALT_CLASSES, *DEPTH_CLASSES])
    return pd.DataFrame(sites, columns=list(kinds)).astype(kinds).assign(**counts).join(classes)


def _candidates(window: Window, rules: Rules, counts: Counter[str], errors: ErrorCounts) -> np.ndarray:
    worth = np.zeros(len(window.bases), bool)
    worth[-window.start % error_counts.STRIDE :: error_counts.STRIDE] = True
    for sample, least in (window.tumor, rules.min_reads), (window.normal, pair_check.MIN_READS):
        worth[np.flatnonzero(sample.differences.ravel() >= least) // sample.differences.shape[1]] = True
    everywhere = np.flatnonzero(worth & window.wanted & (window.bases != UNKNOWN))
    kept = [np.empty(0, candidates.ALLELE)]
    for batch in _batches(window, everywhere, 1):
        positions = everywhere[batch]
        tumor, normal = window.tumor.columns(positions), window.normal.columns(positions)
        rows = candidates.alleles(window, positions, tumor, normal, rules)
        kept.append(rows[~np.any(list(candidates.failures(rows, rules).values()), axis=0)])
        depths = tumor.ends - tumor.starts, normal.ends - normal.starts
        counts.update(pair_check.tally(window, positions, *depths))
        deep = np.minimum(*depths) >= rules.min_depth
        covered, sampled = (
            deep & ((window.start + positions) % it == 0) for it in (STRIDE, error_counts.STRIDE)
        )
        differences = window.tumor.differences, window.normal.differences
        error_counts.count_errors((tumor, normal), differences, positions, window.bases, sampled, errors)
        unlike = 2 * window.normal.differences[positions[covered], :UNKNOWN].sum(axis=1) > depths[1][covered]
        counts.update({"covered": len(unlike), "off reference": int(unlike.sum())})
    return np.concatenate(kept)


def _batches(window: Window, positions: np.ndarray, width: int) -> Iterator[slice]:
    """Runs of positions whose columns fit in memory, however deep the reads lie."""
    load = np.cumsum(window.tumor.coverage[positions] + window.normal.coverage[positions]) * width
    edges = np.flatnonzero(np.diff(load // _OBSERVATIONS_AT_ONCE, prepend=-1)).tolist()
    return map(slice, edges, [*edges[1:], len(positions)])

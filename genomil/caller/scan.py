"""From windows of reads to candidates and their features. This is the work that runs in parallel."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil.caller import candidates, features, pair_check
from genomil.caller.candidates import COUNTS
from genomil.caller.features import Features
from genomil.caller.reads.observations import UNKNOWN, Window
from genomil.caller.recipe import Rules
from genomil.caller.truth import SITE

STRIDE = 128
"""One position in this many is looked at to tell how much of the genome the pair covers."""
_OBSERVATIONS_AT_ONCE = 2**22


class Candidates(NamedTuple):
    table: pd.DataFrame  # SITE, as in a VCF, and COUNTS
    features: Features
    counts: Counter[str]  # see `pair_check`
    contigs: list[str]

    @property
    def megabases(self) -> float:
        return megabases(self.counts)


def megabases(counts: Counter[str]) -> float:
    """How much of the genome had enough reads in both samples to yield candidates."""
    return counts["covered"] * STRIDE / 1e6


def scan(windows: Iterable[Window], *, rules: Rules, flank: int) -> Candidates:
    """The candidates among the wanted positions of some windows."""
    sites: list[tuple[str, int, str, str]] = []
    kept, parts = [np.empty(0, candidates.ALLELE)], []
    counts: Counter[str] = Counter()
    contigs = []
    for window in windows:
        rows = _candidates(window, rules, counts)
        for batch in _batches(window, rows["position"], 2 * flank + 1):
            parts.append(features.extract(window, rows[batch], flank=flank, max_reads=rules.max_reads))
        sites += name(window, rows)
        kept.append(rows)
        contigs.append(window.contig)
    return Candidates(table(sites, np.concatenate(kept)), features.join(parts, flank), counts, contigs)


def name(window: Window, rows: np.ndarray) -> list[tuple[str, int, str, str]]:
    return [
        (window.contig, *candidates.to_vcf_allele(window, *row))
        for row in rows[["position", "allele", "source"]].tolist()
    ]


def table(sites: list[tuple[str, int, str, str]], rows: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame(sites, columns=SITE).astype(
        {"contig": str, "position": "int64", "ref": str, "alt": str}
    )
    return frame.assign(**{column: rows[column] for column in COUNTS})


def _candidates(window: Window, rules: Rules, counts: Counter[str]) -> np.ndarray:
    worth = np.zeros(len(window.bases), bool)
    worth[-window.start % STRIDE :: STRIDE] = True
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
        covered = ((window.start + positions) % STRIDE == 0) & (np.minimum(*depths) >= rules.min_depth)
        unlike = 2 * window.normal.differences[positions, :UNKNOWN].sum(axis=1) > depths[1]
        counts.update({"covered": int(covered.sum()), "off reference": int((covered & unlike).sum())})
    return np.concatenate(kept)


def _batches(window: Window, positions: np.ndarray, width: int) -> Iterator[slice]:
    """Runs of positions whose columns fit in memory, however deep the reads lie."""
    load = np.cumsum(window.tumor.coverage[positions] + window.normal.coverage[positions]) * width
    edges = np.flatnonzero(np.diff(load // _OBSERVATIONS_AT_ONCE, prepend=-1)).tolist()
    return map(slice, edges, [*edges[1:], len(positions)])

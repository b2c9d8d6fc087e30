"""One row per mutation, in one order: repeated rows go, and adjacent SNVs become one."""

import numpy as np
import pandas as pd

from genomil.genome.models import genome_wide
from genomil.mutations.alleles import lengths
from genomil.mutations.cells import series
from genomil.mutations.consequences import SEVERITY

_COUNTS = ["ref_count", "alt_count", "vaf"]


def _sites(table: pd.DataFrame) -> np.ndarray:
    chromosome = table["sample"].cat.codes.to_numpy(np.int64) * 32 + table.chrom.cat.codes.to_numpy()
    return genome_wide(chromosome, table.start.to_numpy())


def distinct(table: pd.DataFrame) -> pd.DataFrame:
    """Sorted. Of a mutation's rows, one per transcript perhaps, the one with the worst consequence stays."""
    site = _sites(table)
    order = np.argsort(site, kind="stable")
    same = np.diff(site[order]) == 0
    crowded = np.flatnonzero(np.r_[same, False] | np.r_[False, same])
    if len(crowded):
        rows = table.take(order[crowded])
        rows = rows.assign(
            _site=site[order[crowded]],
            _row=order[crowded],
            _severity=SEVERITY[rows.consequence],
            _bare=(rows.protein_change == "").astype(int) + (rows.five == "") + rows.vaf.isna(),
        )
        # Every column breaks ties, so that the order of the file's rows decides nothing.
        first = ["_site", "ref", "alt", "_severity", "_bare"]
        rows = rows.sort_values(
            first + [name for name in table if name not in (*first, "sample", "chrom", "start")]
        )
        order[crowded] = np.where(rows.duplicated(first[:3]), -1, rows["_row"])
        order = order[order >= 0]
    return table.take(order).reset_index(drop=True)


def _agree(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The ATGC paper's rule, on rows of ref count, alt count and allele fraction.

    Each count is within 5 reads or 5% of the pair's mean, or each fraction within 0.05 of it. What is not
    known cannot disagree.
    """
    gap, mean = np.abs(first - second) / 2, (first + second) / 2
    counted = ~np.isnan(gap[:, :2]).all(axis=1)
    near = ~(gap[:, :2] >= 5).any(axis=1) | ~((gap[:, :2] >= 0.05 * mean[:, :2]) & (gap[:, :2] > 0)).any(
        axis=1
    )
    return np.where(counted, near | (gap[:, 2] < 0.05), ~(gap[:, 2] >= 0.05))


def merge_adjacent(table: pd.DataFrame) -> pd.DataFrame:
    """Runs of SNVs in a table that `distinct` has sorted. A site with two mutations joins no run."""
    site = _sites(table)
    step = np.diff(site)
    alone = np.r_[True, step != 0] & np.r_[step != 0, True] if len(table) else np.zeros(0, bool)
    snv = alone & (lengths(table.ref) == 1) & (lengths(table.alt) == 1)
    left = np.flatnonzero((step == 1) & snv[:-1] & snv[1:])
    counts = table[_COUNTS].to_numpy()
    left = left[_agree(counts[left], counts[left + 1])]
    if not len(left):
        return table
    members = np.union1d(left, left + 1)
    starts = np.flatnonzero(~np.isin(members, left + 1))
    ends = np.r_[starts[1:], len(members)]
    heads = members[starts]

    def joined(name: str) -> pd.Series:
        bases = "".join(table[name].take(members).tolist())
        return series([bases[start:end] for start, end in zip(starts, ends, strict=True)])

    run = np.repeat(np.arange(len(starts)), ends - starts)
    means = pd.DataFrame(counts[members], columns=_COUNTS).groupby(run).mean()
    worst = np.minimum.reduceat(SEVERITY[table.consequence.to_numpy()[members]], starts)
    merged = {
        "ref": joined("ref"),
        "alt": joined("alt"),
        "three": table.three.take(members[ends - 1]),
        # Each SNV's own change of amino acid is not that of the whole.
        "protein_change": series([""] * len(heads)),
        "consequence": pd.Series(np.argsort(SEVERITY)[worst], dtype=np.int8),
    } | {name: means[name] for name in _COUNTS}
    rows = np.delete(np.arange(len(table)), left + 1)
    source = np.arange(len(table))
    source[heads] = len(table) + np.arange(len(heads))
    columns = {
        name: pd.concat([column, merged[name]]).array.take(source[rows])
        if name in merged
        else column.array.take(rows)
        for name, column in table.items()
    }
    return pd.DataFrame(columns, copy=False)

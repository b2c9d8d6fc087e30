"""One row per mutation, in one order: repeated rows go, and adjacent SNVs become one."""

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from genomil.core.threads import each
from genomil.genome.models import genome_wide
from genomil.io.consequences import SEVERITY
from genomil.io.strings import series
from genomil.mutations.alleles import lengths

_COUNTS = ["ref_count", "alt_count", "vaf"]


def _sites(table: pd.DataFrame) -> np.ndarray:
    chromosome = table["sample"].cat.codes.to_numpy(np.int64) * 32 + table.chrom.cat.codes.to_numpy()
    return genome_wide(chromosome, table.start.to_numpy())


def _rows(table: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    columns = each(lambda column: column.take(rows), [it.array for _, it in table.items()], rows=len(rows))
    return pd.DataFrame(dict(zip(table, columns, strict=True)), copy=False)


def distinct(table: pd.DataFrame) -> np.ndarray:
    """The rows to keep, in order. Of a mutation's rows, one per transcript perhaps, the worst stays."""
    site = _sites(table)
    order = np.argsort(site, kind="stable")
    same = np.diff(site[order]) == 0
    crowded = np.flatnonzero(np.r_[same, False] | np.r_[False, same])
    if len(crowded):
        rows = _rows(table, order[crowded])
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
    return order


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


def _merged(table: pd.DataFrame, members: np.ndarray, starts: np.ndarray) -> pd.DataFrame:
    """One row for each run of `members`, which begin at `starts`."""
    rows, ends = _rows(table, members), np.r_[starts[1:], len(members)]

    def joined(name: str) -> ExtensionArray:
        bases = "".join(rows[name].tolist())
        return series([bases[start:end] for start, end in zip(starts, ends, strict=True)]).array

    worst = np.minimum.reduceat(SEVERITY[rows.consequence], starts)
    return _rows(rows, starts).assign(
        ref=joined("ref"),
        alt=joined("alt"),
        three=rows.three.array.take(ends - 1),
        # Each SNV's own change of amino acid is not that of the whole.
        protein_change="",
        consequence=np.argsort(SEVERITY)[worst].astype(np.int8),
        **rows[_COUNTS].groupby(np.repeat(np.arange(len(starts)), ends - starts)).mean(),
    )


def merge_adjacent(table: pd.DataFrame, order: np.ndarray) -> pd.DataFrame:
    """The rows that `distinct` gave, with each run of SNVs as one. A site with two mutations joins no run."""
    step = np.diff(_sites(table)[order], prepend=-2, append=-2)
    left = np.flatnonzero((step[1:-1] == 1) & (step[:-2] != 0) & (step[2:] != 0))
    first, second = (_rows(table[["ref", "alt", *_COUNTS]], order[rows]) for rows in (left, left + 1))
    snvs = np.all([lengths(side[name]) == 1 for side in (first, second) for name in ("ref", "alt")], axis=0)
    left = left[snvs & _agree(first[_COUNTS].to_numpy(), second[_COUNTS].to_numpy())]
    if len(left):
        members = np.union1d(left, left + 1)
        starts = np.flatnonzero(~np.isin(members, left + 1))
        merged = _merged(table, order[members], starts)
        order = order.copy()
        order[members[starts]] = len(table) + np.arange(len(starts))
        table, order = pd.concat([table, merged], ignore_index=True), np.delete(order, left + 1)
    return _rows(table, order)

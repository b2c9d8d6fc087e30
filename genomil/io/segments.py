"""Copy number by segment: SEG files, CNVkit's .cns, and the tables of PURPLE, FACETS and their like."""

import re

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.spelling import key
from genomil.io.event_columns import Columns, is_known, load_columns, stated_build
from genomil.io.event_rows import SEGMENT, SEGMENTS, EventRows
from genomil.io.strings import decimals, whole_numbers
from genomil.io.table import RawTable

_MOST_OF_A_GENOME = 2 * 10**9


def holds_segments(table: RawTable, columns: Columns) -> bool:
    valued = "log2" in columns or "copies" in columns or {"major", "minor"} <= set(columns)
    if not valued or not {"chrom", "start", "end"} <= set(columns):
        return False
    if "gene" not in columns:
        return True
    # CNVkit lists each segment's genes beside its ratio. One gene beside a call or copies is a gene's call.
    listed = any(re.search("[,;]", row[columns["gene"]]) for row in table.head)
    return "log2" in columns and (listed or "call" not in columns)


def with_seg_sample(table: RawTable, columns: Columns) -> Columns:
    """A SEG file's first column is the sample, whatever it is called. Row numbers are none."""
    first = [row[0] for row in table.head]
    numbers = len(first) > 1 and len(set(first)) == len(first) and all(map(str.isdigit, first))
    if columns["chrom"] == 1 and not is_known(table.columns[0]) and not numbers:
        return {"sample": 0} | columns
    keys = list(map(key, table.columns))
    return {"sample": keys.index("id")} | columns if "id" in keys[1:] else columns


def _typical(sample: np.ndarray, length: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the median over its tumor's bases; NaN where its segments cover too little to tell."""
    rows = pd.DataFrame({"sample": sample, "length": length, "value": values}).dropna().sort_values("value")
    lengths = rows.groupby("sample").length
    total = lengths.transform("sum")
    upper = rows[(2 * lengths.cumsum() >= total) & (total >= _MOST_OF_A_GENOME)]
    return upper.groupby("sample").value.first().reindex(sample).to_numpy()


def log2_of_copies(sample: np.ndarray, length: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """A ratio compares with the tumor's own ploidy, so a doubled genome is flat."""
    ploidy = np.nan_to_num(_typical(sample, length, copies), nan=2).round().clip(min=1)
    return np.log2(copies.clip(min=1e-3) / ploidy)


def _log2(sample: np.ndarray, length: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Some programs write plain ratios or copies as a SEG's mean: none below 0, and most at 1 or more."""
    signed = np.bincount(sample, values < 0) > 0
    if signed.all():
        return values
    plain = ~signed[sample] & (_typical(sample, length, values) > 0.7)
    return np.where(plain, log2_of_copies(sample, length, values), values)


def read_segments(table: RawTable, columns: Columns) -> EventRows:
    value = next(fields for fields in (["log2"], ["copies"], ["major", "minor"]) if fields[0] in columns)
    text = load_columns(table, columns, "sample", "chrom", "start", "end", "build", *value)
    start, end = whole_numbers(text["start"]), whole_numbers(text["end"])
    sample = text["sample"].factorize()[0] if "sample" in text else np.zeros(len(start), int)
    values = np.sum([decimals(text[field]) for field in value], axis=0)
    words = text[value[0]][np.isnan(values) & (end >= start)].unique().tolist()
    if odd := [word for word in words if re.search(r"\d", word) and not word.startswith("#")]:
        raise InputError(
            f"{table.file} has segments whose value is no plain number, such as {listing(odd, 3)}."
        )
    log2 = (_log2 if value == ["log2"] else log2_of_copies)(sample, end - start, values)
    # CNVkit, whose segments list their genes, counts from 0.
    rows = {"kind": SEGMENT, "start": start + ("gene" in columns), "end": end, "log2": log2}
    rows |= {field: text[field] for field in ("sample", "chrom") if field in text}
    frame = pd.DataFrame(rows, copy=False)
    return EventRows(table.file, frame, (SEGMENTS,), skipped=table.skipped, stated_build=stated_build(text))

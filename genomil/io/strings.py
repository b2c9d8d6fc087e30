"""Whole columns of text at once: words, numbers and parts of cells."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from genomil.io.pooled import FileRows

BLANKS = frozenset(
    {"", ".", "-", "?", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "unknown", "__unknown__"}
)
_TEXT = pd.api.types.pandas_dtype("str")
_GROUPED = r"[1-9]\d{0,2}(?:[,.'’ ]\d{3})+"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$"


def shared_start(first: str, *others: str) -> str:
    differ = (
        index for index, letters in enumerate(zip(first, *others, strict=False)) if len(set(letters)) > 1
    )
    return first[: next(differ, min(map(len, (first, *others))))]


def arrow(column: pd.Series) -> pa.Array:
    cells = pa.array(column.array, pa.large_string())
    return cells if isinstance(cells, pa.Array) else cells.combine_chunks()


def within(cells: pa.Array | pa.ChunkedArray, low: str, high: str) -> bool:
    """Whether every character is between two ASCII ones: a far quicker test than any on the cells."""
    for chunk in getattr(cells, "chunks", [cells]):
        data = np.frombuffer(chunk.buffers()[2] or b"", np.uint8)
        if len(data) and (data.min() < ord(low) or data.max() > ord(high)):
            return False
    return True


def text_array(cells: pa.Array | pa.ChunkedArray | Sequence[str]) -> ExtensionArray:
    if isinstance(cells, pa.Array | pa.ChunkedArray) and cells.type == pa.large_string():
        return pd.arrays.ArrowStringArray(cells, dtype=_TEXT)
    return pd.array(cells, _TEXT)


def series(cells: pa.Array | pa.ChunkedArray | Sequence[str]) -> pd.Series:
    return pd.Series(text_array(cells), copy=False)


def frame(columns: Mapping[Any, Any]) -> pd.DataFrame:
    """Of columns whose rows are in one order. Aligning their indexes takes most of a small table's time."""
    return pd.DataFrame(
        {name: it.array if isinstance(it, pd.Series) else it for name, it in columns.items()}, copy=False
    )


def distinct(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among the distinct ones, and those, in the order met."""
    cells = arrow(column).dictionary_encode()
    return cells.indices.fill_null(-1).to_numpy().astype(np.int64), cells.dictionary.to_pylist()


def per_value(column: pd.Series, function: Callable[[str], Any], dtype: Any) -> np.ndarray:
    """`function` of each cell, called once for each distinct one."""
    codes, values = distinct(column)
    return np.array(list(map(function, values)), dtype=dtype)[codes]


def rewritten(column: pd.Series, function: Callable[[str], str]) -> pd.Series:
    """Like `per_value`, from text to text."""
    codes, values = distinct(column)
    words = pa.array(list(map(function, values)), pa.large_string())
    return pd.Series(text_array(words.take(codes)), column.index, copy=False)


def _floats(text: pa.Array) -> np.ndarray:
    numbers = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False, writable=True)


def decimals(column: pd.Series) -> np.ndarray:
    """Numbers with a decimal point or comma; NaN for anything else."""
    text = arrow(column)
    if not within(text, "!", "~"):
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    return _floats(pc.replace_substring(text, ",", "."))


def fractions(column: pd.Series, files: FileRows | None = None, *, percent: bool = False) -> np.ndarray:
    """`0.35` or `35%`. Bare numbers are percentages too if one in their file is too large for a fraction."""
    text = arrow(column)
    signed = pc.ends_with(text, "%").to_numpy(zero_copy_only=False)
    values = decimals(series(pc.utf8_rtrim(text, "% \xa0")) if signed.any() else column)
    percent = percent or (files or FileRows([len(values)])).any((values > 1.5) & (values <= 100) & ~signed)
    return np.where(signed | percent, values / 100, values)


def whole_numbers(column: pd.Series) -> np.ndarray:
    """Counts and positions, also as `7577120.0` or `7,577,120`, as floats; NaN for anything else."""
    text = arrow(column)
    size = pc.binary_length(text).to_numpy()
    plain = (size > 0) & (size < 16)
    if not within(text, "0", "9"):
        plain &= pc.ascii_is_decimal(text).to_numpy(zero_copy_only=False)
    if plain.all():
        return text.cast(pa.int64()).to_numpy().astype(float)
    numbers = np.full(len(text), np.nan)
    numbers[plain] = text.filter(plain).cast(pa.int64()).to_numpy()
    odd = np.flatnonzero(~plain & (size > 0))
    if len(odd):
        text = pc.utf8_normalize(text.take(odd), "NFKC")
        grouped = pc.match_substring_regex(text, rf"^{_GROUPED}([.,]0{{1,2}})?$")
        digits = pc.replace_substring_regex(text, r"[.,]0{1,2}$|\D", "")
        found = _floats(pc.if_else(grouped, digits, pc.replace_substring(text, ",", ".")))
        found[~((found >= 0) & (found < 1e15) & (found == np.floor(found)))] = np.nan
        numbers[odd] = found
    return numbers


def parts(
    column: pd.Series, separator: str, splits: int | None = None
) -> Callable[[np.ndarray | int], pd.Series]:
    """Splits each cell, and gives a function from each cell's index to that part, or to the empty string."""
    lists = pc.split_pattern(arrow(column), separator, max_splits=splits)
    offsets = lists.offsets.to_numpy()

    def part(index: np.ndarray | int) -> pd.Series:
        place = offsets[:-1] + index
        absent = (place < offsets[:-1]) | (place >= offsets[1:])
        return series(lists.values.take(pa.array(place, mask=absent)).fill_null(""))

    return part


def captured(column: pd.Series, pattern: str) -> pd.Series:
    """The group named `it` at the first match in each cell, or the empty string."""
    return series(pc.struct_field(pc.extract_regex(arrow(column), pattern), "it").fill_null(""))


def substrings(text: pa.Array, start: np.ndarray | int, stop: np.ndarray | int) -> pa.Array:
    """`cell[start:stop]` with bounds of each cell's own, clipped to it. They count bytes."""
    if not len(text):
        return text
    offsets = np.frombuffer(text.buffers()[1], np.int64)[text.offset : text.offset + len(text) + 1]
    first = (offsets[:-1] + start).clip(offsets[:-1], offsets[1:])
    last = (offsets[:-1] + stop).clip(first, offsets[1:])
    # The same bytes cut at both ends of each span: every other piece is wanted, and the rest are gaps.
    cuts = pa.py_buffer(np.column_stack([first, last]).ravel())
    pieces = pa.Array.from_buffers(pa.large_string(), 2 * len(first) - 1, [None, cuts, text.buffers()[2]])
    return pieces.take(np.arange(0, len(pieces), 2))

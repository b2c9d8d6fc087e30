"""Tables and file names on their way out, with users' text kept inert."""

import hashlib
import io
import re
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genomil.core.output import atomic_write

_ROWS_AT_ONCE = 100_000
_FORMULA = r"^[\s\x{feff}]*[=+@-]"
_HARMLESS = r"^([+-]|-(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)$"
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def _inert(text: pa.Array) -> pa.Array:
    """Text that stays in its cell, and that a spreadsheet shows instead of running it."""
    if not pc.any(pc.match_substring_regex(text, rf'{_FORMULA}.|["\x00-\x1f]')).as_py():
        return text
    text = pc.replace_substring_regex(text, r"[\x00-\x1f]", " ")
    runs = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS))
    text = pc.if_else(runs, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring(text, '"'), quoted, text)


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype == object:
        column = column.astype(str)
    values = pa.table({"cells": pa.array(column, from_pandas=True)})["cells"].combine_chunks()
    text = values.cast(pa.string())
    plain = pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
    return (text if plain else _inert(text)).fill_null("")


def _lines(cells: list[pa.Array]) -> pa.Buffer:
    lines = pc.binary_join_element_wise(*cells, "\t")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer()


def write_tsv(frame: pd.DataFrame, target: Path | BinaryIO, *, header: bool = True) -> None:
    """Write a table, without its index, to a binary stream or to a file that appears only when whole.

    Missing values are empty, and booleans are `true` and `false`. Text that a spreadsheet would run gets a
    leading apostrophe. With `header=False`, the rows can follow those of an earlier call.
    """
    if isinstance(target, Path):
        with atomic_write(target) as draft, draft.open("wb") as file:
            write_tsv(frame, file, header=header)
        return
    if header:
        names = _inert(pa.array([str(name) for name in frame.columns], pa.string()))
        target.write("\t".join(names.to_pylist()).encode() + b"\n")
    for start in range(0, len(frame) if len(frame.columns) else 0, _ROWS_AT_ONCE):
        rows = frame.iloc[start : start + _ROWS_AT_ONCE]
        target.write(_lines([_cells(column) for _, column in rows.items()]))
        target.write(b"\n")


def to_tsv(frame: pd.DataFrame) -> bytes:
    """The bytes that `write_tsv` writes."""
    buffer = io.BytesIO()
    write_tsv(frame, buffer)
    return buffer.getvalue()


def safe_name(name: str) -> str:
    """A file stem that every system accepts. Different names can give the same one."""
    encoding = sys.getfilesystemencoding()
    letters = unicodedata.normalize("NFKC", name).encode(encoding, "replace").decode(encoding)
    # `\w` would drop the vowel signs of Indic scripts, which Unicode counts as marks.
    kept = "".join(c if c in "._-" or unicodedata.category(c)[0] in "LMN" else " " for c in letters)
    stem = "_".join(kept.split()).encode()[:120].decode(errors="ignore").strip("._-") or "sample"
    return f"_{stem}" if _DEVICES.fullmatch(stem) else stem


def file_names(names: Iterable[str]) -> dict[str, str]:
    """A file stem for each name, which no other name gets in any run.

    A name that is safe as it stands is its own stem. Any other ends in `~` and its digest, as does one that
    differs from an earlier name only in letter case, which some systems ignore.
    """
    stems: dict[str, str] = {}
    taken: set[str] = set()
    for name in dict.fromkeys(names):
        stem = safe_name(name)
        if stem != name or stem.casefold() in taken:
            stem += "~" + hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()[:10]
        taken.add(stem.casefold())
        stems[name] = stem
    return stems

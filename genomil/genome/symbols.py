"""A gene's current HGNC symbol, from its retired symbols and aliases."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, lru_cache

import pyarrow as pa
import pyarrow.parquet as pq

from genomil.genome.models import FOLDER

# A spreadsheet takes SEPT9 for a date.
_SEPTIN = re.compile(r"0?(\d{1,2})-SEP")


@cache
def _table() -> tuple[pa.Array, pa.Array]:
    """Names in upper case and in order, and their symbols: empty where that is the name itself."""
    table = pq.ParquetFile(FOLDER / "symbols.parquet").read(use_threads=False)
    return table["name"].combine_chunks(), table["symbol"].combine_chunks()


@lru_cache(2**16)
def current_symbol(name: str) -> str:
    """`her2` is ERBB2 and `MLL2` is KMT2D. A name of no gene, or of several, is the empty string."""
    name = name.strip().upper()
    if date := _SEPTIN.fullmatch(name):
        name = f"SEPT{date[1]}"
    names, symbols = _table()
    row = bisect_left(names, name, key=lambda cell: cell.as_py())
    return symbols[row].as_py() or name if row < len(names) and names[row].as_py() == name else ""


def similar_symbols(name: str, among: Iterable[str]) -> list[str]:
    """Up to three symbols that a mistyped one may stand for, the likeliest first."""
    name, among = name.upper(), list(among)
    reordered = [symbol for symbol in among if len(symbol) == len(name) and sorted(symbol) == sorted(name)]
    return list(dict.fromkeys([*reordered, *get_close_matches(name, among, cutoff=0.7)]))[:3]

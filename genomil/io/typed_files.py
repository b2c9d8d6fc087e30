"""Files of named alterations with no positions: typed text, and sheets of genes and protein changes."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.genome.symbols import current_symbol
from genomil.io import consequences, delimited
from genomil.io.sources import Content, peek, unpacked
from genomil.io.strings import BLANKS, fractions, series
from genomil.io.table import RawTable
from genomil.io.typed import TypedItem, alteration, parse_typed
from genomil.io.typed_words import plain, words
from genomil.io.verdicts import FAILED, fails

TEXT_BYTES = 2**18
_SHOWN = 5
_PLAIN_CHANGE = re.compile(r"p\.[A-Z*]\d+[\w*?=]*")
_PLAIN_DNA = re.compile(r"c\.\d+[ACGT]>[ACGT]$")


@dataclass
class TypedRows:
    """Each of `items` is of the tumor at the same place in `sample`, whose name may be empty."""

    file: str
    items: list[TypedItem]
    sample: list[str]
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[Note] = field(default_factory=list)


def _explained(items: list[TypedItem]) -> str:
    def one(item: TypedItem) -> str:
        meant = f" Did you mean {' or '.join(item.suggestions[:3])}?" if item.suggestions else ""
        return f"“{item.text[:80]}”: {item.problem}{meant}"

    more = f" There are {len(items) - _SHOWN:,} more." if len(items) > _SHOWN else ""
    return " ".join(map(one, items[:_SHOWN])) + more


def _refusal(file: str, unclear: list[TypedItem]) -> InputError:
    return InputError(f"Some of {file} is not understood. {_explained(unclear)}")


def read_typed_text(file: str, content: Content) -> TypedRows | None:
    """One tumor. None for a file that is mostly something else."""
    if isinstance(content, pd.DataFrame):
        return None
    with unpacked(file, content) as (stream, _):
        data = delimited.as_utf8(stream, peek(stream, TEXT_BYTES)).read(TEXT_BYTES + 1)
    items = parse_typed(data.decode("utf-8", errors="replace")) if len(data) <= TEXT_BYTES else []
    near = sum(item.understood or bool(item.suggestions or item.gene) for item in items)
    lines = [line for line in data.splitlines() if line.strip()]
    tabular = any(all(line.count(sign) > 2 for line in lines) for sign in (b"\t", b",", b";"))
    if (3 * near < len(items) and (tabular or not any(item.kind for item in items))) or not near:
        return None
    if unclear := [item for item in items if not item.understood]:
        raise _refusal(file, unclear)
    return TypedRows(file, items, [""] * len(items))


@lru_cache(2**8)
def _denials(cell: str) -> list[str]:
    return [it.value for it in words(plain(cell)) if it.kind in ("negative", "germline")]


def _row_items(gene: str, change: str, cdna: str, kind: str, *verdicts: str) -> list[TypedItem]:
    """`verdicts` are cells that may say that the change was not found, or is inherited."""
    denials = [word for cell in (kind, *verdicts) for word in _denials(cell)]
    if not denials and _PLAIN_CHANGE.fullmatch(change) and (symbol := current_symbol(gene)):
        dna = _PLAIN_DNA.search(cdna)
        return [
            alteration(f"{gene} {change}", symbol, {"protein": change} | ({"dna": dna[0]} if dna else {}))
        ]
    if not change and not cdna:
        word = consequences.CONSEQUENCES[consequences.consequence(kind)]
        named = kind if word in ("unknown", "noncoding") else "mutation" if word == "start_stop" else word
        # A MAF has no protein change for the promoter.
        change = "promoter" if gene.upper() == "TERT" and (word == "noncoding" or not kind) else named
    elif re.search("(?i)fusion|rearrange", kind) and not re.search("(?i)fusion|rearrange", change):
        change += " fusion"
    own = "" if gene and re.search(rf"(?i)\b{re.escape(gene)}\b", change) else gene
    text = " ".join(filter(None, [own, change, cdna, *denials[:1]]))
    return parse_typed(text) or [TypedItem(text or kind, problem="It names no gene.")]


def read_typed_table(table: RawTable, text: dict[str, pd.Series]) -> TypedRows:
    """One tumor's sheet is refused for a row that is not understood. In a cohort's, notes name such rows."""
    file, size = table.file, len(next(iter(text.values())))
    cells = {name: it.mask(it.str.lower().isin(BLANKS), "").tolist() for name, it in text.items()}
    columns = [
        cells.get(name, [""] * size) for name in ("gene", "change", "cdna", "type", "result", "origin")
    ]
    percent = not table.typed and "%" in "".join(table.columns)
    shares = fractions(text["vaf"], percent=percent) if "vaf" in text else np.full(size, np.nan)
    names = text.get("sample", series([""] * size)).tolist()
    rows, known, skipped = TypedRows(file, [], [], table.skipped), {}, Counter[str]()
    failed = map(fails, cells.get("filter", [""] * size))
    for name, vaf, fail, row in zip(names, shares.tolist(), failed, zip(*columns, strict=True), strict=True):
        if fail or not any(row[:3]):
            skipped[FAILED if fail else "no gene"] += 1
            continue
        if row not in known:
            known[row] = _row_items(*row)
        rows.items += [replace(item, vaf=vaf) if 0 <= vaf <= 1 else item for item in known[row]]
        rows.sample += [name] * len(known[row])
    rows.skipped += skipped
    unclear: dict[str, list[TypedItem]] = {}
    for name, item in zip(rows.sample, rows.items, strict=True):
        if not item.understood:
            unclear.setdefault(name, []).append(item)
    everything = [item for items in unclear.values() for item in items]
    if unclear and (len(set(rows.sample)) == 1 or 5 * len(everything) > len(rows.items)):
        raise _refusal(file, everything)
    for name, items in unclear.items():
        message = f"Some of {name} in {file} is not understood, and not used. {_explained(items)}"
        rows.notes.append(Note(message, "not_understood", file, name))
    return rows

"""Which short files may be read as one table: those whose headers give the same fields, in any order."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from genomil.core.errors import InputError
from genomil.io import delimited, fields, limits, sample_column
from genomil.io.annovar import OTHER_INFO
from genomil.io.containers import open_table
from genomil.io.sources import Content, unpacked
from genomil.io.table import RawTable, trimmed
from genomil.io.tumor_cells import names_no_tumor, owners
from genomil.io.vcf.header import COLUMNS, ION_TORRENT, Header, is_vcf
from genomil.mutations.formats import ReadOptions

_MOST_BYTES, _MOST_SAMPLES = 2**21, 8
_TABLE_TOP = re.compile(rb"(?:#(?!#|CHROM)[^\r\n]*\r?\n){0,100}([^#\r\n][^\r\n]*\r?\n)")
_VCF_TOP = re.compile(rb"((?:##[^\n]*\n)*+)(#CHROM\t[^\n\"]*\n)")


class Layout(NamedTuple):
    """What a header says. The file's columns `used` become those of the pool, which `places` count in."""

    kind: Hashable
    delimiter: str
    columns: list[str]
    used: Sequence[int]
    places: fields.Places = {}
    carried: fields.Places = {}
    header: Header | None = None


class Member(NamedTuple):
    layout: Layout
    body: memoryview
    lines: int


def _short_text(file: str, content: Content) -> bytes:
    """All of a short ASCII file that ends in a line break, and has only comments above its header."""
    if isinstance(content, pd.DataFrame):
        return b""
    with unpacked(file, content) as (stream, _):
        data = stream.read(2**14)
        if not (data.startswith((b"##", b"#CHROM")) or _TABLE_TOP.match(data)):
            return b""
        data += stream.read(_MOST_BYTES)
        whole = not stream.read(1) and data.endswith(b"\n")
    # With no lone carriage return, no line holds two rows.
    return data if whole and data.isascii() and not (b"\r" in data and re.search(rb"\r(?!\n)", data)) else b""


def _header_settles(table: RawTable, places: fields.Places, used: list[int], options: ReadOptions) -> bool:
    """Whether the names alone show each field's column, and whose each row is."""
    if table.preamble or is_vcf(table) or not places.keys() >= set(fields.REQUIRED):
        return False
    if "patient" in places or fields.goes_by_values(table, places, options.columns):
        return False
    if "sample" in places:
        return len(places["sample"]) == 1
    if options.tumors or sample_column.by_name(table, used) or any(map(OTHER_INFO.fullmatch, table.columns)):
        return False
    return all(map(names_no_tumor, owners(table.columns, used)))


def _table_layout(top: bytes, options: ReadOptions) -> Layout | None:
    """From the header and the first row."""
    with open_table("", top, fields.known_fields) as table:
        groups = fields.find(table, options.columns), fields.carried(table, options.keep)
        used = list(dict.fromkeys(place for group in groups for found in group.values() for place in found))
        if not _header_settles(table, groups[0], used, options):
            return None
    places, carried = (
        {name: [1 + used.index(place) for place in found] for name, found in group.items()}
        for group in groups
    )
    kind = repr((places, carried, [table.columns[place] for place in used]))
    # The first column tells a comment from a row.
    return Layout(kind, table.delimiter, table.columns, [0, *used], places, carried)


class Members:
    """Makes members of files. It parses no header twice."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._layouts: dict[bytes, Layout | None] = {}
        self._header: Header | None = None

    def of(self, file: str, content: Content) -> Member | None:
        # A file's faults are told when it is read alone.
        with suppress(InputError):
            data = _short_text(file, content)
            if top := _VCF_TOP.match(data):
                layout = self._of_vcf(top[1], top[2], data[data.rfind(b"\n", 0, -1) :])
            elif top := _TABLE_TOP.match(data):
                if top[1] not in self._layouts:
                    first = data[top.start(1) : data.find(b"\n", top.end()) + 1]
                    self._layouts[top[1]] = _table_layout(first, self._options)
                layout = self._layouts[top[1]]
            else:
                return None
            body = memoryview(data)[top.end() :]
            lines = int(np.count_nonzero(np.frombuffer(body, np.uint8) == ord("\n")))
            return Member(layout, body, lines) if layout and lines else None
        return None

    def _of_vcf(self, above: bytes, names: bytes, last: bytes) -> Layout | None:
        lines = [line.rstrip('\r"') for line in above.decode().split("\n")]
        columns, own = trimmed(names[1:].decode().split("\t")), len(COLUMNS)
        if (
            columns[:own] not in (COLUMNS, COLUMNS[:-1])
            or not all(columns)
            or len(lines) > limits.HEADER_LINES
        ):
            return None
        header = self._header = Header(lines, columns[own:], like=self._header)
        # A last record that is short may have been cut. Ion Torrent's files have events too.
        if (
            last.count(b"\t") != len(columns) - 1
            or len(header.samples) > _MOST_SAMPLES
            or header.by(ION_TORRENT)
        ):
            return None
        columns[0] = "#CHROM"
        carried = tuple(columns.index(name) if name in columns else None for name in self._options.keep)
        return Layout(
            (header.dialect(), len(columns), carried), "\t", columns, range(len(columns)), header=header
        )


def joined(members: Sequence[Member]) -> RawTable:
    """The columns that they use, under the names that the first gives them."""

    def parts(wanted: list[int]) -> Iterator[pa.Table]:
        shapes = groupby(members, lambda it: (it.layout.delimiter, len(it.layout.columns), it.layout.used))
        for (delimiter, width, used), run in shapes:
            text, own = b"".join(it.body for it in run), [used[index] for index in wanted]
            for part in delimited.tables("", [text], delimiter, width, sorted(set(own))):
                yield part.select(list(map(str, own))).rename_columns(list(map(str, wanted)))

    first = members[0].layout
    return RawTable(
        "",
        [first.columns[place] for place in first.used],
        lambda wanted: [pa.concat_tables(found).combine_chunks()] if (found := list(parts(wanted))) else [],
        list,
        typed=False,
    )

"""Delimited text, a block of lines at a time, keeping only the columns that are wanted."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from genomil.core.errors import InputError
from genomil.core.threads import ahead
from genomil.io import limits
from genomil.io.table import HEAD_ROWS, Ending, is_comment
from genomil.io.truncation import cut_off, is_cut

_LINES_PER_CELL = 100
_TAIL_BYTES = 2**18
_ENCODINGS = ["ascii", "utf-8", "utf-16", "cp1252"]


def as_utf8(stream: IO[bytes], head: bytes) -> IO[bytes]:
    encoding = chardet.detect(head, include_encodings=_ENCODINGS, no_match_encoding="utf-8")["encoding"]
    if encoding in ("ascii", "utf-8", None):
        return stream
    return codecs.EncodedFile(stream, "utf_8", encoding, errors="replace")  # type: ignore[return-value]


def blocks(file: str, stream: IO[bytes], most: int) -> Iterator[bytes]:
    """Runs of whole lines."""
    # Once glibc has freed a buffer this large, it reuses smaller ones instead of mapping new pages for each.
    np.empty(31 * 2**20, np.uint8)
    rest, total = b"", 0
    while chunk := stream.read(limits.LINE_BYTES):
        total += len(chunk)
        limits.check(file, total, most, "unpacked bytes for a file of its size")
        first = re.search(rb"[\r\n]", chunk)
        limits.check(
            file, len(rest) + (first.start() if first else len(chunk)), limits.LINE_BYTES, "bytes in a line"
        )
        if cut := (chunk.rfind(b"\n") + 1) or (chunk.rfind(b"\r") + 1):
            yield rest + memoryview(chunk)[:cut] if rest else chunk[:cut]
            rest = b""
        rest += chunk[cut:]
    if rest:
        yield rest


def _record(lines: list[str], index: int, delimiter: str, width: int) -> tuple[list[str], int]:
    """The cells of the row that starts at a line, and how many lines it takes. Stray quotes are text."""
    line = lines[index]
    if '"' in line:
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
        ahead = (lines[i] + "\n" for i in range(index, min(index + _LINES_PER_CELL, len(lines))))
        reader = csv.reader(ahead, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error:
            pass
        else:
            # Two stray quotes must not swallow the whole rows between them.
            spanned = lines[index : index + reader.line_num]
            if len(spanned) == 1 or sum(part.count(delimiter) >= width - 1 for part in spanned) < 2:
                return cells, len(spanned)
        return [cell.strip('"') for cell in line.split(delimiter)], 1
    return (line.split() if delimiter == " " else line.split(delimiter)), 1


def records(lines: list[str], delimiter: str, width: int) -> Iterator[list[str]]:
    index = 0
    while index < len(lines):
        cells, taken = _record(lines, index, delimiter, width)
        index += taken
        yield cells


def split(line: str, delimiter: str) -> list[str]:
    return _record([line], 0, delimiter, 0)[0]


def _regular(block: bytes, delimiter: str, width: int, wanted: list[int]) -> pa.Table | None:
    """The fast way, for a block where every line is one row of the header's width."""
    names = [str(index) for index in wanted]
    if delimiter == " " or not block:
        return None
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(width))), block_size=len(block) + 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter),
            pyarrow.csv.ConvertOptions(
                include_columns=names, column_types=dict.fromkeys(names, pa.large_binary())
            ),
        )
    except pa.ArrowInvalid:
        return None
    if b'"' in block and (len(table) != block.count(b"\n") or delimiter.encode() + b' "' in block):
        return None
    return table


def _row(file: str, lines: list[str], index: int, delimiter: str, width: int) -> tuple[list[str], int]:
    line = lines[index]
    if is_comment(line.removeprefix("\xef\xbb\xbf")):
        # It keeps its cells, since it may be the header of a file that was joined on.
        return line.split(delimiter, width)[:width], 1
    cells, taken = _record(lines, index, delimiter, width)
    if len(cells) > width and any(cell.strip() for cell in cells[width:]):
        raise InputError(
            f"{file} has a row of {len(cells):,} fields under a header of {width:,}, so its columns cannot "
            f"be told apart. If it joins unlike files, give them separately. The row: {line[:80]!r}"
        )
    return cells, taken


def uncut(
    file: str, body: Iterable[bytes], delimiter: str, columns: list[str], ending: Ending
) -> Iterator[bytes]:
    """The same blocks, and then a refusal if the last row is not whole."""
    tail = b""
    for block in body:
        tail = block if len(block) > _TAIL_BYTES else tail[-_TAIL_BYTES:] + block
        yield block
    ending.line_break = not tail.strip() or tail.endswith((b"\n", b"\r"))
    vcf = columns[0] == "#CHROM" and columns[7:8] == ["INFO"]
    if ending.line_break and not vcf:
        return
    lines = tail[-_TAIL_BYTES:].rstrip(b"\r\n").splitlines()[len(tail) > _TAIL_BYTES :][-HEAD_ROWS:]
    # The last line may be the end of a cell of several lines.
    if lines and sum(line.count(b'"') for line in lines[:-1]) % 2 == 0:
        *above, last = (split(line.decode("latin_1"), delimiter) for line in lines)
        width = max((place for place, name in enumerate(columns, 1) if name), default=0)
        if any(cell.strip() for cell in last) and is_cut(
            last, above, width, vcf=vcf, ended=ending.line_break
        ):
            raise cut_off(file)


def tables(
    file: str, body: Iterable[bytes], delimiter: str, width: int, wanted: list[int]
) -> Iterator[pa.Table]:
    """The wanted columns of each block, as bytes. Short rows are padded; empty extra cells are ignored."""
    waiting: list[str] = []
    stray = 0
    parsed = ahead(lambda it: (it, _regular(it, delimiter, width, wanted)), chain(filter(None, body), [b""]))
    for block, table in parsed:
        if table is not None and not waiting:
            yield table
            continue
        # Latin-1 gives every byte back unchanged.
        lines = waiting + [line.decode("latin_1") for line in block.splitlines() if line]
        limits.check_used(file, 64 * len(lines) * len(wanted))
        rows, index = [], 0
        while index < len(lines):
            # A quoted cell may go on in the next block.
            if block and len(lines) - index < _LINES_PER_CELL and lines[index].count('"') % 2:
                break
            cells, taken = _row(file, lines, index, delimiter, width)
            index += taken
            if len(cells) == 1 < width and not cells[0].startswith("#"):
                stray += 1
                limits.check(file, stray, limits.STRAY_LINES, "lines that are not rows of its table")
            rows.append([cells[i].encode("latin_1") if i < len(cells) else b"" for i in wanted])
        waiting = lines[index:]
        if rows:
            columns = [pa.array(column, pa.large_binary()) for column in zip(*rows, strict=True)]
            yield pa.table(columns, names=[str(index) for index in wanted])

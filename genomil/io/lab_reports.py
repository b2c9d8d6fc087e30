"""A lab's report of one tumor, in a format that is no table."""

from typing import IO

import pandas as pd

from genomil.io import delimited, foundation, limits, tso500
from genomil.io.containers import WORKBOOKS, cell_text, worksheets
from genomil.io.sources import Content, peek, unpacked
from genomil.io.table import trimmed
from genomil.io.truncation import cut_off, is_cut
from genomil.io.variant_rows import VariantRows

_HEAD_BYTES = 2**12
_WORKBOOK_BYTES = 2**20


def _whole(file: str, stream: IO[bytes]) -> bytes:
    data = stream.read(limits.REPORT_BYTES + 1)
    limits.check(file, len(data), limits.REPORT_BYTES, "bytes for a lab's report")
    return data


def _text_rows(file: str, stream: IO[bytes]) -> list[list[str]]:
    data = _whole(file, delimited.as_utf8(stream, peek(stream, 2**16)))
    lines = [line.decode(errors="replace") for line in data.splitlines()]
    limits.check(file, len(lines), limits.HEADER_LINES, "lines for a lab's report")
    delimiter = max("\t,;", key=lambda sign: data.count(sign.encode()))
    rows = [trimmed(delimited.split(line, delimiter)) for line in lines]
    above = [row for row in rows[-20:-1] if len(row) > 5]
    ended = data.endswith((b"\n", b"\r")) or not any(rows[-1]) or rows[-1][0] == "NA"
    if is_cut(rows[-1], above, max(map(len, above), default=0), vcf=False, ended=ended):
        raise cut_off(file)
    return rows


def _workbook_rows(file: str, stream: IO[bytes]) -> list[list[str]] | None:
    if len(peek(stream, _WORKBOOK_BYTES)) == _WORKBOOK_BYTES:
        return None
    for rows in worksheets(file, stream).values():
        if tso500.SIGN.search("\n".join(str(row[0]) for row in rows[:100] if row)):
            return [trimmed(map(cell_text, row)) for row in rows]
    return None


def read_report(file: str, content: Content) -> VariantRows | None:
    """None for any other kind of file."""
    if isinstance(content, pd.DataFrame):
        return None
    with unpacked(file, content) as (stream, _):
        head = peek(stream, _HEAD_BYTES)
        if head.startswith(WORKBOOKS):
            rows = _workbook_rows(file, stream)
            return tso500.read_tso500(file, rows) if rows else None
        # The signs are ASCII, which UTF-16 spaces out with zeros.
        text = head.replace(b"\0", b"").decode("ascii", "ignore")
        if foundation.SIGN.search(text):
            return foundation.read_foundation(file, _whole(file, stream))
        if "[" in text and tso500.SIGN.search(text):
            return tso500.read_tso500(file, _text_rows(file, stream))
    return None

"""Any source as a header and columns of text: delimited files, workbooks, Parquet and frames alike."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from genomil.errors import InputError
from genomil.mutations import delimited, limits
from genomil.mutations.cells import series
from genomil.mutations.questions import listing
from genomil.mutations.sources import peek, unpacked

Recognizer = Callable[[Sequence[str]], int]
"""How many of a row's cells are column names that the caller knows."""

_PADDING = " \t\r\n\xa0\ufeff\u200b"
_ROWS_ABOVE_HEADER = 50
_HEAD_BYTES = 2**16
_OTHER_KINDS = {
    rb"BAM\x01|CRAM[\x01-\x04]|@(HD|SQ)\t": "holds aligned reads, not mutations. `genomil call` finds mutations in reads",
    rb"BCF[\x02\x04]": "is a BCF. Turn it into a VCF with `bcftools view`",
    rb"TBI\x01|CSI\x01|BAI\x01": "is an index. Give the file that it belongs to",
    rb"%PDF": "is a PDF. Ask the lab for the mutations as a MAF, a VCF or a spreadsheet",
    rb"(track [^\n]*\n)?##maf": "is a multiple-alignment MAF, not a Mutation Annotation Format file",
    rb"(?s).{257}ustar": "is a tar archive. Unpack it and give the tables in it",
    rb"[>@][^\n]*\n[ACGTNacgtn]{20}": "holds sequences (FASTA or FASTQ), not mutations",
    rb"(?i)\s*<(!doctype|html|\?xml)": "is a web page or XML, not a table. A download may have failed",
    rb"version https://git-lfs": "is a Git LFS pointer, not the file itself. Run `git lfs pull`",
    rb"\x89PNG|\xff\xd8\xff": "is a picture, not a table",
    rb"(?s)(?!\xff\xfe|\xfe\xff).{0,500}\x00": "is a binary file of a kind that cannot be read. Save it as text or xlsx",
}


@dataclass
class Sheet:
    """A table whose header has been found. `load` may be called once."""

    file: str
    columns: list[str]
    pieces: Callable[[list[int]], Iterable[pa.Table]]
    preamble: list[str] = field(default_factory=list)
    typed: bool = True

    def load(self, wanted: Iterable[int]) -> tuple[pd.DataFrame, Counter[str]]:
        """Trimmed text under each wanted column's index, and a count of the rows that are not data."""
        indices = sorted({0, *wanted})
        chunks: dict[int, list[pa.Array]] = {index: [] for index in indices}
        skipped: Counter[str] = Counter()
        rows = size = 0
        for piece in self.pieces(indices):
            rows, size = rows + len(piece), size + piece.nbytes
            limits.check(self.file, rows, limits.ROWS, "rows")
            limits.check(self.file, size, limits.USED_BYTES, "bytes in the columns that are used")
            cells = {
                index: self._text(index, column) for index, column in zip(indices, piece.columns, strict=True)
            }
            data = self._data_rows(cells, skipped)
            for index, column in cells.items():
                chunks[index] += (column if data.all() else column.filter(data)).chunks
        columns = {index: series(pa.chunked_array(chunks[index], pa.large_string())) for index in indices}
        return pd.DataFrame(columns, copy=False), +skipped

    def one_column(self, cells: pd.DataFrame, places: list[int]) -> pd.Series:
        """The loaded cells of columns that share a name, and so must agree."""
        if any(not cells[place].equals(cells[places[0]]) for place in places[1:]):
            raise InputError(
                f"{self.file} has {len(places)} columns named {self.columns[places[0]]} that disagree. "
                f"Remove all but one. Its columns: {listing(self.columns)}."
            )
        return cells[places[0]]

    def _text(self, index: int, column: pa.ChunkedArray) -> pa.ChunkedArray:
        try:
            return pc.utf8_trim(column.cast(pa.large_string()).fill_null(""), _PADDING)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(
                f"The column {self.columns[index]} of {self.file} does not hold plain text. Save the file as UTF-8."
            ) from error

    def _data_rows(self, cells: dict[int, pa.ChunkedArray], skipped: Counter[str]) -> np.ndarray:
        def count(test: Callable[[int], pa.ChunkedArray]) -> np.ndarray:
            return np.sum([test(index).to_numpy() for index in cells], axis=0)

        names = pa.array([name for name in self.columns if name], pa.large_string())
        filled = count(lambda index: pc.not_equal(cells[index], ""))
        named = count(lambda index: pc.is_in(cells[index], names))
        header = named >= max(2, 0.6 * sum(bool(self.columns[index]) for index in cells))
        if header.any() and (count(lambda i: pc.equal(cells[i], self.columns[i]))[header] < len(cells)).any():
            raise InputError(f"{self.file} joins tables whose columns differ. Give them as separate files.")
        comment = pc.match_substring_regex(cells[0], delimited.COMMENT).to_numpy() & ~header
        skipped.update({"repeated header": int(header.sum()), "comment line": int(comment.sum())})
        return (filled > 0) & ~header & ~comment


def _names(cells: Iterable[object]) -> list[str]:
    return [str(cell).strip(_PADDING) for cell in cells]


def _header_row(rows: Sequence[list[str]], recognize: Recognizer) -> tuple[tuple[int, int], int]:
    """How good the likeliest header is, and which row it is: the first with the most known names."""
    filled = [sum(map(bool, row)) for row in rows]
    # A title is narrower than the table under it.
    known = [
        recognize(row) * (count > 1 or max(filled) == 1) for row, count in zip(rows, filled, strict=True)
    ]
    if max(known):
        index = known.index(max(known))
    else:
        index = next(
            index
            for index, count in enumerate(filled)
            if 2 * count >= max(filled) and count >= min(2, max(filled))
        )
    return (known[index], sum(len(row) == len(rows[index]) > 1 for row in rows[index:])), index


def _text_sheet(file: str, stream: IO[bytes], most: int, recognize: Recognizer) -> Sheet:
    head = peek(stream, _HEAD_BYTES)
    for pattern, kind in _OTHER_KINDS.items():
        if re.match(pattern, head):
            raise InputError(f"{file} {kind}.")
    if len(head) == _HEAD_BYTES:
        head = head.rstrip(bytes(range(128, 256)))  # It may end inside a character.
    blocks = delimited.blocks(file, delimited.as_utf8(stream, head), most)
    top, lines, ends, candidates = b"", [], [], []
    for block in blocks:
        searched, top = len(top), top + block
        limits.check(file, searched, limits.HEADER_BYTES, "bytes above the header")
        for match in re.compile(rb"[^\r\n]+").finditer(top, searched):
            lines.append(match[0].decode(errors="replace").removeprefix("\ufeff"))
            ends.append(match.end())
            line = lines[-1].lstrip('"')
            if line.strip(_PADDING + ',;"') and not line.startswith("##"):
                comment = re.match(delimited.COMMENT, line)
                if not comment or any(recognize(_names(delimited.split(line, d))) > 1 for d in "\t,;"):
                    candidates.append(len(lines) - 1)
            if len(candidates) == _ROWS_ABOVE_HEADER:
                break
        if len(candidates) == _ROWS_ABOVE_HEADER:
            break
    if not candidates:
        raise InputError(
            f"{file} holds only comments, and no table." if "".join(lines).strip() else f"{file} is empty."
        )

    readings = []
    for delimiter in delimited.DELIMITERS:
        rows = [_names(delimited.split(lines[index], delimiter)) for index in candidates]
        merit, index = _header_row(rows, recognize)
        readings.append((merit, delimiter, candidates[index], rows[index]))
        if merit[0] >= 4:
            break
    # Spaces part words as well as cells, so they count only where nothing else makes a table.
    _, delimiter, line_index, columns = max(readings, key=lambda it: (it[1] != " " and it[0][1] > 0, it[0]))
    body = chain([top[ends[line_index] :].lstrip(b"\r\n")], blocks)
    return Sheet(
        file,
        columns,
        lambda wanted: delimited.tables(file, body, delimiter, len(columns), wanted),
        preamble=[line.strip('"') for line in lines[:line_index]],
        typed=False,
    )


def _cell_text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _workbook_sheet(file: str, stream: IO[bytes], recognize: Recognizer) -> Sheet:
    from python_calamine import CalamineError, load_workbook

    found = []
    try:
        with load_workbook(stream) as book:
            for name in book.sheet_names:
                rows = book.get_sheet_by_name(name).to_python()
                top = [i for i, row in enumerate(rows) if not str(row[0]).startswith("##")][
                    :_ROWS_ABOVE_HEADER
                ]
                if top:
                    merit, index = _header_row([_names(rows[i]) for i in top], recognize)
                    found.append((merit[0], name, rows, top[index]))
    except CalamineError as error:
        raise InputError(
            f"{file} is not a workbook that can be read: it may be damaged or locked."
        ) from error
    if not found:
        raise InputError(f"{file} is empty.")
    if len(alike := [name for known, name, *_ in found if known >= 4]) > 1:
        raise InputError(
            f"{file} has several sheets of mutations ({listing(alike)}). Save each as its own file."
        )
    _, _, rows, index = max(found, key=lambda sheet: sheet[0])

    def pieces(wanted: list[int]) -> Iterator[pa.Table]:
        yield pa.table({str(i): [_cell_text(row[i]) for row in rows[index + 1 :]] for i in wanted})

    return Sheet(file, _names(map(_cell_text, rows[index])), pieces, [str(row[0]) for row in rows[:index]])


def _parquet_sheet(file: str, stream: IO[bytes]) -> Sheet:
    parquet = pq.ParquetFile(stream)
    limits.check(file, parquet.metadata.num_rows, limits.ROWS, "rows")
    names = parquet.schema_arrow.names
    if len(set(names)) < len(names):
        raise InputError(f"{file} has two columns of one name. Its columns: {listing(names)}.")

    def pieces(wanted: list[int]) -> Iterator[pa.Table]:
        columns = [names[index] for index in wanted]
        for batch in parquet.iter_batches(2**18, columns=columns):
            yield pa.table(batch).select(columns)

    return Sheet(file, _names(names), pieces)


def _frame_sheet(file: str, frame: pd.DataFrame) -> Sheet:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)

    def cells(column: pd.Series) -> pa.Array:
        return pa.array(column.astype(str) if column.dtype == object else column, from_pandas=True)

    return Sheet(
        file,
        _names(frame.columns),
        lambda wanted: [pa.table({str(i): cells(frame.iloc[:, i]) for i in wanted})],
    )


@contextmanager
def open_sheet(file: str, content: Path | bytes | pd.DataFrame, recognize: Recognizer) -> Iterator[Sheet]:
    """The content decides how a file is read, never its name."""
    if isinstance(content, pd.DataFrame):
        yield _checked(_frame_sheet(file, content))
        return
    with unpacked(file, content) as (stream, most):
        magic = peek(stream, 4)
        if magic == b"PAR1":
            try:
                yield _checked(_parquet_sheet(file, stream))
            except (pa.ArrowException, UnicodeDecodeError) as error:
                raise InputError(f"{file} is a cut-off or damaged Parquet file.") from error
        elif magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            yield _checked(_workbook_sheet(file, stream, recognize))
        else:
            yield _checked(_text_sheet(file, stream, most, recognize))


def _checked(sheet: Sheet) -> Sheet:
    if not sheet.columns:
        raise InputError(f"{sheet.file} is empty.")
    limits.check(sheet.file, len(sheet.columns), limits.COLUMNS, "columns")
    return sheet

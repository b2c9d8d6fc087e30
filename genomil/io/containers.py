"""Any source as a table: text, a workbook, Parquet or a frame."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from genomil.core.errors import InputError, listing
from genomil.io.dialect import text_table
from genomil.io.sources import Content, peek, unpacked
from genomil.io.table import (
    HEAD_ROWS,
    ROWS_ABOVE_HEADER,
    SURE_NAMES,
    RawTable,
    Recognizer,
    header_row,
    trimmed,
)

_BATCH_ROWS = 2**17
WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def cell_text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def worksheets(file: str, stream: IO[bytes]) -> dict[str, list[list]]:
    from python_calamine import CalamineError, load_workbook

    sheets = {}
    try:
        with load_workbook(stream) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                rows = sheets[name] = sheet.to_python(skip_empty_area=False)
                # A cell merged downwards, such as a sample's name, belongs to each of its rows.
                for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
                    for row in rows[top + 1 : bottom + 1] if rows and column < len(rows[0]) else ():
                        row[column] = rows[top][column]
                if sheet.start and sheet.start[1]:
                    sheets[name] = [row[sheet.start[1] :] for row in rows]
    except CalamineError as error:
        raise InputError(
            f"{file} cannot be read as a workbook. It may be damaged, locked or too large."
        ) from error
    return sheets


def table_of_rows(file: str, rows: list[list], preamble: list[str]) -> RawTable:
    """The first row is the header, and none is narrower."""

    def pieces(wanted: list[int]) -> Iterator[pa.Table]:
        yield pa.table(
            {str(i): pa.array([cell_text(row[i]) for row in rows[1:]], pa.string()) for i in wanted}
        )

    header = trimmed(map(cell_text, rows[0]))
    return RawTable(file, header, pieces, lambda: (map(cell_text, row) for row in rows[1:]), preamble)


def workbook_tables(file: str, stream: IO[bytes], recognize: Recognizer) -> dict[str, RawTable]:
    """By sheet, the one with the most known columns first."""
    tables, known = {}, {}
    for name, rows in worksheets(file, stream).items():
        top = [i for i, row in enumerate(rows) if any(row) and not str(row[0]).startswith("##")]
        if top := top[:ROWS_ABOVE_HEADER]:
            _, index, known[name] = header_row([trimmed(rows[i]) for i in top], recognize)
            tables[name] = table_of_rows(
                file, rows[top[index] :], [str(row[0]) for row in rows[: top[index]]]
            )
    if not tables:
        raise InputError(f"{file} is empty.")
    if len(alike := [name for name in known if known[name] >= SURE_NAMES]) > 1:
        raise InputError(
            f"{file} has several sheets of mutations ({listing(alike)}). Save each as its own file."
        )
    return {name: tables[name] for name in sorted(known, key=lambda name: -known[name])}


def _parquet_table(file: str, stream: IO[bytes]) -> RawTable:
    parquet = pq.ParquetFile(stream)
    names = parquet.schema_arrow.names
    if len(set(names)) < len(names):
        raise InputError(f"{file} has two columns of one name. Its columns: {listing(names)}.")

    def pieces(wanted: list[int]) -> Iterator[pa.Table]:
        columns = [names[index] for index in wanted]
        for batch in parquet.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
            batch.validate(full=True)
            yield pa.table(batch).select(columns)

    def preview() -> Iterator[Iterable[object]]:
        for batch in islice(parquet.iter_batches(HEAD_ROWS, use_threads=False), 1):
            yield from (row.values() for row in batch.to_pylist())

    return RawTable(file, trimmed(names), pieces, preview)


def _frame_table(file: str, frame: pd.DataFrame) -> RawTable:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)

    def cells(column: pd.Series) -> pa.Array:
        mixed = column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype)
        try:
            return pa.array(column.astype(str) if mixed else column, from_pandas=True)
        except UnicodeError as error:
            raise InputError(f"The column {column.name} of {file} does not hold plain text.") from error

    def pieces(wanted: list[int]) -> Iterator[pa.Table]:
        yield pa.table({str(index): cells(frame.iloc[:, index]) for index in wanted})

    return RawTable(file, trimmed(frame.columns), pieces, lambda: frame[:HEAD_ROWS].itertuples(index=False))


@contextmanager
def open_table(file: str, content: Content, recognize: Recognizer) -> Iterator[RawTable]:
    """The content decides how a file is read, never its name."""
    if isinstance(content, pd.DataFrame):
        yield _frame_table(file, content)
        return
    with unpacked(file, content) as (stream, most):
        magic = peek(stream, 4)
        if magic == b"PAR1":
            try:
                yield _parquet_table(file, stream)
            except (pa.ArrowException, UnicodeDecodeError) as error:
                if isinstance(error, MemoryError):
                    raise
                raise InputError(f"{file} is a cut-off or damaged Parquet file.") from error
        elif magic in WORKBOOKS:
            yield next(iter(workbook_tables(file, stream, recognize).values()))
        else:
            yield text_table(file, stream, most, recognize)

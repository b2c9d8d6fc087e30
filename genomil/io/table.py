"""A table whose header has been found, whatever it was saved as."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genomil.core.errors import InputError, listing
from genomil.io import limits
from genomil.io.strings import text_array, within

Recognizer = Callable[[Sequence[str]], int]
"""How many of a row's cells are column names that the caller knows."""

_ASCII_PADDING = " \t\r\n\0"
PADDING = _ASCII_PADDING + "\xa0\ufeff\u200b"
ROWS_ABOVE_HEADER = 50
HEAD_ROWS, _LONGEST_CELL = 200, 500
SURE_NAMES = 4
"""A row with so many known names is a header."""
# A first cell such as `#3` or `#N/A` is data, not a comment.
NO_COMMENT = r"^#(\d|N/A|NAME\?|REF!|VALUE!)"


def is_comment(line: str) -> bool:
    return line.startswith("#") and not re.match(NO_COMMENT, line)


def trimmed(cells: Iterable[object]) -> list[str]:
    return [str(cell).strip(PADDING) for cell in cells]


def header_row(rows: Iterable[list[str]], recognize: Recognizer) -> tuple[list[list[str]], int, int]:
    """The rows seen, the first with the most known names, and how many. A title is narrower than a table."""
    seen, known = [], []
    for row in rows:
        seen.append(row)
        known.append(recognize(row))
        # A header may have a few rows. Looking through more of the data took a third of a small file's time.
        if len(known) > 2 and known[-3] >= 2 * SURE_NAMES:
            break
    filled = [sum(map(bool, row)) for row in seen]
    merits = [
        (names if count > 1 or max(filled) == 1 else 0, 2 * count > max(filled))
        for names, count in zip(known, filled, strict=True)
    ]
    return seen, merits.index(max(merits)), max(merits)[0]


@dataclass
class Ending:
    """How a text file ends, once its rows have been taken."""

    line_break: bool = True


@dataclass
class RawTable:
    """`pieces` gives the columns at some indices, a run of rows at a time, and may be called once.

    `preview` gives the first rows, whenever it is called.
    `optional` are columns that count as blank if they are not text.
    `preamble` has the lines above the header, and `skipped` counts the rows under it that are not data.
    `typed` is false for a text file, which has a `delimiter`.
    `clean` is true where the pieces come from `batches`.
    """

    file: str
    columns: list[str]
    pieces: Callable[[list[int]], Iterable[pa.Table]]
    preview: Callable[[], Iterable[Iterable[object]]]
    preamble: list[str] = field(default_factory=list)
    typed: bool = True
    clean: bool = False
    skipped: Counter[str] = field(default_factory=Counter)
    optional: Collection[int] = ()
    ending: Ending = field(default_factory=Ending)
    delimiter: str = ""

    def __post_init__(self) -> None:
        if not self.columns:
            raise InputError(f"{self.file} is empty.")
        limits.check(self.file, len(self.columns), limits.COLUMNS, "columns")

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows of data, each as wide as the header."""
        width = len(self.columns)
        rows = (
            trimmed("" if cell is None else cell for cell in islice(row, width)) for row in self.preview()
        )
        return [
            [*(cell[:_LONGEST_CELL] for cell in row), *[""] * (width - len(row))]
            for row in islice(rows, HEAD_ROWS)
            if sum(map(bool, row)) > (width > 1) and not is_comment(row[0])
        ]

    def batches(self, wanted: Iterable[int]) -> Iterator[pa.Table]:
        """The rows of data as trimmed text, in columns named by their indices."""
        indices = sorted({0, *wanted})
        for piece in self.pieces(indices):
            if not self.clean:
                cells = {i: self._cells(i, column) for i, column in zip(indices, piece.columns, strict=True)}
                piece, data = pa.table({str(i): cells[i] for i in indices}), self._data_rows(cells)
                piece = piece if data.all() else piece.filter(data)
            yield piece

    def load(self, wanted: Iterable[int]) -> pd.DataFrame:
        """All of `batches`, under each wanted column's index."""
        chunks: dict[int, list[pa.Array]] = {index: [] for index in wanted}
        rows = size = 0
        for batch in self.batches(chunks):
            rows, size = rows + len(batch), size + batch.nbytes
            limits.check(self.file, rows, limits.ROWS, "rows")
            limits.check_used(self.file, size)
            for index, column in chunks.items():
                column += batch[str(index)].chunks
        return pd.DataFrame(
            {i: text_array(pa.chunked_array(column, pa.large_string())) for i, column in chunks.items()},
            copy=False,
        )

    def one_column(self, cells: pd.DataFrame, places: list[int]) -> pd.Series:
        """The loaded cells of columns that share a name, and so must agree."""
        if any(not cells[place].equals(cells[places[0]]) for place in places[1:]):
            raise InputError(
                f"{self.file} has {len(places)} columns named {self.columns[places[0]]} that disagree. "
                f"Remove all but one. Its columns: {listing(self.columns)}."
            )
        return cells[places[0]]

    def _cells(self, index: int, column: pa.ChunkedArray) -> pa.ChunkedArray:
        try:
            return self._text(index, column)
        except InputError:
            if index not in self.optional:
                raise
            return pa.chunked_array([pa.repeat(pa.scalar("", pa.large_string()), len(column))])

    def _text(self, index: int, column: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_float32(column.type) and (pc.max(column).as_py() or 0) > 2**24:
            raise InputError(
                f"The column {self.columns[index]} of {self.file} holds 32-bit floats, which round "
                "positions. Load it again from the original, as integers."
            )
        if pa.types.is_large_binary(column.type) and not column.null_count and within(column, "!", "~"):
            return pa.chunked_array(
                [chunk.view(pa.large_string()) for chunk in column.chunks], pa.large_string()
            )
        try:
            text = column.cast(pa.large_string()).fill_null("")
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(
                f"The column {self.columns[index]} of {self.file} does not hold plain text. "
                "Save the file as UTF-8 text."
            ) from error
        if within(text, "!", "~"):
            return text
        if pc.all(pc.string_is_ascii(text)).as_py():
            return pc.ascii_trim(text, _ASCII_PADDING)
        # Names that look the same must be the same, whichever system typed them.
        plain = pc.replace_substring(pc.utf8_trim(text, PADDING), "\xa0", " ")
        return pc.utf8_normalize(plain, "NFC")

    def _data_rows(self, cells: dict[int, pa.ChunkedArray]) -> np.ndarray:
        def count(marks: Iterable[pa.ChunkedArray]) -> np.ndarray:
            return sum(column.to_numpy().astype(np.int16) for column in marks)  # type: ignore[return-value]

        # A column of nothing but digits shows at once that no row is a header.
        if any(within(c, "0", "9") and pc.min(pc.binary_length(c)).as_py() for c in cells.values()):
            header = np.zeros(len(cells[0]), bool)
        else:
            names = pa.array([name for name in self.columns if name], pa.large_string())
            least = max(2, 0.6 * sum(bool(self.columns[index]) for index in cells))
            header = count(pc.is_in(column, names) for column in cells.values()) >= least
        if header.any():
            same = count(pc.equal(column, self.columns[index]) for index, column in cells.items())
            if (same[header] < len(cells)).any():
                raise InputError(
                    f"{self.file} joins tables whose columns differ. Give them as separate files."
                )
        comment = pc.starts_with(cells[0], "#").to_numpy() & ~header
        if comment.any():
            comment &= ~pc.match_substring_regex(cells[0], NO_COMMENT).to_numpy()
        self.skipped += Counter({"repeated header": int(header.sum()), "comment line": int(comment.sum())})
        filled = pc.not_equal(cells[0], "").to_numpy()
        if not filled.all():
            filled = count(pc.not_equal(column, "") for column in cells.values()) > 0
        return filled & ~header & ~comment

"""Whether a text file's last row has been cut, judged by the rows before it."""

import re
from collections.abc import Sequence

from genomil.core.errors import InputError
from genomil.io.strings import BLANKS

Row = Sequence[str]
_FORMAT, _INFO, _ALT = 8, 7, 4
_ROWS_FOR_A_RULE, _TOO_WIDE_TO_TYPE = 10, 15


def cut_off(file: str) -> InputError:
    return InputError(
        f"{file} is cut off in the middle of its last row. Copy it again or, if you typed it "
        "and it is whole, fill that row and end it with a line break."
    )


def stops_early(chromosomes: Sequence[str], rows: int) -> bool:
    """Whether so many rows, on these chromosomes in this order, are the start of a sorted genome."""
    autosomes = [str(number) for number in range(1, 23)]
    begun = any(order[: len(chromosomes)] == list(chromosomes) for order in (autosomes, sorted(autosomes)))
    return begun and rows >= 200 and 1 < len(chromosomes) <= 20


def _is_footnote(last: Row, above: Sequence[Row]) -> bool:
    worded = " " in last[0].strip() and not any(" " in row[0].strip() for row in above)
    return worded or bool(re.match(r"(?i)[^\w\s\"]|(total|sum|end|note)s?\b", last[0]))


def _lacks_parts(cell: str, others: Sequence[str]) -> bool:
    """Where all other cells have one shape, this one stops short of it."""
    if not cell:
        return all(others)
    if cell.casefold() in BLANKS:
        return False
    for sign in ":,;|":
        counts = {other.count(sign) for other in others}
        if len(counts) == 1 and cell.count(sign) < counts.pop():
            return True
    one_length = len({len(other) for other in others}) == 1 and len(cell) < len(others[0])
    return one_length and bool(re.search("[A-Za-z]", cell)) and any(it.startswith(cell) for it in others)


def _half_a_word(cell: str, others: Sequence[str]) -> bool:
    if not re.search("[a-z]$|_", cell) or cell in others:
        return False
    return any(other.startswith(cell) and other[len(cell)].isalnum() for other in others)


def _cut_record(last: Row, above: Sequence[Row]) -> bool:
    cell = last[-1]
    if not cell or cell[-1] in ":,;=/":
        return not any(row[-1][-1:] == cell[-1:] for row in above)
    if len(last) == _INFO + 1:
        keys = [{entry.partition("=")[0] for entry in row[_INFO].split(";")} for row in (*above, last)]
        begun, seen = cell.rpartition(";")[2], set().union(*keys[:-1])
        half_a_key = begun not in seen and any(name.startswith(begun) for name in seen)
        return half_a_key or (
            len(above) >= _ROWS_FOR_A_RULE and bool(set.intersection(*keys[:-1]) - keys[-1])
        )
    # A sample may leave out its last values, but no caller does so in one record alone.
    if cell.count(":") < last[_FORMAT].count(":"):
        return all(row[-1].count(":") == row[_FORMAT].count(":") for row in above)
    alike = [
        row[-1].rpartition(":")[2]
        for row in above
        if row[_FORMAT] == last[_FORMAT] and row[_ALT].count(",") == last[_ALT].count(",")
    ]
    return len(alike) > 1 and _lacks_parts(cell.rpartition(":")[2], alike)


def is_cut(last: Row, above: Sequence[Row], width: int, *, vcf: bool, ended: bool) -> bool:
    """`ended` is true where a line break follows the last row, as it does in a file that a program finished.

    A cut within a row's last value may not show.
    """
    above = [row for row in above if len(row) > 1 and not row[0].startswith("#")]
    if (ended and not vcf) or _is_footnote(last, above):
        return False
    if len(last) < min([width, *map(len, above)]):
        return True
    above = [row for row in above if len(row) == len(last)]
    if ended or len(last) != width:
        return False
    if vcf:
        return _cut_record(last, above)
    cell, others = last[-1], [row[-1] for row in above]
    if len(above) < _ROWS_FOR_A_RULE:
        return False
    return _lacks_parts(cell, others) or (width >= _TOO_WIDE_TO_TYPE and _half_a_word(cell, others))

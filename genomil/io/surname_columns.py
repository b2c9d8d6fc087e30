"""Columns that may each be a patient's, though their headers are mere words.

No list tells `Smith` from `Purity`, so such columns are never taken for tumors, but asked about. What shows
them is that they stand side by side, are filled in one way, and share the rows out between them.
"""

import re
from collections.abc import Collection, Iterator
from statistics import mode
from typing import NamedTuple

import numpy as np

from genomil.io.table import HEAD_ROWS, RawTable
from genomil.io.tumor_cells import CALLS, GENOTYPE, NUMBER, carries, deciding, names_no_tumor, owners

_WORDS = re.compile(r"[^\W\d_]{2,}([ ,.'’_-]+[^\W\d_]+){0,3}")
_PROPERTY = re.compile(
    r"(?i)\b(dna|novel|known|driver|benign|vus|(sub)?clonal\w*|purity|ploidy|somatic|reported|raw|adjusted|"
    r"corrected|expected|observed|tumou?r|canonical|coding|artifact|artefact|present|absent|pass|fail)\b"
)
_CHANGE = re.compile(r"(p\.)?\(?[A-Z][a-z]{0,2}\d+[A-Z*a-z_]\S*")
_SHARE = re.compile(r"0?[.,]\d+|[01]([.,]0+)?|.*%")
_NUMBERS, _GENOTYPES, _MARKS, _CHANGES, _TEXT = range(5)
_NARROW = 20


class _Column(NamedTuple):
    """`span` has the places of all its owner's columns. A `plain` name may well be a person's."""

    capitalized: bool
    place: int
    span: range
    plain: bool
    cells: set[str]
    style: int
    held: np.ndarray


def _style(cell: str) -> int:
    if GENOTYPE.fullmatch(cell):
        return _GENOTYPES
    if NUMBER.fullmatch(cell) or CALLS.fullmatch(cell.casefold()):
        return _NUMBERS
    return _MARKS if carries(cell) == 1 else _CHANGES if _CHANGE.fullmatch(cell) else _TEXT


def _column(table: RawTable, name: str, own: dict[str, int]) -> _Column:
    # An annotator's many columns have such names as PHENO, RefSeq and gene_pheno.
    capitalized = "_" not in name and re.sub(r"\b(Ma?c|van |von |de )", "", name).istitle()
    meant = names_no_tumor(name) or _PROPERTY.search(name.replace("_", " "))
    plain, place = not meant and (capitalized or len(table.columns) <= _NARROW), deciding(own)
    said = {cell: carries(cell) != 0 for cell in {row[place] for row in table.head}}
    cells, held = set(filter(said.get, said)), np.array([said[row[place]] for row in table.head], bool)
    styles, span = sorted(map(_style, cells)), range(min(own.values()), max(own.values()) + 1)
    return _Column(capitalized, place, span, plain, cells, mode(styles or [_TEXT]), held)


def _runs(columns: list[_Column], *, goes_on: bool) -> Iterator[list[_Column]]:
    """Of neighbors that are filled in one way. An empty column parts none.

    Where the sheet `goes_on` past the rows seen, it may be that of a patient whose rows come later.
    """
    run: list[_Column] = []
    reached = 0
    for column in columns:
        if run and (column.span.start > reached or (column.cells and column.style != run[0].style)):
            yield run
            run = []
        reached = column.span.stop
        if column.cells or (run and goes_on and column.plain and column.capitalized):
            run.append(column)
    yield run


def _are_patients(run: list[_Column], *, has_support: bool) -> bool:
    plain, sparse = [it for it in run if it.plain], [it for it in run if not it.held.all()]
    if len(run) < 2 or len(plain) < max(len(run) / 2, 2 if has_support else 1):
        return False
    style, cells = run[0].style, set().union(*(it.cells for it in run))
    # Remarks differ from column to column, while patients have the same words.
    if style == _TEXT and (len(plain) < 2 or len(cells) == sum(len(it.cells) for it in run)):
        return False
    if len(sparse) > 1 and np.any([it.held for it in sparse], axis=0).all():
        return True
    # With less to go by, the sheet must lack fractions of its own, and the names be written as names are.
    named = np.array([it.held for it in plain if it.capitalized])
    if has_support or style == _TEXT or len(named) < 2 or named.any(axis=0).mean() < 0.5:
        return False
    shares = style == _NUMBERS and len(cells) > 1 and all(map(_SHARE.fullmatch, cells))
    return bool((named != named[0]).any()) or shares or style == _GENOTYPES


def find(table: RawTable, used: Collection[int], known: list[int], *, has_support: bool) -> list[int]:
    """The columns to ask about, if any. Those that are `known` to be tumors' may have such a neighbor."""
    columns = [_column(table, *it) for it in owners(table.columns, used).items() if _WORDS.fullmatch(it[0])]
    if not known:
        runs = _runs(columns, goes_on=len(table.head) > 0.9 * HEAD_ROWS)
        runs = (run for run in runs if _are_patients(run, has_support=has_support))
        return [column.place for column in next(runs, [])]
    tumors = [_column(table, "", {"vaf": place}) for place in known]
    styles = {it.style for it in tumors if it.cells}
    others = [
        it.place for it in columns if it.plain and it.style in styles and it.held.any() and not it.held.all()
    ]
    others = [place for place in others if place not in known]
    return others and [*others, *known]

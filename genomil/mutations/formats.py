"""Which kind of file this is, by its content, and the reader for it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from genomil.core.errors import InputError
from genomil.genome.symbols import current_symbol
from genomil.io import fields
from genomil.io.containers import WORKBOOKS, open_table, workbook_tables
from genomil.io.event_columns import (
    Columns,
    find_columns,
    known_columns,
    load_columns,
    names_events,
    with_sample_column,
)
from genomil.io.event_rows import EventRows
from genomil.io.fusions import holds_fusions, read_fusions
from genomil.io.gene_calls import has_levels, holds_calls, may_be_matrix, read_gene_calls, read_matrix
from genomil.io.lab_reports import read_report
from genomil.io.segments import holds_segments, read_segments, with_seg_sample
from genomil.io.sources import Content, peek, unpacked
from genomil.io.table import ROWS_ABOVE_HEADER, SURE_NAMES, RawTable
from genomil.io.typed import parse_typed
from genomil.io.typed_files import TypedRows, read_typed_table, read_typed_text
from genomil.io.variant_rows import VariantRows
from genomil.io.variants import holds_variants, read_variants
from genomil.io.vcf.header import is_vcf

_WIDEST_VARIANTS = 300
"""Searching a wider matrix's values for positions takes longer than reading it."""
_BY_GENE = "sample", "gene", "call", "change", "cdna", "type", "copies", "vaf", "result", "origin", "filter"


class ReadOptions(NamedTuple):
    """The options `columns`, `tumor` and `keep` of `read`."""

    columns: dict[str, str]
    tumors: list[str]
    keep: list[str]


def _known(cells: Sequence[str]) -> int:
    known = fields.known_fields(cells)
    # Of a workbook's sheets, only those of mutations may reach `SURE_NAMES`.
    if known >= 2 * SURE_NAMES or (known >= SURE_NAMES and not names_events(cells)):
        return known
    return max(min(known, SURE_NAMES - 1), known_columns(cells))


def _variants(
    table: RawTable, options: ReadOptions, rows: int | None
) -> Iterator[tuple[VariantRows, list[str]]]:
    for variants in read_variants(table, **options._asdict(), rows=rows):
        yield variants, [*table.columns, *variants.extra]
        del variants


def _may_be_typed(table: RawTable, columns: Columns) -> bool:
    """Typed text has words that columns have too: `ALK fusion`, `No alterations detected`."""
    if table.typed or max(len(columns), fields.known_fields(table.columns)) >= SURE_NAMES:
        return False
    if "sample" in columns and table.head and may_be_matrix(table, columns) and has_levels(table):
        return False
    spoken = [word for cell in table.columns[:9] for word in cell.split()[:9] if len(word) > 2]
    no_header = "sample" not in columns and (not table.head or (len(columns) < 2 and "gene" not in columns))
    if no_header or any(current_symbol(word) == word for word in spoken):
        return True
    top = [*table.preamble[-ROWS_ABOVE_HEADER:], " ".join(table.columns[:9])]
    return any(item.kind for item in parse_typed("\n".join(line[:200] for line in top)))


def _has_bases(table: RawTable) -> bool:
    """Alleles under unknown names are worth asking about, since they say more than a protein change."""
    columns = (set(cells) - {"", "-"} for cells in zip(*table.head, strict=True))
    return any(cells and not "".join(cells).strip("ACGT") for cells in columns)


def _without_alleles(table: RawTable, columns: Columns, *, one_tumor: bool) -> EventRows | TypedRows | None:
    if "alleles" in columns:
        return None
    if may_be_matrix(table, columns) and (matrix := read_matrix(table, columns)):
        return matrix
    if not one_tumor:
        columns = with_sample_column(
            table, with_seg_sample(table, columns) if holds_segments(table, columns) else columns
        )
    if holds_segments(table, columns):
        return read_segments(table, columns)
    if holds_fusions(columns):
        return read_fusions(table, columns)
    if not {"gene", "change"} & set(columns):
        return None
    if "result" in columns and not {"change", "cdna"} & set(columns):
        columns = columns | {"change": columns["result"]}
    text = load_columns(table, columns, *_BY_GENE)
    if "gene" in text and (calls := read_gene_calls(table, text)):
        return calls
    placed = {"start", "position"} & set(columns)
    named = {"change", "cdna"} & set(columns) or ("type" in columns and not placed)
    # Positions with no gene are those of a table of mutations whose alleles were not found.
    typed = named and ("gene" in columns or not placed) and not _has_bases(table)
    return read_typed_table(table, text) if typed else None


def read_rows(
    file: str, content: Content, options: ReadOptions, rows: int | None
) -> Iterator[tuple[VariantRows | EventRows | TypedRows, list[str]]]:
    """A file's rows, in parts of about `rows` where it has many tumors' mutations, and its columns."""
    if report := read_report(file, content):
        yield report, []
        return
    with open_table(file, content, _known) as table:
        columns = find_columns(table, options.columns)
        typed = read_typed_text(file, content) if _may_be_typed(table, columns) else None
        wide = len(table.columns) > _WIDEST_VARIANTS and may_be_matrix(table, columns)
        if not typed and not wide and holds_variants(table, options.columns):
            yield from _variants(table, options, rows)
            return
        # Under a heading such as `Gene Alteration`, typed lines need not be rows of a table.
        loose = (
            not table.typed and set(columns) <= {"gene", "change", "result", "type"} and not _has_bases(table)
        )
        try:
            found = typed or _without_alleles(table, columns, one_tumor=options.columns.get("sample") == "")
        except InputError:
            if not (found := read_typed_text(file, content) if loose and "change" in columns else None):
                raise
        found = found or (read_typed_text(file, content) if loose else None)
        if found:
            yield found, table.columns
            return
    # A table's rows can be taken only once.
    with open_table(file, content, fields.known_fields) as table:
        yield from _variants(table, options, rows)


def has_mutations(file: str, content: Content, options: ReadOptions) -> bool:
    """Whether its first rows leave no doubt of that. A VCF may hold segments alone."""
    with open_table(file, content, _known) as table:
        by_segment = is_vcf(table) and all(row[4:5] and row[4][:1] in "<." for row in table.head)
        return not by_segment and holds_variants(table, options.columns)


def _holds_events(table: RawTable) -> bool:
    columns = find_columns(table, {})
    return "alleles" not in columns and (
        holds_segments(table, columns) or holds_fusions(columns) or holds_calls(table, columns)
    )


def _start(content: Path | bytes) -> bytes:
    if isinstance(content, bytes):
        return content[:4]
    with content.open("rb") as stream:
        return stream.read(4)


def further_sheets(file: str, content: Content) -> dict[str, pd.DataFrame]:
    """A lab's workbook may have sheets of copy number and fusions beside the one that `read_rows` takes."""
    if isinstance(content, pd.DataFrame) or not _start(content).startswith(WORKBOOKS):
        return {}
    with unpacked(file, content) as (stream, _):
        if peek(stream, 4) not in WORKBOOKS or read_report(file, content):
            return {}
        (_, first), *others = workbook_tables(file, stream, _known).items()
    frames = {}
    for name, table in others:
        by_name = _holds_events(first) and {"gene", "change"} <= set(find_columns(table, {}))
        if table.head and (by_name or _holds_events(table)):
            frames[f"{file} [{name}]"] = table.load(range(len(table.columns))).set_axis(table.columns, axis=1)
    return frames

"""Which kind of file this is, by its content, and the reader for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from genomil.core.errors import InputError
from genomil.genome.symbols import current_symbol
from genomil.io import fields
from genomil.io.containers import open_table
from genomil.io.event_columns import Columns, find_columns, known_columns, load_columns, with_sample_column
from genomil.io.event_rows import EventRows
from genomil.io.fusions import holds_fusions, read_fusions
from genomil.io.gene_calls import may_be_matrix, read_gene_calls, read_matrix
from genomil.io.lab_reports import read_report
from genomil.io.segments import holds_segments, read_segments, with_seg_sample
from genomil.io.sources import Content
from genomil.io.table import SURE_NAMES, RawTable
from genomil.io.typed_files import TypedRows, read_typed_table, read_typed_text
from genomil.io.variant_rows import VariantRows
from genomil.io.variants import holds_variants, read_variants
from genomil.io.vcf.header import is_vcf

_BY_GENE = "sample", "gene", "call", "change", "cdna", "type", "copies", "vaf", "result", "origin"


class ReadOptions(NamedTuple):
    """The options `columns`, `tumor` and `keep` of `read`."""

    columns: dict[str, str]
    tumors: list[str]
    keep: list[str]


def _known(cells: Sequence[str]) -> int:
    known = fields.known_fields(cells)
    return known if known >= SURE_NAMES else max(known, known_columns(cells))


def _variants(
    table: RawTable, options: ReadOptions, rows: int | None
) -> Iterator[tuple[VariantRows, list[str]]]:
    for variants in read_variants(table, **options._asdict(), rows=rows):
        yield variants, [*table.columns, *variants.extra]
        del variants


def _may_be_typed(table: RawTable, columns: Columns) -> bool:
    """`ALK fusion` and `Gene amplification: MYC` have words that columns have too."""
    if table.typed or len(columns) >= SURE_NAMES:
        return False
    spoken = [word for cell in table.columns[:9] for word in cell.split()[:9] if len(word) > 2]
    return (len(columns) < 2 and "gene" not in columns) or any(
        current_symbol(word) == word for word in spoken
    )


def _without_alleles(table: RawTable, columns: Columns, *, one_tumor: bool) -> EventRows | TypedRows | None:
    if "alleles" in columns and {"chrom", "start", "position"} & set(columns):
        return None
    if may_be_matrix(table, columns) and (matrix := read_matrix(table, columns)):
        return matrix
    if not one_tumor:
        columns = with_sample_column(
            table, with_seg_sample(table, columns) if holds_segments(columns) else columns
        )
    if holds_segments(columns):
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
    # A table with positions is worth asking about: its alleles may stand under other names.
    named = {"change", "cdna", "type", "result"} & set(columns) and not {"start", "position"} & set(columns)
    return read_typed_table(table, text) if named else None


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
        if not typed and holds_variants(table, options.columns):
            yield from _variants(table, options, rows)
            return
        try:
            found = typed or _without_alleles(table, columns, one_tumor=options.columns.get("sample") == "")
        except InputError:
            # Under a line such as `Gene Alteration`, typed rows need not have as many words.
            if (
                table.typed
                or "sample" in columns
                or "change" not in columns
                or not (found := read_typed_text(file, content))
            ):
                raise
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

"""Any table of mutations by position, through the reader of its format."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from genomil.core.errors import InputError, listing
from genomil.io import fields, parts, sample_column, tumor_columns
from genomil.io.annovar import read_annovar, vcf_places
from genomil.io.maf import read_maf
from genomil.io.table import RawTable
from genomil.io.variant_rows import VariantRows
from genomil.io.vcf.header import is_vcf
from genomil.io.vcf.records import read_vcf


def holds_variants(table: RawTable, columns: Mapping[str, str]) -> bool:
    """Whether it has positions and alleles. No row is taken."""
    return is_vcf(table) or set(fields.REQUIRED) <= set(fields.find(table, columns))


def _of_table(
    table: RawTable,
    places: fields.Places,
    tumors: Collection[str],
    keep: Sequence[str],
    rows: int | None,
    *,
    one_tumor: bool,
) -> Iterator[VariantRows]:
    carried = fields.carried(table, keep)
    wanted = [place for found in (*places.values(), *carried.values()) for place in found]
    if "sample" in places:
        for part in parts.split(table, wanted, places["sample"][0], rows) if rows else [table]:
            yield read_maf(part, part.load(wanted), places, carried)
    elif vcf := vcf_places(table):
        yield read_annovar(table, vcf, places, carried, tumors)
    elif not one_tumor and (columns := tumor_columns.find(table, places, wanted, tumors)):
        yield tumor_columns.read_tumor_columns(table, columns, places, carried, wanted)
    else:
        table.optional = unknown = [] if one_tumor else sample_column.candidates(table, wanted)
        yield read_maf(table, table.load(wanted + unknown), places, carried, unknown)


def read_variants(
    table: RawTable,
    *,
    columns: Mapping[str, str] = {},
    tumors: Collection[str] = (),
    keep: Sequence[str] = (),
    rows: int | None = None,
) -> Iterator[VariantRows]:
    """With `rows`, a longer table comes as several parts of whole tumors."""
    found: Iterator[VariantRows]
    if is_vcf(table):
        found, guessed = iter([read_vcf(table, tumors=tumors, keep=keep)]), []
    elif "FORMAT" in table.columns and any(line.startswith("##fileformat=VCF") for line in table.preamble):
        raise InputError(
            f"{table.file} is a VCF whose columns have been changed. Give it as its caller wrote it."
        )
    else:
        places = fields.require(table, fields.find(table, columns))
        found = _of_table(table, places, tumors, keep, rows, one_tumor=columns.get("sample") == "")
        guessed = fields.inferred(table, places, columns)
    for variants in found:
        variants.unterminated = not table.ending.line_break
        if guessed:
            text = (
                f"Going by their values, these columns of {table.file} give the variants: {listing(guessed)}."
            )
            variants.note("columns_inferred", text, "columns")
        yield variants
        del variants

"""Any VCF as it stands, on any genome: nothing is filtered, split or renamed."""

from collections.abc import Iterator
from contextlib import contextmanager

from genomil.core.errors import InputError
from genomil.io.containers import open_table
from genomil.io.fields import known_fields
from genomil.io.sources import Source, resolve
from genomil.io.table import RawTable
from genomil.io.vcf.header import COLUMNS, Header, is_vcf

Record = dict[str, str]
"""A line's cells, under CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO, and any FORMAT and samples' names."""


def _records(table: RawTable, header: Header) -> Iterator[Record]:
    names = [*COLUMNS, *header.samples] if header.samples else COLUMNS[:-1]
    for batch in table.batches(range(len(names))):
        for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            if not cells[1].isdecimal():
                raise InputError(f"{table.file} has a line that is no VCF record: {' '.join(cells)[:60]!r}")
            yield dict(zip(names, cells, strict=True))


@contextmanager
def open_vcf(source: Source) -> Iterator[tuple[Header, Iterator[Record]]]:
    """The header, and the records in the file's order, read as they are taken."""
    file, content = resolve(source)
    with open_table(file, content, known_fields) as table:
        if not is_vcf(table):
            raise InputError(f"{file} is not a VCF: it has no #CHROM line.")
        header = Header.of(table)
        yield header, _records(table, header)

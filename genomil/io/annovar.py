"""ANNOVAR's table of a VCF, where the VCF's own columns follow as Otherinfo."""

import re
from collections.abc import Collection

from genomil.io.fields import Places
from genomil.io.maf import described
from genomil.io.table import RawTable
from genomil.io.variant_rows import VariantRows
from genomil.io.vcf.header import COLUMNS, Header
from genomil.io.vcf.records import read_records
from genomil.io.vcf.samples import samples_to_load

OTHER_INFO = re.compile(r"(?i)other[ _]?info[ _]?(\d{0,5})")
_RECORD = re.compile(r"(?i)[^\t]+\t\d[^\t]*\t[^\t]*\t[ACGTN]+\t[ACGTN*<.][^\t]*")
_DESCRIBING = "gene", "consequence", "protein_change", "population_af"


def vcf_places(table: RawTable) -> list[int]:
    """The VCF's columns in their order, if the table has them."""
    numbers = {
        place: int(match[1] or 0)
        for place, name in enumerate(table.columns)
        if (match := OTHER_INFO.fullmatch(name))
    }
    if not numbers:
        return []
    # Older versions name only the first.
    places = sorted(numbers, key=numbers.__getitem__)
    places += [place for place in range(places[-1], len(table.columns)) if not table.columns[place]]
    for first in range(len(places) - 7):
        records = [[row[place] for place in places[first : first + 5]] for row in table.head]
        if 2 * sum(bool(_RECORD.fullmatch("\t".join(cells))) for cells in records) > len(records):
            return places[first:]
    return []


def read_annovar(
    table: RawTable, vcf: list[int], places: Places, carried: Places, tumors: Collection[str]
) -> VariantRows:
    """The header is lost, so the samples go by their columns' names. A pair is told apart by its reads."""
    own = dict(zip(COLUMNS, vcf, strict=False))
    samples = {table.columns[place] or f"column {place + 1}": place for place in vcf[len(COLUMNS) :]}
    header = Header([], list(samples))
    samples = {name: samples[name] for name in samples_to_load(table.file, header, tumors)}
    places = {field: found for field, found in places.items() if field in _DESCRIBING}
    wanted = [place for found in (*places.values(), *carried.values()) for place in found]
    cells = table.load([*own.values(), *samples.values(), *wanted])
    # A record has a row for each of its alleles, and none says whose it is.
    single = ~cells[own["ALT"]].str.contains(",", regex=False)
    (variants,) = read_records(
        {table.file: header},
        {name: cells[place] for name, place in own.items()},
        {name: cells[place] for name, place in samples.items()},
        tumors=tumors,
        carried={name: table.one_column(cells, found) for name, found in carried.items()},
        described=described(table, cells.where(single, "", axis=0), places),
    )
    variants.skipped += table.skipped
    if len(variants.samples) == 1:
        variants.rows["sample"], variants.samples = "", [""]
        variants.germline = {""} if variants.germline else set()
    return variants

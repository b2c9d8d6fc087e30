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

_DESCRIBING = "gene", "consequence", "protein_change", "population_af"


def vcf_place(table: RawTable) -> int | None:
    """Where the VCF's columns start, if the table has them."""
    first = next((place for place, name in enumerate(table.columns) if name.startswith("Otherinfo")), None)
    for place in range(first, len(table.columns) - 7) if first is not None and table.head else ():
        chrom, position, _, ref = table.head[0][place : place + 4]
        if chrom == table.head[0][0] and position.isdecimal() and re.fullmatch("(?i)[ACGTN]+", ref):
            return place
    return None


def read_annovar(
    table: RawTable, start: int, places: Places, carried: Places, tumors: Collection[str]
) -> VariantRows:
    """The header is lost, so the samples go by their columns' names. A pair is told apart by its reads."""
    own = {name: place for place, name in enumerate(COLUMNS, start) if place < len(table.columns)}
    samples = {
        name or f"column {place + 1}": place
        for place, name in enumerate(table.columns)
        if place >= start + len(COLUMNS)
    }
    header = Header([], list(samples))
    samples = {name: samples[name] for name in samples_to_load(table.file, header, tumors)}
    places = {field: found for field, found in places.items() if field in _DESCRIBING}
    wanted = [place for found in (*places.values(), *carried.values()) for place in found]
    cells = table.load([*own.values(), *samples.values(), *wanted])
    # A record has a row for each of its alleles, and none says whose it is.
    single = ~cells[own["ALT"]].str.contains(",", regex=False)
    variants = read_records(
        table.file,
        header,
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

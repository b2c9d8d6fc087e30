"""From each file to its rows: a long file in parts, and many short ones on all cores."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import cache, partial
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil import executor
from genomil.core.errors import InputError
from genomil.genome import Reference
from genomil.io import event_columns, fields, parts
from genomil.io.containers import open_table
from genomil.io.event_rows import EventRows
from genomil.io.fusions import holds_fusions, read_fusions
from genomil.io.gene_calls import may_be_matrix, read_gene_calls, read_matrix
from genomil.io.maf import read_maf
from genomil.io.segments import holds_segments, read_segments
from genomil.io.sources import Content, digest
from genomil.io.strings import series
from genomil.io.table import SURE_NAMES, RawTable
from genomil.io.variant_rows import VariantRows, read_support
from genomil.io.vcf.header import is_vcf
from genomil.io.vcf.records import read_vcf
from genomil.mutations.events import normalize_events
from genomil.mutations.parsed_file import ParsedFile, parse_rows

SHORT_BYTES, FILES_A_TASK = 2**21, 16
MANY_FILES = 80
"""Fewer are read sooner than a process starts."""


class FilePart(NamedTuple):
    """`mutations` is None for a file of copy number or fusions alone, which joins other files' tumors."""

    file: str
    mutations: ParsedFile | None
    events: EventRows | None
    columns: list[str]
    """The names that its file has, with any wanted INFO keys."""
    digest: str


class ReadOptions(NamedTuple):
    """The options `columns`, `tumor` and `keep` of `read`."""

    columns: dict[str, str]
    tumors: list[str]
    keep: list[str]


def no_mutations() -> pd.DataFrame:
    """A parsed file's table, with no row."""
    return _no_mutations().copy(deep=False)


@cache
def _no_mutations() -> pd.DataFrame:
    text = dict.fromkeys(["sample", "chrom", "position", "ref", "alt"], series([]))
    rows = pd.DataFrame(text | read_support(*np.empty((3, 0))))
    return parse_rows(VariantRows("", rows, {}, Counter(), {}), None).table


def _known(cells: Sequence[str]) -> int:
    known = fields.known_fields(cells)
    return known if known >= SURE_NAMES else max(known, event_columns.known_columns(cells))


def _variants(table: RawTable, options: ReadOptions, rows: int | None) -> Iterator[VariantRows]:
    if is_vcf(table):
        yield read_vcf(table, tumors=options.tumors, keep=options.keep)
        return
    places = fields.match(table.file, table.columns, options.columns)
    carried = {name: found for name in options.keep if (found := fields.namesakes(table.columns, name))}
    wanted = [place for found in (*places.values(), *carried.values()) for place in found]
    for part in (
        parts.split(table, wanted, places["sample"][0], rows) if rows and "sample" in places else [table]
    ):
        yield read_maf(part, part.load(wanted), places, carried)


def _event_table(table: RawTable, columns: event_columns.Columns) -> EventRows | None:
    if holds_segments(columns):
        return read_segments(table, columns)
    if holds_fusions(columns):
        return read_fusions(table, columns)
    if may_be_matrix(table, columns):
        return read_matrix(table, columns)
    if "gene" in columns:
        wanted = "sample", "gene", "call", "change", "cdna", "type", "copies", "vaf"
        return read_gene_calls(table, event_columns.load_columns(table, columns, *wanted))
    return None


def _rows(
    file: str, content: Content, options: ReadOptions, rows: int | None
) -> Iterator[tuple[VariantRows | EventRows, list[str]]]:
    """What a file holds, told by its content, and its columns."""
    with open_table(file, content, _known) as table:
        columns = event_columns.find_columns(table, options.columns)
        if "alleles" in columns:
            for variants in _variants(table, options, rows):
                yield variants, [*table.columns, *variants.extra]
            return
        if events := _event_table(table, columns):
            yield events, table.columns
            return
    # A table's rows can be taken only once.
    with open_table(file, content, fields.known_fields) as table:
        for variants in _variants(table, options, rows):
            yield variants, [*table.columns, *variants.extra]


def _of_file(
    file: str, content: Content, options: ReadOptions, reference: Reference | None, rows: int | None
) -> Iterator[FilePart]:
    with ThreadPoolExecutor(1) as background:
        hashed = None if _is_short((file, content)) else background.submit(digest, content)
        # What is in memory already never goes to disk.
        for found, columns in _rows(file, content, options, rows if isinstance(content, Path) else None):
            events = found if isinstance(found, EventRows) else getattr(found, "events", None)
            parsed = None if isinstance(found, EventRows) else parse_rows(found, reference)
            del found
            events = normalize_events(events) if events else None
            yield FilePart(file, parsed, events, columns, hashed.result() if hashed else digest(content))


def event_files(files: Mapping[str, Content], options: ReadOptions) -> Iterator[FilePart]:
    """Those of the files that have events alone. The others are read no further than their header."""
    for file, content in files.items():
        # A file's faults are told when its turn comes.
        with suppress(InputError):
            with open_table(file, content, _known) as table:
                by_segment = is_vcf(table) and any("<ID=END," in line for line in table.preamble)
                if not by_segment and "alleles" in event_columns.find_columns(table, options.columns):
                    continue
            part = next(_of_file(file, content, options, None, None))
            if not part.mutations:
                yield part


def _of_some(
    options: ReadOptions, genome: Path | None, rows: int | None, files: list[tuple[str, Content]]
) -> list[FilePart]:
    with Reference(genome) if genome else nullcontext() as reference:
        return [part for file in files for part in _of_file(*file, options, reference, rows)]


def _is_short(file: tuple[str, Content]) -> bool:
    return isinstance(file[1], Path) and file[1].stat().st_size <= SHORT_BYTES


def parse_files(
    files: Mapping[str, Content], options: ReadOptions, reference: Reference | None, rows: int | None
) -> Generator[FilePart, None, None]:
    """In the files' order. With `rows`, a longer table comes as several parts of whole tumors."""
    for short, group in groupby(files.items(), _is_short):
        run = list(group)
        if short and len(run) >= MANY_FILES:
            tasks = (run[start : start + FILES_A_TASK] for start in range(0, len(run), FILES_A_TASK))
            work = partial(_of_some, options, reference.indexed if reference else None, rows)
            yield from chain.from_iterable(executor.run(work, tasks))
        else:
            for file in run:
                yield from _of_file(*file, options, reference, rows)

"""From each file to its rows: a long file in parts, and many short ones on all cores."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping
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
from genomil.io.event_rows import EventRows
from genomil.io.sources import Content, digest
from genomil.io.strings import series
from genomil.io.typed_files import TypedRows
from genomil.io.variant_rows import VariantRows, read_support
from genomil.mutations.events import normalize_events
from genomil.mutations.formats import ReadOptions, has_mutations, read_rows
from genomil.mutations.parsed_file import ParsedFile, parse_rows
from genomil.mutations.typed_rows import parse_typed_rows

SHORT_BYTES, FILES_A_TASK = 2**21, 16
MANY_FILES = 250
"""Fewer are read sooner than a process starts."""


class FilePart(NamedTuple):
    """`mutations` is None for a file of copy number or fusions alone, which joins other files' tumors."""

    file: str
    mutations: ParsedFile | None
    events: list[EventRows]
    columns: list[str]
    """The names that its file has, with any wanted INFO keys."""
    digest: str


def no_mutations() -> pd.DataFrame:
    """A parsed file's table, with no row."""
    return _no_mutations().copy(deep=False)


@cache
def _no_mutations() -> pd.DataFrame:
    text = dict.fromkeys(["sample", "chrom", "position", "ref", "alt"], series([]))
    rows = pd.DataFrame(text | read_support(*np.empty((3, 0))))
    return parse_rows(VariantRows("", rows, {}, Counter(), {}), None).table


def _parsed(
    rows: VariantRows | EventRows | TypedRows, reference: Reference | None
) -> tuple[ParsedFile | None, list[EventRows]]:
    if isinstance(rows, EventRows):
        return None, [rows]
    if isinstance(rows, TypedRows):
        return parse_typed_rows(rows, no_mutations())
    # A lab's report with no mutation is still a tumor, and names none in its events.
    if rows.events and rows.events.samples and not len(rows.rows):
        return None, [rows.events]
    return parse_rows(rows, reference), [rows.events] if rows.events else []


def _of_file(
    file: str, content: Content, options: ReadOptions, reference: Reference | None, rows: int | None
) -> Iterator[FilePart]:
    with ThreadPoolExecutor(1) as background:
        hashed = None if _is_short((file, content)) else background.submit(digest, content)
        # What is in memory already never goes to disk.
        for found, columns in read_rows(file, content, options, rows if isinstance(content, Path) else None):
            parsed, events = _parsed(found, reference)
            del found
            events = list(map(normalize_events, events))
            yield FilePart(file, parsed, events, columns, hashed.result() if hashed else digest(content))


def event_files(files: Mapping[str, Content], options: ReadOptions) -> Iterator[FilePart]:
    """Those of the files that have events alone."""
    for file, content in files.items():
        # A file's faults are told when its turn comes.
        with suppress(InputError):
            if not has_mutations(file, content, options):
                part = next(_of_file(file, content, options, None, None))
                yield from [] if part.mutations else [part]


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

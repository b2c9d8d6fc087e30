"""From each file to its rows: a long file in parts, and many short ones in pools or on all cores."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext, suppress
from functools import cache, partial
from itertools import chain, groupby, pairwise
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np
import pandas as pd

from genomil import executor
from genomil.core.errors import InputError
from genomil.core.threads import ahead
from genomil.genome import Reference
from genomil.io.event_rows import EventRows
from genomil.io.sources import Content, digest
from genomil.io.strings import series
from genomil.io.typed_files import TypedRows
from genomil.io.variant_rows import VariantRows, read_support
from genomil.mutations.events import normalize_events
from genomil.mutations.formats import ReadOptions, has_mutations, read_rows
from genomil.mutations.parsed_file import ParsedFile, parse_rows
from genomil.mutations.pooling import parse_pools
from genomil.mutations.typed_rows import parse_typed_rows

SHORT_BYTES = 2**21
BATCH_BYTES, BATCH_FILES = 2**23, 64
MANY_FILES, MANY_POOLED_FILES = 250, 5_000
"""Fewer are read sooner than a process starts."""
File = tuple[str, Content]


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
    with ThreadPoolExecutor(1) as background, ExitStack() as stack:
        # A refusal does not wait for a large file's digest.
        stack.callback((abandoned := Event()).set)
        hashed = None if _size(content) <= SHORT_BYTES else background.submit(digest, content, abandoned)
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


def _of_batch(
    options: ReadOptions, reference: Reference | None, rows: int | None, files: list[File]
) -> list[FilePart]:
    # A reference judges each file by all its rows.
    pooled = {} if reference or len(files) < 2 else parse_pools(dict(files), options, rows)
    parts = []
    for file, content in files:
        if file in pooled:
            parts.append(FilePart(file, pooled[file][0], [], pooled[file][1], digest(content)))
        else:
            parts += _of_file(file, content, options, reference, rows)
    return parts


def _in_worker(
    options: ReadOptions, genome: Path | None, rows: int | None, files: list[File]
) -> list[FilePart]:
    with Reference(genome) if genome else nullcontext() as reference:
        return _of_batch(options, reference, rows, files)


def _size(content: Content) -> float:
    if isinstance(content, pd.DataFrame):
        return np.inf
    return content.stat().st_size if isinstance(content, Path) else len(content)


def _batches(files: list[File]) -> list[list[File]]:
    shares = np.cumsum([max(_size(content) / BATCH_BYTES, 1 / BATCH_FILES) for _, content in files])
    starts = np.flatnonzero(np.diff(np.ceil(shares), prepend=-1)).tolist()
    return [files[start:end] for start, end in pairwise([*starts, len(files)])]


def _of_short_files(
    files: list[File], options: ReadOptions, reference: Reference | None, rows: int | None
) -> Iterator[list[FilePart]]:
    """The first batch shows whether they pool. Pools work in Arrow and zlib, where threads help."""
    first, *rest = _batches(files)
    here = partial(_of_batch, options, reference, rows)
    parts = here(first)
    pooled = 2 * len({id(part.mutations.table) if part.mutations else id(part) for part in parts}) <= len(
        parts
    )
    yield parts
    on_disk = all(isinstance(content, Path) for _, content in files)
    if on_disk and len(files) >= (MANY_POOLED_FILES if pooled else MANY_FILES):
        genome = reference.indexed if reference else None
        yield from executor.run(partial(_in_worker, options, genome, rows), rest)
    else:
        yield from ahead(here, rest) if pooled else map(here, rest)


def parse_files(
    files: Mapping[str, Content], options: ReadOptions, reference: Reference | None, rows: int | None
) -> Generator[FilePart, None, None]:
    """In the files' order. With `rows`, a longer table comes as several parts of whole tumors."""
    for short, group in groupby(files.items(), lambda file: _size(file[1]) <= SHORT_BYTES):
        if short:
            yield from chain.from_iterable(_of_short_files(list(group), options, reference, rows))
        else:
            for file in group:
                yield from _of_file(*file, options, reference, rows)

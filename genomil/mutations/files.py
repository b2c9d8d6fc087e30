"""From each file to its rows: a long file in parts, and many short ones on all cores."""

from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from genomil import executor
from genomil.genome import Reference
from genomil.io import fields, parts
from genomil.io.containers import open_sheet
from genomil.io.maf import read_maf
from genomil.io.sources import Content, digest
from genomil.io.table import Sheet
from genomil.io.vcf.records import is_vcf, read_vcf
from genomil.mutations.parsed_file import ParsedFile, take_in

SHORT_BYTES, FILES_A_TASK = 2**21, 16
MANY_FILES = 80
"""Fewer are read sooner than a process starts."""


class FilePart(NamedTuple):
    parsed: ParsedFile
    columns: list[str]
    """The names that its file has, with any wanted INFO keys."""
    digest: str


class ReadOptions(NamedTuple):
    """The options `columns`, `tumor` and `keep` of `read`."""

    columns: dict[str, str]
    tumors: list[str]
    keep: list[str]


def _of_sheet(
    sheet: Sheet, options: ReadOptions, reference: Reference | None, rows: int | None
) -> Iterator[ParsedFile]:
    if is_vcf(sheet):
        yield take_in(read_vcf(sheet, tumors=options.tumors, keep=options.keep), reference)
        return
    places = fields.match(sheet.file, sheet.columns, options.columns)
    carried = {name: found for name in options.keep if (found := fields.namesakes(sheet.columns, name))}
    wanted = [place for found in (*places.values(), *carried.values()) for place in found]
    for part in (
        parts.split(sheet, wanted, places["sample"][0], rows) if rows and "sample" in places else [sheet]
    ):
        yield take_in(read_maf(part, part.load(wanted), places, carried), reference)


def _of_file(
    file: str, content: Content, options: ReadOptions, reference: Reference | None, rows: int | None
) -> Iterator[FilePart]:
    with open_sheet(file, content, fields.known_fields) as sheet, ThreadPoolExecutor(1) as background:
        hashed = background.submit(digest, content)
        # What is in memory already never goes to disk.
        for parsed in _of_sheet(sheet, options, reference, rows if isinstance(content, Path) else None):
            carried = [name for name in options.keep if name in parsed.table and is_vcf(sheet)]
            yield FilePart(parsed, sheet.columns + carried, hashed.result())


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

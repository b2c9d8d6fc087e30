"""The one way in for the command, Python and the upload."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.genome import Reference, build_name
from genomil.io import fields
from genomil.io.sources import Source, Upload, resolve
from genomil.mutations.assembly import assemble
from genomil.mutations.cohort import Cohort
from genomil.mutations.files import FilePart, ReadOptions, event_files, parse_files
from genomil.mutations.joining import EventFiles
from genomil.mutations.sample_names import numbered

PART_ROWS = 1_500_000


def _names(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))


class _Reading:
    """The options of `read`, checked, and what has been seen so far."""

    def __init__(
        self,
        *,
        build: str | None = None,
        reference: str | Path | Reference | None = None,
        columns: Mapping[str, str] | None = None,
        join: bool = False,
        tumor: str | Iterable[str] | None = None,
        keep: Sequence[str] = (),
    ) -> None:
        self.build = build_name(str(build)) if build else ""
        if build and not self.build:
            raise InputError(f"The build must be GRCh37 or GRCh38, not {build}.")
        chosen = {field: name for field, name in (columns or {}).items() if name is not None}
        if unknown := [field for field in chosen if field not in fields.FIELDS]:
            raise InputError(
                f"There is no field {listing(unknown)}. The fields: {listing(list(fields.FIELDS))}."
            )
        self.options = ReadOptions(chosen, _names(tumor), _names(keep))
        self.reference, self.waiting = reference, EventFiles(join=join)
        self.digests: dict[str, str] = {}
        self.found: dict[str, None] = {}
        self.samples: set[str] = set()

    def _cohort(self, held: list[FilePart], *, last: bool, seen_all: bool = True) -> Cohort:
        columns, tumors, keep = self.options
        found = list(self.found)
        wanted = filter(None, (*columns.values(), *tumors, *keep))
        absent = [name for name in wanted if not fields.namesakes(found, name)]
        if absent and (seen_all or set(absent) & set(keep)):
            raise InputError(f"There is no column {listing(absent)}. The columns: {listing(found)}.")
        cohort = assemble(
            held, self.waiting, self.digests, build=self.build, keep=keep, taken=self.samples, last=last
        )
        self.samples.update(cohort.samples)
        return cohort

    def _see(self, part: FilePart) -> None:
        self.digests[part.file] = part.digest
        self.found |= dict.fromkeys(part.columns)
        if part.events and not part.mutations:
            self.waiting.files[part.file] = part.events

    def cohorts(self, sources: Source | Iterable[Source], rows: int | None) -> Iterator[Cohort]:
        single = isinstance(sources, str | os.PathLike | Upload | pd.DataFrame)
        resolved = [resolve(source) for source in ([sources] if single else sources)]  # type: ignore[list-item,union-attr]
        if not resolved:
            raise InputError("No file was given.")
        names, contents = zip(*resolved, strict=True)
        files = dict(zip(numbered(names), contents, strict=True))
        held: list[FilePart] = []
        size = 0
        with ExitStack() as stack:
            reference = self.reference or None
            if reference is not None and not isinstance(reference, Reference):
                reference = stack.enter_context(Reference(reference))
            for part in stack.enter_context(closing(parse_files(files, self.options, reference, rows))):
                self._see(part)
                if not part.mutations:
                    continue
                if rows and held and (size + len(part.mutations.table) > rows or held[-1].file == part.file):
                    # A tumor leaves with all its events, wherever their files stand in the list.
                    later = {file: it for file, it in files.items() if file not in self.digests}
                    for ahead in () if self.samples else event_files(later, self.options):
                        self._see(ahead)
                    yield self._cohort(held, last=False, seen_all=not later)
                    held, size = [], 0
                held.append(part)
                size += len(part.mutations.table)
            yield self._cohort(held, last=True)


def read(
    sources: Source | Iterable[Source],
    *,
    build: str | None = None,
    reference: str | Path | Reference | None = None,
    columns: Mapping[str, str] | None = None,
    join: bool = False,
    tumor: str | Iterable[str] | None = None,
    keep: Sequence[str] = (),
) -> Cohort:
    """Read files or frames of mutations, copy number and fusions into one cohort, joined by sample.

    build: GRCh37 or GRCh38, for files that do not settle it. Only `annotate` needs one.
    reference: a FASTA or 2bit file, to check the alleles against and take flanking bases from.
    columns: the file's column for any of `FIELDS`, such as `{"start": "Locus"}`.
    join: the files are parts of one sample, or of the same samples.
    tumor: the tumor's column in a VCF that does not show it; several names for several tumors.
    keep: more columns (or a VCF's INFO keys) to carry along under their own names.
    """
    reading = _Reading(build=build, reference=reference, columns=columns, join=join, tumor=tumor, keep=keep)
    (cohort,) = reading.cohorts(sources, None)
    return cohort


def read_in_parts(
    sources: Source | Iterable[Source], *, rows: int = PART_ROWS, **options: Any
) -> Iterator[Cohort]:
    """What `read` gives with the same options, as cohorts of whole tumors with about `rows` rows each.

    Memory stays bounded however many tumors there are. Joined files always make one cohort.
    """
    reading = _Reading(**options)
    return reading.cohorts(sources, None if reading.waiting.join else rows)

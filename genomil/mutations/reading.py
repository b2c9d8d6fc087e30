"""The one way in for the command, Python and the upload."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.genome import BUILDS, Reference, build_name
from genomil.genome.models import genome_of_lengths
from genomil.io import fields
from genomil.io.sources import Source, Upload, resolve
from genomil.mutations import flanks
from genomil.mutations.annotation import ANNOTATED
from genomil.mutations.assembly import assemble
from genomil.mutations.cohort import Cohort
from genomil.mutations.files import FilePart, event_files, parse_files
from genomil.mutations.formats import ReadOptions, further_sheets
from genomil.mutations.joining import EventFiles
from genomil.mutations.sample_names import numbered

PART_ROWS = 1_500_000


def _names(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))


def _build(word: str | None) -> str:
    if word and not build_name(str(word)):
        raise InputError(f"The build must be GRCh37 or GRCh38, not {word}.", option="build")
    return build_name(str(word or ""))


def _opened(reference: str | Path | Reference | None) -> AbstractContextManager[Reference | None]:
    if isinstance(reference, Reference):
        return nullcontext(reference)
    return Reference(reference) if reference else nullcontext()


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
        self.build = _build(build)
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
        if not part.mutations:
            (self.waiting.files[part.file],) = part.events

    def cohorts(self, sources: Source | Iterable[Source], rows: int | None) -> Iterator[Cohort]:
        single = isinstance(sources, str | os.PathLike | Upload | pd.DataFrame)
        resolved = [resolve(source) for source in ([sources] if single else sources)]  # type: ignore[list-item,union-attr]
        if not resolved:
            raise InputError("No file was given.")
        sheets = ([file, *further_sheets(*file).items()] for file in resolved)
        names, contents = zip(*chain.from_iterable(sheets), strict=True)
        files = dict(zip(numbered(names), contents, strict=True))
        held: list[FilePart] = []
        size = 0
        with ExitStack() as stack:
            reference = stack.enter_context(_opened(self.reference))
            for part in stack.enter_context(closing(parse_files(files, self.options, reference, rows))):
                self._see(part)
                if not part.mutations:
                    continue
                if rows and held and (size + part.mutations.size > rows or held[-1].file == part.file):
                    # A tumor leaves with all its events, wherever their files stand in the list.
                    later = {file: it for file, it in files.items() if file not in self.digests}
                    for ahead in () if self.samples else event_files(later, self.options):
                        self._see(ahead)
                    yield self._cohort(held, last=False, seen_all=not later)
                    held, size = [], 0
                held.append(part)
                size += part.mutations.size
            if not held and not any(events.samples for events in self.waiting.files.values()):
                raise InputError(f"There is no row under the header of {listing(list(files), 3)}.")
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


def _with_flanks(cohort: Cohort, reference: Reference) -> Cohort:
    table, stated, notes = cohort.table.copy(), cohort.origins.stated.copy(), list(cohort.notes)
    own = table[(table.start > 0) & ~table["sample"].isin(cohort.origins.index[cohort.origins.typed])]
    for file, rows in own.groupby(own["sample"].map(cohort.origins.file), observed=True):
        flanked, misfits = flanks.from_reference(str(file), rows.reset_index(drop=True), reference)
        table.loc[rows.index, ["five", "three"]] = flanked[["five", "three"]].set_axis(rows.index)
        if misfits:
            text = f"The reference lacks or contradicts the bases of {misfits:,} of the mutations in {file}."
            notes.append(Note(text, "reference_misfits", cohort.origins.files[rows["sample"].iloc[0]][0]))
        if (genome := genome_of_lengths(reference.contigs)) in BUILDS and misfits < len(rows):
            stated[(cohort.origins.file == file) & (stated == "")] = genome
    return replace(cohort, table=table, origins=cohort.origins.assign(stated=stated), notes=notes)


def with_options(
    cohort: Cohort, *, build: str | None = None, reference: str | Path | Reference | None = None
) -> Cohort:
    """The cohort as if `read` had been given these too. With either, it is to be annotated again."""
    if not build and not reference:
        return cohort
    with _opened(reference) as genome:
        cohort = _with_flanks(cohort, genome) if genome else cohort
    origins = cohort.origins
    given = origins.given.where((origins.typed & (origins.stated != "")) | (not build), _build(build))
    origins = origins.assign(given=given, build=origins.stated.where(origins.stated.isin(BUILDS), given))
    return replace(cohort, table=cohort.table.drop(columns=ANNOTATED, errors="ignore"), origins=origins)

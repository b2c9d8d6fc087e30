"""The one way in for the command, Python and the upload."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from genomil.errors import InputError
from genomil.genome import Reference, build_name
from genomil.mutations import fields, parts
from genomil.mutations.assembly import assemble
from genomil.mutations.cohort import Cohort
from genomil.mutations.intake import Intake, take_in
from genomil.mutations.maf import read_maf
from genomil.mutations.naming import numbered
from genomil.mutations.questions import listing
from genomil.mutations.sheet import Sheet
from genomil.mutations.sources import Source, Upload, digest, resolve
from genomil.mutations.tables import open_sheet
from genomil.mutations.vcf import is_vcf, read_vcf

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
        self.columns = {field: name for field, name in (columns or {}).items() if name}
        if unknown := [field for field in self.columns if field not in fields.FIELDS]:
            raise InputError(
                f"There is no field {listing(unknown)}. The fields: {listing(list(fields.FIELDS))}."
            )
        self.reference, self.join, self.tumors, self.keep = reference, join, _names(tumor), _names(keep)
        self.digests: dict[str, Future[str]] = {}
        self.found: dict[str, None] = {}
        self.samples: set[str] = set()

    def _intakes(self, sheet: Sheet, reference: Reference | None, rows: int | None) -> Iterator[Intake]:
        self.found |= dict.fromkeys(sheet.columns)
        if is_vcf(sheet):
            intake = take_in(read_vcf(sheet, tumors=self.tumors, keep=self.keep), reference)
            self.found |= dict.fromkeys(name for name in self.keep if name in intake.table)
            yield intake
            return
        places = fields.match(sheet.file, sheet.columns, self.columns)
        carried = {name: found for name in self.keep if (found := fields.namesakes(sheet.columns, name))}
        wanted = [place for found in (*places.values(), *carried.values()) for place in found]
        for part in (
            parts.split(sheet, wanted, places["sample"][0], rows) if rows and "sample" in places else [sheet]
        ):
            yield take_in(read_maf(part, part.load(wanted), places, carried), reference)

    def _cohort(self, intakes: list[Intake], *, last: bool) -> Cohort:
        found = list(self.found)
        named = *self.columns.values(), *self.tumors, *self.keep
        absent = [name for name in named if not fields.namesakes(found, name)]
        if absent and (last or set(absent) & set(self.keep)):
            raise InputError(f"There is no column {listing(absent)}. The columns: {listing(found)}.")
        cohort = assemble(
            intakes, self.digests, join=self.join, build=self.build, keep=self.keep, taken=self.samples
        )
        self.samples.update(cohort.samples)
        return cohort

    def cohorts(self, sources: Source | Iterable[Source], rows: int | None) -> Iterator[Cohort]:
        single = isinstance(sources, str | os.PathLike | Upload | pd.DataFrame)
        resolved = [resolve(source) for source in ([sources] if single else sources)]  # type: ignore[list-item,union-attr]
        if not resolved:
            raise InputError("No file was given.")
        files = numbered([name for name, _ in resolved])
        held: list[Intake] = []
        with ExitStack() as stack:
            background = stack.enter_context(ThreadPoolExecutor(1))
            reference = self.reference or None
            if reference is not None and not isinstance(reference, Reference):
                reference = stack.enter_context(Reference(reference))
            for file, (_, content) in zip(files, resolved, strict=True):
                with open_sheet(file, content, fields.known_fields) as sheet:
                    self.digests[file] = background.submit(digest, content)
                    # What is in memory already never goes to disk.
                    for intake in self._intakes(
                        sheet, reference, rows if isinstance(content, Path) else None
                    ):
                        size = sum(len(it.table) for it in (*held, intake))
                        if rows and held and (size > rows or held[-1].file == file):
                            yield self._cohort(held, last=file == files[-1])
                            held = []
                        held.append(intake)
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
    """Read MAFs, VCFs, spreadsheets or frames into one table of mutations.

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
    return reading.cohorts(sources, None if reading.join else rows)

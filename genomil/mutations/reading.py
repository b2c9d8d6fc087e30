"""The one way in for the command, Python and the upload."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from inspect import signature
from itertools import chain
from pathlib import Path
from typing import Any

from genomil.core.errors import InputError, listing
from genomil.genome import Reference
from genomil.io import fields
from genomil.io.sources import Source, listed, resolve
from genomil.mutations.assembly import assemble
from genomil.mutations.cohort import Cohort
from genomil.mutations.files import FilePart, event_files, parse_files
from genomil.mutations.formats import ReadOptions, further_sheets
from genomil.mutations.genome_options import given_build, opened
from genomil.mutations.joining import EventFiles
from genomil.mutations.sample_names import numbered

PART_ROWS = 1_500_000


def _names(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))


class _Reading:
    """The options of `read`, checked, and what has been seen so far."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.build, self.reference = given_build(options["build"]), options["reference"]
        chosen = {field: name for field, name in (options["columns"] or {}).items() if name is not None}
        if unknown := [field for field in chosen if field not in fields.FIELDS]:
            raise InputError(
                f"There is no field {listing(unknown)}. The fields: {listing(list(fields.FIELDS))}."
            )
        self.options = ReadOptions(chosen, _names(options["tumor"]), _names(options["keep"]))
        self.waiting = EventFiles(join=options["join"])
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
        resolved = list(map(resolve, listed(sources)))
        if not resolved:
            raise InputError("No file was given.")
        sheets = ([file, *further_sheets(*file).items()] for file in resolved)
        names, contents = zip(*chain.from_iterable(sheets), strict=True)
        files = dict(zip(numbered(names), contents, strict=True))
        held: list[FilePart] = []
        size = 0
        with ExitStack() as stack:
            reference = stack.enter_context(opened(self.reference))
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
    (cohort,) = _Reading(locals()).cohorts(sources, None)
    return cohort


def read_in_parts(
    sources: Source | Iterable[Source], *, rows: int = PART_ROWS, **options: Any
) -> Iterator[Cohort]:
    """What `read` gives with the same options, as cohorts of whole tumors with about `rows` rows each.

    Memory stays bounded however many tumors there are. Joined files always make one cohort.
    """
    given = signature(read).bind(sources, **options)
    given.apply_defaults()
    reading = _Reading(given.arguments)
    return reading.cohorts(sources, None if reading.waiting.join else rows)

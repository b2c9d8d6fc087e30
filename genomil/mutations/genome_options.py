"""The options `build` and `reference`, for files that are being read and for a cohort that has been."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from genomil.core.errors import InputError
from genomil.core.notes import Note
from genomil.genome import BUILDS, Reference, build_name
from genomil.mutations import flanks
from genomil.mutations.annotation import ANNOTATED
from genomil.mutations.cohort import Cohort


def given_build(word: str | None) -> str:
    if word and not build_name(str(word)):
        raise InputError(f"The build must be GRCh37 or GRCh38, not {word}.", option="build")
    return build_name(str(word or ""))


def opened(reference: str | Path | Reference | None) -> AbstractContextManager[Reference | None]:
    if isinstance(reference, Reference):
        return nullcontext(reference)
    return Reference(reference) if reference else nullcontext()


def _with_flanks(cohort: Cohort, reference: Reference) -> Cohort:
    table, stated, notes = cohort.table.copy(), cohort.origins.stated.copy(), list(cohort.notes)
    own = table[(table.start > 0) & ~table["sample"].isin(cohort.origins.index[cohort.origins.typed])]
    for file, rows in own.groupby(own["sample"].map(cohort.origins.file), observed=True):
        flanked, build, found = flanks.from_reference(str(file), rows.reset_index(drop=True), reference)
        table.loc[rows.index, ["five", "three"]] = flanked[["five", "three"]].set_axis(rows.index)
        notes += [Note(note, note.code, cohort.origins.files[rows["sample"].iloc[0]][0]) for note in found]
        stated[(cohort.origins.file == file) & (stated == "")] = build
    return replace(cohort, table=table, origins=cohort.origins.assign(stated=stated), notes=notes)


def with_options(
    cohort: Cohort, *, build: str | None = None, reference: str | Path | Reference | None = None
) -> Cohort:
    """The cohort as if `read` had been given these too. With either, it is to be annotated again."""
    if not build and not reference:
        return cohort
    with opened(reference) as genome:
        cohort = _with_flanks(cohort, genome) if genome else cohort
    origins = cohort.origins
    given = origins.given.where((origins.typed & (origins.stated != "")) | (not build), given_build(build))
    origins = origins.assign(given=given, build=origins.stated.where(origins.stated.isin(BUILDS), given))
    return replace(cohort, table=cohort.table.drop(columns=ANNOTATED, errors="ignore"), origins=origins)

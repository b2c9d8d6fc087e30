"""Which files of a batch cannot be read, so that the rest can go on."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from genomil.core.errors import InputError, TumorNeeded
from genomil.core.notes import Note
from genomil.io.sources import Source, Upload, listed
from genomil.mutations.annotation import annotate
from genomil.mutations.reading import read_in_parts


def _name(source: Source) -> str:
    return (
        "table"
        if isinstance(source, pd.DataFrame)
        else source.name
        if isinstance(source, Upload)
        else str(source)
    )


def _failure(files: list[Source], options: dict[str, Any]) -> InputError | OSError | None:
    try:
        for cohort in read_in_parts(files, **options):
            annotate(cohort)
    except (InputError, OSError) as error:
        return error
    return None


def _failure_alone(file: Source, options: dict[str, Any]) -> InputError | OSError | None:
    """The columns and tumors that the options name may be those of the batch's other files."""
    plain = options | {"columns": None, "tumor": None}
    error = _failure([file], plain)
    if isinstance(error, TumorNeeded):
        return _failure(
            [file], plain | {"tumor": [it for it in options["tumor"] or () if it in error.choices]}
        )
    return _failure([file], options | {"tumor": None}) if error and options["columns"] else error


def without_unreadable(sources: Source | Iterable[Source], **options: Any) -> tuple[list[Source], list[Note]]:
    """The sources that `read` and `annotate` take with these options, and a note for each of the others.

    Where none is left, or the fault is no one file's, it is raised.
    """
    files = listed(sources)
    errors = {place: error for place, file in enumerate(files) if (error := _failure_alone(file, options))}
    while rest := [file for place, file in enumerate(files) if place not in errors]:
        # A file of copy number or fusions is refused, by name, when its tumor's mutations are gone.
        error = _failure(rest, options)
        if error is None:
            return rest, [
                Note(f"Skipped {_name(files[place])}. {error}", "unreadable", _name(files[place]))
                for place, error in sorted(errors.items())
            ]
        named = [p for p, file in enumerate(files) if str(error).startswith(f"{Path(_name(file)).name} ")]
        if not set(named) - set(errors):
            raise error
        errors = dict.fromkeys(named, error) | errors
    raise next(iter(errors.values()), InputError("No file was given."))

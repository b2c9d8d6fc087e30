"""What is known of each sample beside its alterations, read alike for training, scoring and the pages."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.core.spelling import key
from genomil.io.labels import label_classes, label_numbers, read_labels
from genomil.io.sources import Source
from genomil.io.strings import decimals
from genomil.mutations.clinical_words import DAYS_A_YEAR, MAX_AGE, READERS, plain
from genomil.mutations.patients import look_up, rows_by_name

CLINICAL = list(READERS)
# Best first, as `key` writes them.
_COLUMNS = {
    "sex": ["sex", "gender", "patientsex", "sexatbirth", "demographicgender"],
    "age": [
        *("age", "ageyears", "ageinyears", "ageyrs", "agey", "patientage", "ageatbiopsy", "ageatsequencing"),
        *("ageatdiagnosis", "diagnosisage", "ageatindex", "ageatinitialpathologicdiagnosis"),
        *("agedays", "ageindays", "agemonths", "ageinmonths"),
    ],
    "biopsy_site": ["biopsysite", "siteofbiopsy", "metastaticsite", "metastasissite", "specimensite"],
    "histology": ["histology", "morphology"],
}
_NAMING = ("sample", "patient", "fold")
# Above any age in months, and any year of birth.
_SURELY_DAYS = 2200


class ModelInput(Protocol):
    """A model's sample-level input, as its recipe states it."""

    @property
    def column(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def values(self) -> Sequence[str]: ...


@dataclass(frozen=True, eq=False)
class Covariates:
    """A sample table, understood. Its frames have a row more than `names`, for the samples that it lacks."""

    names: pd.DataFrame
    _clinical: pd.DataFrame
    _inputs: pd.DataFrame
    _unclear: dict[int, list[str]]
    """By row: why some of its values are left out."""
    _notes: list[Note]

    @cached_property
    def _lookup(self) -> dict[str, int]:
        return rows_by_name(self.names, any_of_patient=True)

    def clinical(self, samples: Sequence[str]) -> pd.DataFrame:
        """A row per sample: sex, age (years), biopsy_site and histology, NaN where unknown."""
        return self._clinical.iloc[look_up(samples, self._lookup)].reset_index(drop=True)

    def inputs(self, samples: Sequence[str]) -> pd.DataFrame:
        """A row per sample, with the model's covariates that were given, as its recipe spells them."""
        return self._inputs.iloc[look_up(samples, self._lookup)].reset_index(drop=True)

    def notes(self, samples: Sequence[str]) -> list[Note]:
        """What was not used for these samples, which are all of a run's. A table that has none is refused."""
        rows = look_up(samples, self._lookup)
        if not len(self.names) or not len(rows):
            return []
        if (rows < 0).all():
            raise InputError(
                f"The sample table matches no sample. It has {listing(self.names['sample'].tolist(), 3)}, "
                f"and the tumors are named {listing(samples, 3)}.",
                option="samples",
            )
        notes = list(self._notes)
        if absent := [sample for sample, row in zip(samples, rows, strict=True) if row < 0]:
            text = f"The sample table has no row for {listing(absent, 5)}."
            notes.append(Note(text, "not_in_sample_table", option="samples"))
        return notes + self.unclear(samples)

    def unclear(self, samples: Sequence[str]) -> list[Note]:
        """Each value of these samples that is left out, and why."""
        return [
            Note(text, "unclear_covariate", sample=sample, option="samples")
            for sample, row in zip(samples, look_up(samples, self._lookup).tolist(), strict=True)
            for text in self._unclear.get(row, ())
        ]


def _role(column: str) -> str | None:
    return next((role for role, names in _COLUMNS.items() if key(column) in names), None)


def _column(table: pd.DataFrame, names: Sequence[str]) -> str | None:
    """The first of these that the table has, in that spelling or another."""
    keys = {key(column): column for column in reversed(table.columns)}
    return next((name if name in table else keys[key(name)] for name in names if key(name) in keys), None)


def _with_unit(ages: pd.Series, notes: list[Note]) -> pd.Series:
    """Bare numbers get the unit that the column's name states, or days where most can be nothing else."""
    numbers = pd.Series(decimals(ages.astype("str").fillna("")), ages.index).abs()
    unit = next((unit for unit in ("days", "months") if unit in key(str(ages.name))), "")
    if not unit and numbers.dropna().between(_SURELY_DAYS, MAX_AGE * DAYS_A_YEAR).mean() > 0.5:
        unit = "days"
        notes.append(Note(f"The column {ages.name} is read as days.", "age_in_days", option="samples"))
    elif not unit and (numbers.dropna() > MAX_AGE).mean() > 0.5:
        unit = "in an unknown unit"
    return ages.mask(numbers.notna(), ages + f" {unit}") if unit else ages


def _understood(role: str, value: object) -> str | float | None:
    text = plain(value)
    return READERS[role](text) if text else None


def _cause(role: str, value: object, error: ValueError) -> str:
    return f"The {role.replace('_', ' ')} is “{str(value)[:60]}”: {error}."


def clinical_value(role: str, value: object) -> str | float | None:
    """A sex, age, biopsy_site or histology that the user has typed, or None. An unclear one is refused."""
    try:
        return _understood(role, value)
    except ValueError as error:
        raise InputError(_cause(role, value, error), option=role) from None


def _read_column(role: str, cells: pd.Series, notes: list[Note]) -> tuple[pd.Series, pd.Series]:
    """The values, and for each unclear cell the cause. One such cell holds up no other sample."""
    cells = _with_unit(cells, notes) if role == "age" else cells
    values, causes = {}, {}
    for cell in cells.dropna().unique():
        try:
            values[cell] = _understood(role, cell)
        except ValueError as error:
            causes[cell] = f"{_cause(role, cell, error)} It is not used."
    return cells.map(values), cells.map(causes).dropna()


def _spelled(covariate: ModelInput, cells: pd.Series, role: str | None) -> pd.Series:
    """Categories as the model spells them: its `M` is a table's `male`, and its `1` a sheet's `1.0`."""
    cells = cells.astype("str")
    if not covariate.values:
        return label_classes(cells)

    def meanings(word: str) -> list[object]:
        found: list[object] = [word.casefold(), label_classes(pd.Series([word], dtype="str"))[0].casefold()]
        with suppress(ValueError):
            found += [_understood(role, word)] if role else []
        return found

    known = {meaning: value for value in reversed(covariate.values) for meaning in meanings(value) if meaning}
    known |= {value.casefold(): value for value in covariate.values}
    spelled = {
        cell: next((known[m] for m in meanings(cell) if m in known), None) for cell in cells.dropna().unique()
    }
    if strange := [cell for cell, value in spelled.items() if value is None and plain(cell)]:
        raise InputError(
            f"{covariate.column} is {strange[0][:60]!r}; the model knows {listing(covariate.values)}.",
            option="samples",
        )
    return cells.map(spelled).astype("str")


def _in_own_words(covariate: ModelInput, role: str, cells: pd.Series | None) -> bool:
    """Whether a column with a clinical name holds a study's own codes, such as its histologies."""
    if (covariate.kind == "number") != (role == "age"):
        return True
    if role == "age":
        # Under any other name, a model may have been trained on days or months.
        return key(covariate.column) != "age"
    words = pd.Series(covariate.values or ([] if cells is None else cells.dropna().unique()), dtype="str")
    if words.empty:
        return False
    values, causes = _read_column(role, words, [])
    if covariate.values:
        return bool(values.isna().any() or values.duplicated().any())
    return role == "histology" or 2 * len(causes) >= len(words)


def read_covariates(
    samples: Source | pd.DataFrame | None = None, wanted: Sequence[ModelInput] = (), **given: object
) -> Covariates:
    """Read a sample table, or one of `read_labels`, for a model that takes the covariates `wanted`.

    `given` are a sex, age, biopsy_site or histology for all samples. They overrule the table, unless None.
    """
    names = pd.DataFrame({"sample": []}) if samples is None else read_labels(samples)
    table = names.drop(columns=list(_NAMING), errors="ignore").reindex(range(len(names) + 1))
    given = {
        role: found for role, value in given.items() if (found := clinical_value(role, value)) is not None
    }
    own = {covariate.column: _column(table, [covariate.column]) for covariate in wanted}
    notes: list[Note] = []
    clinical, causes, sources = {}, {}, {}
    for role, spellings in _COLUMNS.items():
        sources[role] = _column(table, [*(name for name in own if _role(name) == role), *spellings])
        clinical[role] = pd.Series(given.get(role, np.nan), table.index)
        if sources[role] and role not in given:
            clinical[role], causes[role] = _read_column(role, table[sources[role]], notes)
        clinical[role] = clinical[role].astype(float if role == "age" else "str")

    inputs = {}
    for covariate in wanted:
        kind, column = _role(covariate.column), own[covariate.column]
        cells = table[column] if column else None
        if kind and not _in_own_words(covariate, kind, cells):
            cells = clinical[kind] if kind in given or sources[kind] else None
        elif kind and cells is not None:
            causes.pop(kind, None)
        if cells is not None:
            numeric = covariate.kind == "number"
            inputs[covariate.column] = label_numbers(cells) if numeric else _spelled(covariate, cells, kind)

    if unused := [name for name in table if name not in (*own.values(), *sources.values())]:
        text = f"These columns of the sample table are not used: {listing(unused, 10)}."
        notes.append(Note(text, "unused_columns", option="samples"))
    unclear: dict[int, list[str]] = {}
    for found in causes.values():
        for row, text in zip(found.index, found, strict=True):
            unclear.setdefault(row, []).append(text)
    return Covariates(names, pd.DataFrame(clinical), pd.DataFrame(inputs, table.index), unclear, notes)

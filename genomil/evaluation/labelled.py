"""A user's label table, matched to a model's predictions and classes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.core.spelling import key
from genomil.evaluation.outcomes import Outcomes
from genomil.genome.tumor_types import full_name, resolve
from genomil.mutations import label_classes, label_numbers
from genomil.mutations.patients import match

ROLES = ("sample", "patient", "fold")
"""The columns of a label table that hold no label."""


class Predicted(Protocol):
    """What a model predicts: a recipe's target."""

    @property
    def column(self) -> str: ...
    @property
    def classes(self) -> list[str]: ...
    @property
    def merge(self) -> Mapping[str, str]: ...


def _spelling(labels: pd.Series) -> pd.Series:
    """The same for `MSI-H` and `msi-h `, and for `1` and `1.0`."""
    return label_classes(labels.astype("str").str.casefold().str.replace(r"\s+", "", regex=True))


def _one_type(word: str, target: Predicted) -> str | None:
    """The class that another name of a single tumor type stands for."""
    codes = resolve(word)
    return codes[0] if len(codes) == 1 and codes[0] in target.classes else None


def as_classes(labels: pd.Series, target: Predicted) -> pd.Series:
    """Labels as the model's classes, whether written as codes, in full, or as its recipe merged them."""
    known = {full_name(code): code for code in target.classes}
    known |= {name: code for name, code in target.merge.items() if code in target.classes}
    known |= {code: code for code in target.classes}
    codes = dict(zip(_spelling(pd.Series(list(known))), known.values(), strict=True))
    words = pd.Series(labels.dropna().unique(), dtype="str")
    found = {
        word: codes.get(spelled) or _one_type(word, target)
        for word, spelled in zip(words, _spelling(words), strict=True)
    }
    return labels.map(found).astype("str")


def _read(labels: pd.Series, target: Predicted) -> pd.Series:
    return as_classes(labels, target) if target.classes else pd.Series(label_numbers(labels), labels.index)


def label_column(labels: pd.DataFrame, target: Predicted) -> str | None:
    """The model's own column; without it, the one whose labels fit. None if none does, or several."""
    names, fitting = labels.columns.difference(ROLES, sort=False), {}
    if own := [name for name in names if key(name) == key(target.column)]:
        return target.column if target.column in own else own[0]
    for name in names:
        with suppress(InputError):
            if (values := _read(labels[name], target)).count():
                fitting[name] = values
    if not target.classes:
        fitting = {name: values for name, values in fitting.items() if key(name) not in ("age", "sex")}
    best = max(fitting, key=lambda name: fitting[name].count(), default=None)
    rivals = [values for values in fitting.values() if best and 2 * values.count() > fitting[best].count()]
    return best if all((values.isna() | (values == fitting[best])).all() for values in rivals) else None


def chosen_column(labels: pd.DataFrame, target: Predicted, column: str | None) -> str:
    """`column` if the table has it; for None, `label_column` if that finds one."""
    others = labels.columns.difference(ROLES, sort=False).tolist()
    if (name := column or label_column(labels, target)) in others:
        return str(name)
    wanted = f"the model's classes ({listing(target.classes, 8)})" if target.classes else "numbers"
    problem = (
        f"no column {column}" if column else f"no column {target.column}, nor just one other with {wanted}"
    )
    raise InputError(
        f"The label table has {problem}. Its columns: {listing(others) or 'none'}.", option="label_column"
    )


def _notes(calls: pd.DataFrame, given: pd.Series, target: Predicted) -> list[Note]:
    """`calls` have their `label`, and `given` is what the table says."""
    samples, known = calls["sample"], calls["label"].notna()
    answered = calls["call" if target.classes else "value"].notna()
    notes = []
    if len(bare := samples[given.isna()]):
        words = (
            f"Left out: {len(bare):,} of {len(calls):,} tumors, with no label ({listing(bare.tolist(), 3)})."
        )
        notes.append(Note(words, "no_label"))
    if len(strange := given[given.notna() & ~known]):
        words = (
            f"Left out: {len(strange):,} of {len(calls):,} tumors, with a label that the model does not know "
            f"({listing(strange.unique().tolist(), 6)})."
        )
        notes.append(Note(words, "unknown_label"))
    if len(silent := samples[known & ~answered]):
        fate = "Counted as wrong" if target.classes else "Left out"
        words = f"{fate}: {len(silent):,} that the model gave no answer for ({listing(silent.tolist(), 3)})."
        notes.append(Note(words, "no_call"))
    if trained := (known & (calls.get("scored_by", "all folds") != "all folds")).sum():
        words = f"In the training data, and scored only by the fold that left them out: {trained:,}."
        notes.append(Note(words, "in_training"))
    return notes


def against_labels(
    calls: pd.DataFrame,
    labels: pd.DataFrame,
    target: Predicted,
    column: str | None = None,
    *,
    by_fold: pd.DataFrame | None = None,
) -> Outcomes:
    """A table of `predict`, beside a `column` of a table of `read_labels`: by default, `label_column`.

    `by_fold` has each fold's own predictions, with `sample` and `fold`.
    """
    column = chosen_column(labels, target, column)
    rows = match(calls["sample"], labels, any_of_patient=True)
    if (rows < 0).all():
        raise InputError(
            f"The label table names none of the tumors. It has {listing(labels['sample'].tolist(), 3)}; "
            f"the mutations have {listing(calls['sample'].tolist(), 3)}."
        )
    given = labels[column].reindex(rows).set_axis(calls.index)
    calls = calls.assign(label=_read(given, target))
    if not calls["label"].count():
        known = f" The model's classes: {listing(target.classes, 50)}." if target.classes else ""
        raise InputError(
            f"The column {column} has no label for these tumors that the model knows. "
            f"It has: {listing(given.dropna().unique().tolist(), 6) or 'only blanks'}.{known}",
            option="label_column",
        )
    if not calls.loc[calls["label"].notna(), "call" if target.classes else "value"].count():
        raise InputError(
            "The model has no answer for any labelled tumor: their files lack all that it reads."
        )
    notes = _notes(calls, given, target)
    if column != target.column:
        notes.insert(
            0, Note(f"The labels are from the column {column}.", "label_column", option="label_column")
        )
    if unscored := len(labels[column].dropna().index.difference(labels.index[np.unique(rows[rows >= 0])])):
        notes.append(
            Note(f"Labelled in the table, but not among the mutations: {unscored:,}.", "no_mutations")
        )
    answer = ["call", "probability", "confident", *(f"p_{name}" for name in target.classes)]
    columns = ["sample", "fold", "label", *(answer if target.classes else ["value"]), "mutations"]

    def measured(table: pd.DataFrame) -> Outcomes:
        usable = table if target.classes else table.dropna(subset="value")
        return Outcomes.of(usable.filter(columns), classes=target.classes)

    if by_fold is not None:
        by_fold = measured(
            by_fold.assign(label=by_fold["sample"].map(calls.set_index("sample")["label"]))
        ).table
    return replace(measured(calls), notes=notes, by_fold=by_fold)

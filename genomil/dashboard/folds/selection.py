"""What the Accuracy page shows: predictions beside their labels, from training or for the open files."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd
import streamlit as st

from genomil.core.errors import InputError
from genomil.dashboard import catalog, labels, pickers, research, scoring, widgets
from genomil.dashboard.catalog import Entry
from genomil.dashboard.folds import labelled
from genomil.dashboard.research import View
from genomil.evaluation.labelled import against_labels
from genomil.evaluation.outcomes import Outcomes
from genomil.explain.results import load_outcomes, load_targets
from genomil.genome.tumor_types import full_name
from genomil.scoring.measuring import calls_by_fold, split


def tested_models() -> list[Entry]:
    return [model for model in catalog.models() if "predictions.parquet" in model.manifest.files]


@lru_cache(maxsize=256)
def _targets(folder: Path, key: Hashable) -> dict[str, list[str]]:
    return load_targets(folder)


@lru_cache(maxsize=48)
def _stored(folder: Path, key: Hashable, target: str | None) -> Outcomes:
    return load_outcomes(folder, target)


def stored(model: Entry, target: str | None = None) -> Outcomes:
    """Of a target in training; by default the first."""
    return _stored(model.folder, model.key, target)


def predictions(view: View) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of the open files: the model's calls, and each fold's."""
    assert view.opened is not None
    return split(scoring.in_parts(calls_by_fold, view.opened, view.model, view.inputs))


def _outcomes(view: View, column: str | None) -> Outcomes | None:
    """`column` is a stored target, or for the open files a column of the label table."""
    model, known = view.model, labels.held()
    if view.opened is None:
        return stored(model, column)
    if not (known and column):
        return None

    def measured() -> Outcomes:
        calls, by_fold = predictions(view)
        return against_labels(calls, known.table, model.recipe.targets[0], column, by_fold=by_fold)

    return view.remember("outcomes", column, measured)


@dataclass(frozen=True)
class FoldSelection:
    view: View
    column: str | None
    outcomes: Outcomes | None
    """Of all folds. None for open files with no labels."""
    fold: int | None
    label: str | None

    @cached_property
    def own(self) -> Outcomes | None:
        """Of the chosen fold."""
        return self.outcomes and self.outcomes.fold(self.fold)

    @property
    def unit(self) -> str:
        return "sites" if self.view.model.manifest.kind == "caller" else "tumors"

    def peers(self) -> dict[str, Outcomes]:
        """By title, every model that met the same tumors and classes, this one first."""
        assert self.own is not None
        model, own, opened = self.view.model, self.own, self.view.opened
        found = {model.title: own}
        for other in tested_models():
            classes = next(iter(_targets(other.folder, other.key).values()))
            if (
                other == model
                or sorted(classes) != sorted(own.classes)
                or (opened and not research.can_score(other))
            ):
                continue
            # Another model may need an input that these files lack.
            with suppress(InputError):
                theirs = _outcomes(View(other, opened), self.column if opened else None)
                if theirs and (theirs := theirs.fold(self.fold)).patients == own.patients:
                    found[other.title] = theirs.with_positive(own.classes[1]) if len(classes) == 2 else theirs
        return found


def _column(view: View) -> str | None:
    if view.opened is not None:
        known = labels.held()
        return labelled.column(known, view.model) if known else None
    targets = list(_targets(view.model.folder, view.model.key))
    return pickers.choice("Target", targets, "target") if targets[1:] else None


def controls(view: View) -> FoldSelection:
    first, second, third = st.columns([2, 1, 2])
    with third:
        column = _column(view)
    found = fold = label = None
    with widgets.plain_errors():
        found = _outcomes(view, column)
    if found:
        with second:
            fold = pickers.fold(max(found.folds) + 1)
        labelled.notes(found)
    if found and len(found.classes) == 2:
        with first:
            label = pickers.tumor_class(found.classes, "Positive class", default=found.classes[1])
        found = found.with_positive(label)
    elif found and found.classes:
        with first:
            commonest = found.table["label"].mode().get(0)
            label = pickers.tumor_class(sorted(found.classes, key=full_name), default=commonest)
    if view.model.manifest.kind == "caller":
        st.caption(
            "Each row is a candidate site, and the somatic ones are simulated mutations in real reads. Sites "
            "count alike here, while the model's card weighs them as they occur."
        )
    return FoldSelection(view, column, found, fold, label)

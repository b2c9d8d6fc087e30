"""What the Folds page shows: predictions beside their labels, from training or for the open files."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pandas as pd
import streamlit as st

from genomil.core.recipes import load_recipe
from genomil.dashboard import catalog, labels, pickers, research, research_tasks, session
from genomil.dashboard.catalog import Entry
from genomil.dashboard.cohort import TUMORS_AT_ONCE
from genomil.dashboard.research import View
from genomil.evaluation.folds import Outcomes
from genomil.explain.cohort import as_classes, label_of
from genomil.mutations import label_numbers
from genomil.scoring.tumor_types import full_name


@dataclass(frozen=True)
class Tested:
    pooled: Outcomes
    folds: dict[int, Outcomes]

    def part(self, fold: int | None) -> Outcomes:
        return self.pooled if fold is None else self.folds.get(fold) or self.pooled.fold(fold)


@lru_cache(maxsize=48)
def _stored(folder: Path, key: Hashable, prefix: str, *, backwards: bool) -> Tested:
    table = pd.read_parquet(folder / "predictions.parquet")
    pooled = Outcomes.of(table.iloc[:, ::-1] if backwards else table, prefix)
    return Tested(pooled, {fold: pooled.fold(fold) for fold in sorted(set(table["fold"].tolist()))})


@lru_cache(maxsize=256)
def _classes(folder: Path, key: Hashable) -> list[str]:
    targets = load_recipe(folder / "recipe.toml").get("targets", [{}])
    return targets[0].get("classes", [])


def predictions(view: View) -> pd.DataFrame:
    """Of the open files: see `research_tasks.predictions`."""
    opened = view.opened
    assert opened is not None
    parts: list[pd.DataFrame] = view.remember("prediction parts", None, list)
    for first in range(TUMORS_AT_ONCE * len(parts), len(opened.samples), TUMORS_AT_ONCE):
        part = opened.cohort.select(opened.samples[first : first + TUMORS_AT_ONCE])
        doing = f"Scoring: {first:,} of {len(opened.samples):,} tumors done…"
        parts.append(
            session.in_worker(research_tasks.predictions, part, view.model.folder, view.request, doing=doing)
        )
    return pd.concat(parts, ignore_index=True)


def _uploaded(view: View, known: pd.DataFrame, column: str) -> Tested:
    table, classes = predictions(view), view.model.recipe.targets[0].classes
    given = label_of(table["sample"], known, column)
    table["label"] = as_classes(given, classes) if classes else label_numbers(given)
    folds = {fold: Outcomes.of(own) for fold, own in table.groupby("fold")}
    return Tested(folds.pop(-1), folds)


def tested(view: View, column: str) -> Tested | None:
    """`column` is a stored target's prefix, or for the open files a column of the label table."""
    model, known = view.model, labels.held()
    if view.opened is None:
        # The caller lists its positive class first.
        return _stored(model.folder, model.key, column, backwards=model.manifest.kind == "caller")
    return (
        view.remember("tested", column, lambda: _uploaded(view, known.table, column))
        if known and column
        else None
    )


@dataclass(frozen=True)
class FoldSelection:
    view: View
    column: str
    tested: Tested | None
    """None for open files with no labels."""
    fold: int | None
    label: str | None

    def peers(self) -> dict[str, Outcomes]:
        """By title, every model that met the same tumors and classes, this one first."""
        assert self.tested is not None
        model, own = self.view.model, self.tested.part(self.fold)
        found = {model.title: own}
        for other in catalog.models(["mil", "baseline"]):
            if other == model or not self._may_pair(other, own):
                continue
            theirs = tested(View(other, self.view.opened), self.column if self.view.opened else "")
            if theirs and theirs.part(self.fold).patients == own.patients:
                found[other.title] = theirs.part(self.fold)
        return found

    def _may_pair(self, other: Entry, own: Outcomes) -> bool:
        alike = sorted(_classes(other.folder, other.key)) == sorted(own.classes)
        return alike and (self.view.opened is None or research.can_score(other))


def _column(view: View) -> str:
    if view.opened is None:
        targets = (
            [target.column for target in view.model.recipe.targets]
            if view.model.manifest.kind == "mil"
            else []
        )
        name = pickers.choice("Target", targets, "target") if targets[1:] else None
        return f"{name}_" if name in targets[1:] else ""
    if not (known := labels.held()) or not known.columns:
        return ""
    target = view.model.recipe.targets[0]
    fits = [
        (name == target.column, as_classes(known.table[name], target.classes).count())
        for name in known.columns
    ]
    return st.selectbox("Column of labels", known.columns, fits.index(max(fits)))


def controls(view: View) -> FoldSelection:
    first, second, third = st.columns([2, 1, 2])
    with third:
        column = _column(view)
    found, label = tested(view, column), None
    with second:
        fold = pickers.fold(max(found.folds) + 1) if found else None
    if found and (classes := found.pooled.classes):
        with first:
            label = pickers.tumor_class(
                sorted(classes, key=full_name), default=classes[1] if len(classes) == 2 else None
            )
    if view.model.manifest.kind == "caller":
        st.caption(
            "Each row is a candidate site, and the somatic ones are simulated mutations in real reads. Sites "
            "count alike here, while the model's card weighs them as they occur."
        )
    elif view.opened and found and (left := len(view.opened.samples) - len(found.pooled.table)):
        st.warning(
            f"Left out: {left:,} of {len(view.opened.samples):,} tumors, with no label that the model knows."
        )
    return FoldSelection(view, column, found, fold, label)

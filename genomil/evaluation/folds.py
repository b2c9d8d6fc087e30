"""Predictions beside their labels: metrics per fold and class, and models side by side."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from genomil.evaluation.metrics import Estimate, of_classes, of_numbers, precision_curve

POOLED = "All folds"
LIMITS = ["value", "low", "high"]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Labelled tumors with their predictions, in the order of their names."""

    table: pd.DataFrame
    """`sample`, `fold` and `label`; then `call` and `p_CLASS`, or `value`."""
    classes: list[str]
    """Empty for a number. Of two, the second is the positive one."""

    @classmethod
    def of(cls, predictions: pd.DataFrame, prefix: str = "") -> Self:
        """From a table like `predictions.parquet`. A further target's columns have a `prefix`."""
        own = {name: name.removeprefix(prefix) for name in predictions if name.startswith(prefix)}
        own = {"sample": "sample", "fold": "fold"} | own
        table = predictions[list(own)].rename(columns=own)
        table = table[table["label"].notna()].sort_values("sample", ignore_index=True)
        columns = [name for name in table if name.startswith("p_")]
        classes = [name.removeprefix("p_") for name in columns]
        if classes and "call" not in table:
            probabilities = table[columns].to_numpy()
            table["call"] = np.array(classes)[probabilities.argmax(axis=1)]
            table["probability"] = probabilities.max(axis=1)
        return cls(table, classes)

    def fold(self, fold: int | None) -> Self:
        return self if fold is None else type(self)(self.table[self.table["fold"] == fold], self.classes)

    @cached_property
    def patients(self) -> tuple[tuple[str, ...], int]:
        """Equal for two models only if they met the same tumors, with the same labels and classes."""
        hashes = pd.util.hash_pandas_object(self.table[["sample", "label"]], index=False, categorize=False)
        return tuple(sorted(self.classes)), int(hashes.sum())

    def _codes(self, column: str) -> np.ndarray:
        return pd.Index(self.classes).get_indexer(self.table[column])

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        if self.table.empty:
            return {}
        if not self.classes:
            return of_numbers(self.table["label"].to_numpy(float), self.table["value"].to_numpy(float))
        probabilities = self.table[[f"p_{name}" for name in self.classes]].to_numpy()
        return of_classes(self._codes("label"), self._codes("call"), probabilities)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Numbers of tumors, with a row for each label and a column for each call."""
        size = len(self.classes)
        counts = np.bincount(self._codes("label") * size + self._codes("call"), minlength=size**2)
        return pd.DataFrame(counts.reshape(size, size), self.classes, self.classes)

    def per_class(self) -> pd.DataFrame:
        """`label`, `tumors`, `precision` and `recall`."""
        counts = self.confusion
        right, tumors = np.diag(counts), counts.sum(axis=1)
        table = pd.DataFrame(
            {"tumors": tumors, "precision": right / counts.sum(axis=0), "recall": right / tumors}
        )
        return table.rename_axis("label").reset_index()

    def curve(self, name: str) -> pd.DataFrame:
        """Precision against recall for one class. Empty if no tumor has it."""
        truth = (self.table["label"] == name).to_numpy()
        curve = precision_curve(truth, self.table[f"p_{name}"].to_numpy()) if truth.any() else None
        return pd.DataFrame(columns=["recall", "precision"]) if curve is None else curve

    def samples(self, rows: pd.Series) -> pd.DataFrame:
        """These tumors, the surest call first."""
        table = self.table[rows].filter(
            ["sample", "fold", "label", "call", "probability", "confident", "mutations"]
        )
        return table.sort_values("probability", ascending=False, ignore_index=True)


def metrics(parts: Mapping[str, Outcomes]) -> pd.DataFrame:
    """A row for each `name` and `metric`: `tumors`, `value`, `low` and `high`."""
    rows = [
        (name, metric, len(part.table), *estimate.interval())
        for name, part in parts.items()
        for metric, estimate in part.estimates.items()
    ]
    return pd.DataFrame(rows, columns=["name", "metric", "tumors", *LIMITS])


def side_by_side(own: Outcomes, models: Mapping[str, Outcomes]) -> pd.DataFrame:
    """`metrics`, with by how much `own` is above each model on the same tumors: `lead` and its limits."""
    if any(other.patients != own.patients for other in models.values()):
        raise ValueError("models are paired only on the same tumors and classes")
    table = metrics(models)
    pairs = zip(table["name"], table["metric"], strict=True)
    leads = [(own.estimates[metric] - models[name].estimates[metric]).interval() for name, metric in pairs]
    return table.join(pd.DataFrame(leads, columns=["lead", "lead_low", "lead_high"]))


def disputed(by_fold: pd.DataFrame) -> pd.DataFrame:
    """From a row per `sample` and `fold`: the samples that the folds call differently, most split first."""
    votes = by_fold.groupby(["sample", "call"]).size().rename("votes").reset_index()
    votes = votes[votes.duplicated("sample", keep=False)].sort_values("votes", ascending=False, kind="stable")
    words = votes["call"] + " ×" + votes["votes"].astype(str)
    table = {
        "majority": votes.groupby("sample")["votes"].max(),
        "calls": words.groupby(votes["sample"]).agg(", ".join),
    }
    return pd.DataFrame(table).sort_values("majority", kind="stable").reset_index()

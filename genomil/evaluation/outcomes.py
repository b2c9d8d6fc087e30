"""Predictions beside their labels, and all that is measured on them."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from genomil.core.errors import InputError, listing
from genomil.core.notes import Note
from genomil.evaluation import metrics
from genomil.evaluation.metrics import Estimate
from genomil.genome.tumor_types import full_name

NO_CALL = "no call"
_UNKNOWN = (np.nan,) * 3


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Labelled tumors with their predictions, in the order of their names."""

    table: pd.DataFrame = field(repr=False)
    """`sample` and `label`; then `call`, `probability` and `p_CLASS`, or `value`. Training adds `fold`."""
    classes: list[str]
    """Empty for a number. Of two, the second is the positive one."""
    notes: Sequence[Note] = ()
    """What was left out, and why."""
    by_fold: pd.DataFrame | None = field(default=None, repr=False)
    """For new tumors: like `table`, with a row for each `fold` (from 0) that scored a tumor."""

    @classmethod
    def of(cls, predictions: pd.DataFrame, prefix: str = "", classes: Sequence[str] | None = None) -> Self:
        """From a table like `predictions.parquet`. A further target's columns have a `prefix`."""
        own = {name: name.removeprefix(prefix) for name in predictions if name.startswith(prefix)}
        own = {name: name for name in ("sample", "fold", "mutations") if name in predictions} | own
        table = predictions[list(own)].rename(columns=own)
        table = table[table["label"].notna()].sort_values("sample", ignore_index=True, kind="stable")
        if classes is None:
            classes = [name.removeprefix("p_") for name in table if name.startswith("p_")]
        if classes and "call" not in table:
            probabilities = table[[f"p_{name}" for name in classes]].to_numpy()
            table["call"] = np.array(classes)[probabilities.argmax(axis=1)]
            table["probability"] = probabilities.max(axis=1)
        return cls(table, list(classes))

    @cached_property
    def folds(self) -> dict[int, Self]:
        """Each fold's own predictions."""
        table = self.table if self.by_fold is None else self.by_fold
        parts = table.groupby("fold") if "fold" in table else ()
        return {int(fold): type(self)(part, self.classes) for fold, part in parts}

    def fold(self, fold: int | None) -> Self:
        """All folds together for None."""
        return self if fold is None else self.folds.get(fold) or type(self)(self.table[:0], self.classes)

    def with_positive(self, name: str) -> Self:
        """Of two classes, the one whose average precision is measured."""
        if len(self.classes) != 2 or name not in self.classes:
            raise InputError(
                f"{name} cannot be the positive class: that is one of a model's two. "
                f"This model's classes: {listing(self.classes) or 'none'}.",
                option="positive",
            )
        return self if name == self.classes[1] else replace(self, classes=self.classes[::-1])

    @cached_property
    def patients(self) -> tuple[tuple[str, ...], int]:
        """Equal for two models only if they met the same tumors, with the same labels and classes."""
        hashes = pd.util.hash_pandas_object(self.table[["sample", "label"]], index=False, categorize=False)
        return tuple(sorted(self.classes)), int(hashes.sum())

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Class numbers of labels and calls, and probabilities. With no call they are -1, and all 0."""
        labels, calls = (pd.Index(self.classes).get_indexer(self.table[name]) for name in ("label", "call"))
        return (
            labels,
            calls,
            np.nan_to_num(self.table[[f"p_{name}" for name in self.classes]].to_numpy(float)),
        )

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The main metrics. A tumor with no call counts as wrong."""
        if self.table.empty:
            return {}
        if not self.classes:
            return metrics.of_numbers(*self.table[["label", "value"]].to_numpy(float).T)
        return metrics.of_classes(*self._arrays)

    @cached_property
    def trust(self) -> dict[str, Estimate]:
        """How many calls are confident, and how many of those are right."""
        if "confident" not in self.table or self.table.empty:
            return {}
        labels, calls, _ = self._arrays
        confident = self.table["confident"].to_numpy(bool)
        found = {"confident": metrics.mean(confident)}
        return found | (
            {"confident_accuracy": metrics.mean((labels == calls)[confident])} if confident.any() else {}
        )

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Numbers of tumors, with a row for each label and a column for each call."""
        (labels, calls, _), size = self._arrays, len(self.classes)
        counts = np.bincount(labels * (size + 1) + calls % (size + 1), minlength=size * (size + 1))
        table = pd.DataFrame(counts.reshape(size, size + 1), self.classes, [*self.classes, NO_CALL])
        return table if (calls < 0).any() else table.iloc[:, :-1]

    @cached_property
    def per_class(self) -> pd.DataFrame:
        """A row for each `label`: its `tumors`, how many were `called` so and `right`, and its metrics."""
        labels, calls, probabilities = self._arrays
        rows = []
        for code, name in enumerate(self.classes):
            truth, called = labels == code, calls == code
            row = {
                "label": name,
                "tumors": truth.sum(),
                "called": called.sum(),
                "right": (truth & called).sum(),
            }
            ranked = (truth, probabilities[:, code]) if 0 < truth.sum() < len(truth) else None
            found = {
                "precision": metrics.mean(truth[called]) if called.any() else None,
                "recall": metrics.mean(called[truth]) if truth.any() else None,
                "auc": ranked and metrics.auc(*ranked),
                "average_precision": ranked and metrics.average_precision(*ranked),
            }
            for metric, estimate in found.items():
                names = metric, f"{metric}_low", f"{metric}_high"
                row |= zip(names, estimate.interval() if estimate else _UNKNOWN, strict=True)
            rows.append(row)
        return pd.DataFrame(rows)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """The calls by their probability: see `metrics.reliability`."""
        labels, calls, probabilities = self._arrays
        return metrics.reliability(probabilities.max(axis=1)[calls >= 0], (labels == calls)[calls >= 0])

    def curve(self, name: str) -> pd.DataFrame:
        """Precision against recall for one class. Empty if no tumor has it."""
        (labels, _, probabilities), code = self._arrays, self.classes.index(name)
        if not (labels == code).any():
            return pd.DataFrame(columns=["recall", "precision"])
        return metrics.precision_curve(labels == code, probabilities[:, code])

    def samples(self, rows: pd.Series) -> pd.DataFrame:
        """These tumors, the surest call first."""
        columns = ["sample", "fold", "label", "call", "probability", "confident", "mutations"]
        return self.table[rows].filter(columns).sort_values("probability", ascending=False, ignore_index=True)

    def by_doubt(self) -> pd.DataFrame:
        """The tumors, first those whose label the model believes least.

        A label is `disputed` where the model confidently calls another class.
        """
        if not self.classes:
            table = self.table[["sample", "label", "value"]].eval("error = value - label")
            return table.sort_values("error", key=abs, ascending=False, ignore_index=True)
        labels, calls, probabilities = self._arrays
        table = self.table[["sample", "label", "call", "probability", "confident"]].assign(
            label_probability=np.where(calls < 0, np.nan, probabilities[np.arange(len(labels)), labels]),
            agrees=labels == calls,
        )
        table["disputed"] = table["confident"] & ~table["agrees"]
        return table.sort_values(
            ["disputed", "label_probability"], ascending=[False, True], ignore_index=True
        )

    def summary(self) -> dict[str, Any]:
        """Every figure as plain data. docs/researcher.md lists the keys."""
        intervals = {name: estimate.interval() for name, estimate in (self.estimates | self.trust).items()}
        found: dict[str, Any] = {"tumors": len(self.table)} | {name: it[0] for name, it in intervals.items()}
        found["intervals"] = {name: list(it[1:]) for name, it in intervals.items()}
        if self.classes:
            found |= {"positive_class": self.classes[1]} if len(self.classes) == 2 else {}
            found["no_call"] = int((self._arrays[1] < 0).sum())
            found["calibration_error"] = metrics.miscalibration(self.calibration)
            found["calibration"] = self.calibration.to_dict("records")
            table = self.per_class.set_index("label")
            found["per_class"] = table.astype(object).where(table.notna(), None).to_dict("index")
        found["folds"] = {
            str(fold + 1): {"tumors": len(part.table)} | metrics.values(part.estimates)
            for fold, part in self.folds.items()
        }
        return found | {"notes": [{"code": note.code, "text": str(note)} for note in self.notes]}

    def metric_name(self, metric: str) -> str:
        """In words, with the class that it is of."""
        words = metrics.MEASURES[metric]
        return f"{words} for “{full_name(self.classes[1])}”" if metric == "average_precision" else words

    def headline(self) -> pd.DataFrame:
        """The main metrics by their names in words, each with its 95% interval and its number of tumors."""
        found = self.estimates | self.trust
        rows = [(*estimate.interval(), len(estimate.influence)) for estimate in found.values()]
        return pd.DataFrame(rows, list(map(self.metric_name, found)), ["value", "low", "high", "tumors"])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        return self.headline().to_html(float_format="{:.3f}".format) + notes

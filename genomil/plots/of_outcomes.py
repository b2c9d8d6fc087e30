"""The figures of accuracy: from what `genomil.evaluate` returns, or out of fold for a model by name."""

from pathlib import Path
from typing import Literal

import pandas as pd
import plotly.graph_objects as go

from genomil.core.errors import InputError
from genomil.evaluation import folds as tables
from genomil.evaluation.outcomes import Outcomes
from genomil.explain.results import load_outcomes
from genomil.folders import locate
from genomil.plots import folds

Measured = Outcomes | str | Path


def _outcomes(measured: Measured) -> Outcomes:
    return measured if isinstance(measured, Outcomes) else load_outcomes(measured)


def _of_overview(measured: Measured, name: str) -> go.Figure:
    if (figure := folds.named(_outcomes(measured), name)) is None:
        raise InputError(f"This model's kind of target has no figure of {name.replace('_', ' and ')}.")
    return figure


def metric(measured: Measured, name: str | None = None) -> go.Figure:
    """A metric in each fold and in all, with 95% intervals. By default accuracy, or a number's mean error."""
    return folds.fold_intervals(_outcomes(measured), name)


def side_by_side(models: dict[str, Measured], name: str | None = None) -> go.Figure:
    """A metric of several models, by their titles, on the same tumors. The first is marked."""
    outcomes = {title: _outcomes(measured) for title, measured in models.items()}
    title, first = next(iter(outcomes.items()))
    if any(other.patients != first.patients for other in outcomes.values()):
        raise InputError("These models were not measured on the same tumors and labels.")
    table, name = tables.side_by_side(first, outcomes), name or next(iter(first.estimates))
    return folds.intervals(table[table["metric"] == name], title, title=first.metric_name(name))


def confusion(measured: Measured) -> go.Figure:
    return _of_overview(measured, "confusion")


def per_class(measured: Measured, measure: Literal["recall", "precision"] = "recall") -> go.Figure:
    return _of_overview(measured, measure)


def precision_recall(measured: Measured) -> go.Figure:
    """Of the positive class, or of the commonest ones."""
    return _of_overview(measured, "precision_recall")


def calibration(measured: Measured) -> go.Figure:
    return _of_overview(measured, "calibration")


def predicted(measured: Measured) -> go.Figure:
    """A numeric target's values against their labels."""
    return _of_overview(measured, "predicted")


def fold_recalls(measured: Measured) -> go.Figure:
    """Each class's recall in each fold."""
    return folds.fold_recalls(tables.fold_recalls(_outcomes(measured)))


def votes(outcomes: Outcomes) -> go.Figure:
    """New tumors, by how many folds give their commonest call."""
    if outcomes.by_fold is None or (table := tables.votes(outcomes.by_fold)).empty:
        raise InputError("No tumor was scored by more than one fold.")
    return folds.votes(table)


def learning(model: str | Path) -> go.Figure:
    """Each fold's losses in training."""
    return folds.learning(pd.read_parquet(locate(model) / "history.parquet"))

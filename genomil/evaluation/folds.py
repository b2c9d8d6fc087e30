"""Tables that set folds or models side by side."""

from collections.abc import Mapping

import pandas as pd

from genomil.evaluation.outcomes import Outcomes

POOLED = "All folds"
LIMITS = ["value", "low", "high"]


def metrics(parts: Mapping[str, Outcomes]) -> pd.DataFrame:
    """A row for each `name` and `metric`: `tumors`, `value`, `low` and `high`."""
    rows = [
        (name, metric, len(part.table), *estimate.interval())
        for name, part in parts.items()
        for metric, estimate in part.estimates.items()
    ]
    return pd.DataFrame(rows, columns=["name", "metric", "tumors", *LIMITS])


def fold_metrics(outcomes: Outcomes) -> pd.DataFrame:
    """`metrics` of all folds together, and of each."""
    return metrics({POOLED: outcomes} | {f"Fold {fold + 1}": part for fold, part in outcomes.folds.items()})


def side_by_side(own: Outcomes, models: Mapping[str, Outcomes]) -> pd.DataFrame:
    """`metrics`, with by how much `own` is above each model on the same tumors: `lead` and its limits."""
    if any(other.patients != own.patients for other in models.values()):
        raise ValueError("models are paired only on the same tumors and classes")
    table = metrics(models)
    pairs = zip(table["name"], table["metric"], strict=True)
    leads = [(own.estimates[metric] - models[name].estimates[metric]).interval() for name, metric in pairs]
    return table.join(pd.DataFrame(leads, columns=["lead", "lead_low", "lead_high"]))


def fold_predictions(outcomes: Outcomes) -> pd.DataFrame:
    """A row for each tumor and each fold that scored it. Here folds count from 1."""
    table = outcomes.table if outcomes.by_fold is None else outcomes.by_fold
    return table.assign(fold=table["fold"] + 1)


def fold_recalls(outcomes: Outcomes) -> pd.DataFrame:
    """A row for each `label` that some tumor has, and a column for each fold."""
    table = fold_predictions(outcomes)
    found = (table["label"] == table["call"]).groupby([table["label"], table["fold"]]).mean().unstack()
    return found.add_prefix("Fold ").rename_axis(columns=None).reset_index()


def met(confusion: pd.DataFrame) -> pd.DataFrame:
    """A confusion table less the labels that no tumor has. Classes that were only called come last."""
    rows = confusion[confusion.any(axis=1)]
    return rows[[*rows.index, *rows.columns[rows.any()].difference(rows.index, sort=False)]]


def votes(by_fold: pd.DataFrame) -> pd.DataFrame:
    """From a row per `sample` and `fold`: the samples that several folds called, most split first."""
    counts = by_fold.groupby(["sample", "call"]).size().sort_values(ascending=False, kind="stable")
    words = counts.index.get_level_values("call") + " ×" + counts.astype(str)
    each = counts.groupby("sample")
    table = pd.DataFrame(
        {"majority": each.max(), "folds": each.sum(), "calls": words.groupby("sample").agg(", ".join)}
    )
    return table[table["folds"] > 1].sort_values("majority", kind="stable").reset_index()
